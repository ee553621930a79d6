"""Chandra's photons of three stars (Getman et al. 2005): 263 is steady, the others flare."""

import numpy as np
import pandas as pd
import pytest
from astropy.stats import bayesian_blocks as astropy_blocks
from numpy.testing import assert_allclose

import fastastro as fa

BINS = np.arange(0, 848_001, 2000)
CENTRES = BINS[:-1] + 1000


@pytest.fixture(scope="module")
def stars(data):
    table = pd.read_csv(data / "msma" / "COUP_var.csv")
    return {int(name[-3:]): photons for name, photons in table.groupby("Source")}


def binned(photons):
    return np.histogram(photons.Time, BINS)[0]


def test_the_steady_star_shows_nothing(stars):
    t, counts = stars[263].Time, binned(stars[263])
    assert len(fa.bayesian_blocks(t).level) == 1
    assert len(fa.bayesian_blocks(CENTRES, counts=counts).level) == 1
    assert fa.change_point_test(t, rng=1).pvalue == pytest.approx(0.81, abs=0.05)
    assert fa.change_point_test(CENTRES, counts, method="rank", rng=1).pvalue > 0.05
    correlation = fa.discrete_correlation(CENTRES, counts, edges=[1000, 3000]).correlation
    assert abs(correlation[0]) < 0.1
    function = fa.structure_function(CENTRES, counts, counts.mean() ** 0.5, edges=[1, 1e4, 1e5])
    assert (np.abs(function.value) < 0.1 * function.observed).all()


def test_the_faint_star_flares_twice(stars):
    t, counts = stars[551].Time, binned(stars[551])
    blocks = fa.bayesian_blocks(t)
    assert_allclose(blocks.edges, astropy_blocks(t))
    flares = blocks.to_table()[blocks.level > 2e-3]
    assert_allclose([flares["start"], flares["stop"]], [[114e3, 471e3], [131e3, 496e3]], atol=500)
    assert fa.change_point_test(t).pvalue < 4e-8
    correlation = fa.discrete_correlation(CENTRES, counts, edges=CENTRES[:12]).correlation
    assert correlation[0] > 0.45
    assert abs(correlation[9]) < 0.1  # at 20 ks, the length of a flare


def test_the_bright_star_varies_throughout(stars):
    photons, counts = stars[554], binned(stars[554])
    blocks = fa.bayesian_blocks(photons.Time)  # 105 of its times repeat
    # astropy.stats.bayesian_blocks(t) gives the same 20 inner edges, of which these are the last
    assert len(blocks.level) == 21
    assert_allclose(blocks.edges[-5:-1], [624581, 683605.5, 783826, 808379.5])
    assert_allclose([blocks.level.min(), blocks.level.max()], [0.002, 0.052], rtol=0.01)
    change = fa.change_point_test(photons.Time)
    assert (change.time, round(change.log_pvalue)) == (369314, -1602)
    assert fa.change_point_test(photons.Time, photons.Ener, method="rank").pvalue < 1e-3
    function = fa.structure_function(
        CENTRES, counts, counts.mean() ** 0.5, edges=[1, 3e3, 2e5, 4e5]
    )
    assert function.value[2] > 100 * function.value[0] > 0


def test_soft_and_hard_photons_of_the_bright_star_vary_together(stars):
    photons = stars[554]
    hard, soft = binned(photons[photons.Ener >= 3.7]), binned(photons[photons.Ener < 3.7])
    errors = {"dy": np.sqrt(hard + 1), "other_dy": np.sqrt(soft + 1)}
    lags = np.arange(-60_000, 61_000, 2000)
    result = fa.time_lag(CENTRES, hard, other_y=soft, **errors, lags=lags, n_resamples=199, rng=1)
    assert result.peak_correlation > 0.85
    assert_allclose([result.lag, result.standard_error], [1900, 1060], atol=100)
