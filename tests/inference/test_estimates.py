"""Weighted means and intervals from counts, against R, statsmodels, astropy and simulation."""

import astropy.units as u
import numpy as np
import pytest
from astropy.stats import binom_conf_interval, poisson_conf_interval
from astropy.table import Table
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats

import fastastro as fa
from tests.naive import distributions as naive


def covers(interval, truth):
    return (interval[0] <= truth) & (truth <= interval[1])


@pytest.mark.parametrize("file", ["LMC_dist.csv", "asteroid_dens.csv"])
def test_the_weighted_mean_is_statsmodels(data, file):
    from statsmodels.stats.meta_analysis import combine_effects

    x, error = map(np.asarray, Table.read(data / "msma" / file).columns[1:].values())
    theirs = combine_effects(x, error**2, method_re="pm")  # it stops within 1e-5 of the root
    ours, plain = (fa.weighted_mean(x, error, intrinsic_scatter=each) for each in (True, False))
    assert_allclose(
        [ours.estimate, ours.standard_error, ours.scatter**2, ours.statistic, ours.pvalue],
        [theirs.mean_effect_re, theirs.sd_eff_w_re, theirs.tau2, *theirs.test_homogeneity()],
        rtol=1e-5,
    )
    chi_square = np.sum((x - ours.estimate) ** 2 / (error**2 + ours.scatter**2))
    assert chi_square == pytest.approx(min(len(x) - 1, ours.statistic), rel=1e-12)
    assert_allclose(plain.interval, theirs.conf_int()[0], rtol=1e-10)


@pytest.mark.parametrize("scatter", [0, 1, 5])
def test_mean_and_scatter_are_covered_in_small_groups(scatter):
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(10_000), 6)
    error = rng.uniform(0.3, 2, len(groups))
    found = fa.weighted_mean(rng.normal(3, np.hypot(error, scatter)), error, groups=groups)
    assert 0.94 < covers(found.interval, 3).mean() < (0.96 if scatter == 5 else 1)
    expected = 0.95 if scatter else 0.975
    assert covers(found.scatter_interval, scatter).mean() == pytest.approx(expected, abs=0.007)


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (1, 2.46e6)])
def test_the_weighted_mean_has_no_scale(scale, offset):
    x, error = np.array([1.0, 2, 4, 8]), np.array([0.5, 1, 0.2, 2])
    plain = fa.weighted_mean(x, error)
    moved = fa.weighted_mean((x * scale + offset) * u.km, error * scale * 1e3 * u.m)
    assert (moved.estimate.value - offset) / scale == pytest.approx(plain.estimate)
    assert moved.scatter.to_value(u.km) / scale == pytest.approx(plain.scatter)


def test_a_bad_group_stops_no_other():
    found = fa.weighted_mean([1, 2, 3, 5, 5, 9], [1, 0, 1, 1, 1, 1], groups=[0, 0, 1, 2, 2, 0])
    assert found.status.tolist() == ["zero or negative error", "fewer than 2 rows", "ok"]
    assert_allclose([found.estimate, found.scatter], [[np.nan, np.nan, 5], [np.nan, np.nan, 0]])


def test_intervals_are_rs():
    for found, expected in [
        (fa.binomial_interval(9, 11), (0.48224414764, 0.9771688017)),  # binom.test(9, 11)
        # prop.test(9, 11, correct=FALSE)
        (fa.binomial_interval(9, 11, method="wilson"), (0.52301943804, 0.94863231025)),
        (fa.poisson_interval(7, 2.5), (1.1257452206, 5.7690701447)),  # poisson.test(7, 2.5)
        (  # poisson.test(c(11, 23), c(800, 3011))
            fa.counts_ratio(11, 23, exposure_ratio=800 / 3011, method="exact"),
            (0.79220508583, 3.8438627404),
        ),
    ]:
        assert_allclose(found.interval, expected, rtol=1e-9)


def test_intervals_are_astropys():
    k, level = np.arange(31), special.erf(0.5**0.5)
    for ours, theirs in {"exact": "frequentist-confidence", "score": "pearson"}.items():
        found = fa.poisson_interval(k, method=ours, confidence_level=level)
        assert_allclose(found.interval, poisson_conf_interval(k, theirs), atol=1e-12)
    for method in ("wilson", "jeffreys"):
        found = fa.binomial_interval(k, 30, method=method, confidence_level=level)
        assert_allclose(found.interval, binom_conf_interval(k, 30, level, method), atol=1e-12)
    found = fa.poisson_interval(3, 2 * u.ks, method="jeffreys")
    assert_allclose(
        u.Quantity(found.interval).to_value(1 / u.ks), stats.gamma(3.5, 0, 0.5).interval(0.95)
    )


def test_exact_intervals_never_cover_too_seldom():
    k = np.arange(101)
    mean, p = np.linspace(0, 40, 400)[:, None], np.linspace(0, 1, 400)[:, None]
    poisson = covers(fa.poisson_interval(k).interval, mean) * stats.poisson.pmf(k, mean)
    binomial = covers(fa.binomial_interval(k, 100).interval, p) * stats.binom.pmf(k, 100, p)
    assert min(poisson.sum(axis=1).min(), binomial.sum(axis=1).min()) >= 0.95


@pytest.mark.twin
@pytest.mark.parametrize("counts", [(0, 0), (3, 9), (1, 150), (60, 45)])
@pytest.mark.parametrize(
    ("options", "laws"),
    [
        ({}, [stats.poisson(0)] * 2),
        ({"background": (0.7, 40)}, [stats.poisson(0.7), stats.poisson(40)]),
        (
            {"n_off": (0, 25), "alpha": (4, 0.1)},
            [stats.nbinom(0.5, 0.2), stats.nbinom(25.5, 1 / 1.1)],
        ),
    ],
)
def test_the_ratio_is_that_of_the_gamma_mixtures(counts, options, laws):
    found = fa.counts_ratio(*counts, **options)
    for q, ours in zip((0.5, 0.025, 0.975), (found.estimate, *found.interval)):
        if 0 < ours < np.inf:
            assert ours == pytest.approx(naive.ratio_quantile(q, counts, laws), rel=1e-3)


def test_many_counts_give_the_gaussian_answer():
    found = fa.counts_ratio(3e7, 2e7, background=(1e7, 1e7))
    error = 2 * np.hypot(3e7**0.5 / 2e7, 2e7**0.5 / 1e7)
    assert_allclose((np.array(found.interval) - 2) / error, [-1.96, 1.96], atol=0.01)


@pytest.mark.parametrize(("hard", "soft"), [(0.2, 6), (3, 3), (30, 10)])
def test_hardness_is_covered_at_low_counts(hard, soft):
    rng, n = np.random.default_rng(0), 1000
    counts, off = rng.poisson([[hard + 2], [soft + 1]], (2, n)), rng.poisson([[20], [10]], (2, n))
    found = fa.hardness_ratio(*counts, n_off=tuple(off), alpha=0.1)
    assert 0.93 < covers(found.interval, (hard - soft) / (hard + soft)).mean() < 0.995


@given(st.integers(0, 500), st.integers(0, 500), st.floats(0, 1e3), st.floats(0, 1e3))
def test_hardness_is_ordered_and_antisymmetric(hard, soft, first, second):
    found = fa.hardness_ratio(hard, soft, background=(first, second))
    mirror = fa.hardness_ratio(soft, hard, background=(second, first))
    assert -1 <= found.interval[0] < found.estimate < found.interval[1] <= 1
    assert_allclose(found.interval, np.negative(mirror.interval[::-1]), atol=1e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fa.weighted_mean([1], [1]), "1 usable"),
        (lambda: fa.weighted_mean([1, 2], [1, 0]), "errors is zero or negative in row 1"),
        (lambda: fa.weighted_mean([1, 2, 1e200], [1, 1, 1]), "placeholders"),
        (lambda: fa.poisson_interval(2.5), "raw counts"),
        (lambda: fa.poisson_interval(2, 0), "exposure"),
        (lambda: fa.binomial_interval(4, 3), "exceeds trials"),
        (lambda: fa.hardness_ratio(-1, 3), "hard is below 0"),
        (lambda: fa.hardness_ratio(1, 3, background=2), r"\(hard, soft\)"),
        (lambda: fa.hardness_ratio(1, 3, n_off=(1, 2)), "alpha"),
        (lambda: fa.counts_ratio(1, 3, background=(1, 1), method="exact"), "no background"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(fa.InputError, match=message):
        call()
