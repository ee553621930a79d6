"""The two-sample test in a plane, and the test for multimodality."""

from functools import partial

import numpy as np
import pytest
from astropy.table import Table
from numpy.testing import assert_array_equal
from scipy import stats

import fastastro as fa
from fastastro.inference.dip import dip
from tests.naive import distributions as naive


@pytest.mark.twin
@pytest.mark.parametrize("digits", [0, 1, 9])
def test_the_quadrant_distance_is_the_naive_one_in_any_mirror(digits):
    rng = np.random.default_rng(digits)
    first, second = (rng.normal(size=(n, 2)).round(digits) for n in (23, 41))
    expected = naive.quadrant_distance(first, second)
    for a, b in [(first, second), (second[:, ::-1], first[:, ::-1]), (-first, -second)]:
        assert fa.ks_test_2d(a, b, n_resamples=9).statistic == pytest.approx(expected)


@pytest.mark.twin
def test_shuffles_give_the_exact_pvalue():
    pooled = np.random.default_rng(2).normal(size=(9, 2)) + (np.arange(9) < 4)[:, None]
    exact = stats.permutation_test(
        (np.arange(4), np.arange(4, 9)),
        lambda a, b: naive.quadrant_distance(pooled[a], pooled[b]),
        alternative="greater",
    )
    ours = fa.ks_test_2d(pooled[:4], pooled[4:], n_resamples=99_999, rng=0)
    assert ours.pvalue == pytest.approx(exact.pvalue, abs=0.005)


def test_correlated_rounded_samples_keep_the_false_positive_rate():
    rng = np.random.default_rng(0)
    samples = (rng.normal(size=(600, 100, 2)) @ [[1, 1], [0, 0.3]]).round(1)
    p = np.array([fa.ks_test_2d(x[:30], x[30:], n_resamples=39, rng=rng).pvalue for x in samples])
    assert np.mean(p <= 0.05) == pytest.approx(0.05, abs=0.025)


def test_a_difference_that_neither_axis_shows_is_found():
    x = np.random.default_rng(0).normal(size=(2, 600, 2)) @ [[1, 0.6], [0, 0.8]]
    one, three = (
        fa.ks_test_2d(x[0], x[1] * [1, -1], n_resamples=999, rng=0, workers=w) for w in (1, 3)
    )
    assert one.pvalue == 0.001
    assert_array_equal(one.null_distribution, three.null_distribution)


def test_the_critical_bandwidth_is_that_of_the_direct_sum(data):
    colour = np.asarray(Table.read(data / "msma" / "COMBO17_lowz.csv").columns[1])
    test = fa.multimodality_test(colour, resolution=0, rng=0)
    expected = naive.critical_bandwidth(colour, *test.searched)
    assert test.bandwidth == pytest.approx(expected, rel=5e-3)


@pytest.mark.parametrize("peer", [stats.beta(3, 4), stats.t(3)], ids=["beta", "heavy tails"])
def test_one_rounded_mode_gives_silverman_uniform_pvalues(peer):
    """Uncalibrated, their mean would be near 0.6."""
    rng = np.random.default_rng(0)
    samples = peer.rvs((100, 300), random_state=rng)
    options = {"method": "silverman", "n_resamples": 39, "rng": rng}
    p = np.array([fa.multimodality_test(x, **options).pvalue for x in samples])
    assert p.mean() == pytest.approx(0.51, abs=0.07)
    assert np.mean(p <= 0.05) < 0.11


@pytest.mark.twin
@pytest.mark.parametrize("n", [4, 7, 9])
@pytest.mark.parametrize("modes", [1, 2, 3])
def test_the_dip_is_the_naive_one(n, modes):
    rng = np.random.default_rng(n)
    for most in (4, 10_000):  # with ties, and without
        x = np.cumsum(rng.integers(most, size=n), dtype=float)
        expected = naive.dip(x, modes)
        for moved in (x, 1e-100 * x, 1e100 * x, 2.0**40 - x[::-1]):
            assert dip(moved, modes, 1, 0, 1)[0] == pytest.approx(expected)


# diptest::dip.test(k), whose p-values are interpolated in a table
@pytest.mark.parametrize(
    ("galaxy", "statistic", "pvalue"),
    [("MWG", 0.0293060050342, 0.9216), ("M31", 0.0138372093023, 0.9534)],
)
def test_the_dip_of_globular_clusters_is_rs(data, galaxy, statistic, pvalue):
    table = Table.read(data / "msma" / "GlobClus_mag.csv")
    test = fa.multimodality_test(table["K"][table["Sample"] == galaxy], resolution=0, rng=0)
    assert test.statistic == pytest.approx(statistic, rel=1e-9)
    assert test.pvalue == pytest.approx(pvalue, abs=0.025)


SHAPES = {
    "uniform": (1, lambda x: x),
    "peak on a plateau": (1, lambda x: np.append(x[:80], 0.5 + 0.02 * x[80:])),
    "two plateaus": (2, lambda x: x + (x > 0.5)),
    "plateau and spike": (2, lambda x: np.append(x[:95], 3 + 0.02 * x[95:])),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_flat_tops_keep_the_false_positive_rate(shape):
    rng, (modes, reshape) = np.random.default_rng(0), SHAPES[shape]
    samples = map(reshape, rng.random((200, 100)))
    p = [fa.multimodality_test(x, modes=modes, n_resamples=19, rng=rng).pvalue for x in samples]
    assert np.mean(np.less(p, 0.051)) < 0.081  # two standard errors


def test_thinned_ranks_give_uniform_pvalues():
    samples = np.sort(np.random.default_rng(0).random((200, 3000)))
    p = [dip(x, 1, 9, seed, 1)[1] for seed, x in enumerate(samples)]
    assert np.mean(p) == pytest.approx(0.55, abs=0.06)


@pytest.mark.parametrize("method", ["dip", "silverman"])
def test_significant_figures_make_no_modes(method):
    x = [float(f"{each:.2g}") for each in np.random.default_rng(0).normal(10, 2, 20_000)]
    assert fa.multimodality_test(x, method=method, n_resamples=99, rng=0).pvalue > 0.05


@pytest.mark.parametrize("method", ["dip", "silverman"])
def test_modes_are_counted_despite_stragglers_and_rounding(method):
    test = partial(fa.multimodality_test, method=method, n_resamples=99, rng=0)
    rng = np.random.default_rng(0)
    x = np.append(rng.normal(size=900) + 6 * (np.arange(900) % 3), [-1e9, 300, 1e12])
    p = [test(x, modes=k).pvalue for k in (1, 2, 3)]
    assert p[:2] == [0.01, 0.01] and p[2] > 0.1
    rounded = rng.normal(0, 2, 20_000).round()
    assert test(rounded).pvalue > 0.05
    assert test(rounded, resolution=0).pvalue == 0.01


@pytest.mark.parametrize(
    "record",
    [
        lambda x: 10 ** (-0.4 * x.round(1)),
        lambda x: np.log10([float(f"{each:.2g}") for each in 4 * x + 10]),
        lambda x: np.append(x[::2].round(1), x[1::2].round(2)),
        lambda x: np.append(x[::2].round(1), x[1::2]),
    ],
    ids=["fluxes from magnitudes", "logarithms of two figures", "two precisions", "half rounded"],
)
def test_ties_on_no_even_grid_make_no_modes_and_hide_none(record):
    x = np.random.default_rng(0).normal(0, 0.5, 20_000)
    assert fa.multimodality_test(record(x), n_resamples=99, rng=0).pvalue > 0.05
    x[:8000] += 3
    assert fa.multimodality_test(record(x), n_resamples=99, rng=0).pvalue == 0.01


def test_narrow_peaks_and_placeholders_are_not_taken_for_rounding():
    x = np.random.default_rng(0).normal(size=200)
    for values in ([x, x + 1e6], [x.round(1), x.round(1) + 1e6], [x, np.full(200, -9)]):
        assert fa.multimodality_test(np.ravel(values), n_resamples=99, rng=0).pvalue == 0.01


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fa.multimodality_test(range(9)), "at least 10"),
        (lambda: fa.multimodality_test([7] * 20), "constant"),
        (lambda: fa.multimodality_test(range(20), trim=0.45), "trim"),
        (lambda: fa.multimodality_test(range(20), method="hartigan"), "method"),
        (lambda: fa.ks_test_2d([[1, 2]], np.identity(2)), "points has 1 usable"),
        (lambda: fa.ks_test_2d([[1, 2], [1, 3]], [[1, 4], [1, 5]]), "constant along an axis"),
        (lambda: fa.ks_test_2d(np.identity(2), np.identity(3)), "others must have shape"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(fa.InputError, match=message):
        call()
