"""The permutation test."""

import math

import astropy.units as u
import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import fastastro as fa
from tests.naive import resampling as naive

ALTERNATIVES = ["less", "greater", "two-sided"]
X, Y = np.split(np.random.default_rng(0).lognormal(size=70), [40])
SMALL = st.lists(st.integers(-3, 3), min_size=1, max_size=5)


def welch(x, y):
    return (x.mean() - y.mean()) / np.sqrt(x.var() / len(x) + y.var() / len(y))


@pytest.mark.parametrize("statistic", [*naive.OF_TWO, welch])
@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize("sizes", [(4, 5), (6, 3)])
def test_exact_pvalues_equal_scipys(statistic, alternative, sizes):
    x, y = X[: sizes[0]], Y[: sizes[1]]
    ours = fa.permutation_test(x, y, statistic, alternative=alternative)
    function = naive.OF_TWO.get(statistic, statistic)
    theirs = stats.permutation_test((x, y), function, alternative=alternative)
    assert ours.exact
    assert (ours.statistic, ours.pvalue) == pytest.approx((theirs.statistic, theirs.pvalue))
    assert ours.log_pvalue == math.log(ours.pvalue)
    assert_allclose(np.sort(ours.null_distribution), np.sort(theirs.null_distribution), atol=1e-14)


@pytest.mark.parametrize("statistic", ["mean_difference", lambda x, y: x.mean() - y.mean(), welch])
@pytest.mark.parametrize("offset", [0, 1, -0.2, 2_460_000, 1e9])
@pytest.mark.parametrize("scale", [1, 1e-15, 1e40])
def test_rounding_splits_no_tie(statistic, offset, scale):
    x = (np.array([0.1, 0.2, 0.3]) + offset) * scale
    for alternative in ("less", "greater"):
        assert fa.permutation_test(x, x[::-1], statistic, alternative=alternative).pvalue == 14 / 20


@pytest.mark.twin
@given(SMALL, SMALL, st.sampled_from([0, 18, 2_460_000]), st.sampled_from(list(naive.OF_TWO)))
def test_tenths_equal_whole_numbers(x, y, offset, statistic):
    null = naive.every_split(naive.OF_TWO[statistic], x, y)
    tenths = (np.array(sample) / 10 + offset for sample in (x, y))
    result = fa.permutation_test(*tenths, statistic, alternative="less")
    assert result.pvalue == np.mean(null <= null[0] + 1e-9)


@pytest.mark.parametrize("statistic", naive.OF_TWO)
def test_a_wild_value_makes_no_false_tie(statistic):
    x, y = X[:5], np.append(Y[:5], 1e9)
    null = naive.every_split(naive.OF_TWO[statistic], x, y)
    result = fa.permutation_test(x, y, statistic, alternative="less")
    assert result.pvalue == np.mean(null <= null[0] + 1e-6)


def test_ten_against_ten_is_exact():
    result = fa.permutation_test(np.arange(10), np.arange(10, 20))
    assert (result.exact, result.pvalue) == (True, 2 / math.comb(20, 10))


def test_no_exceedance_is_not_a_pvalue_of_zero():
    result = fa.permutation_test(X + 100, Y, alternative="greater", n_resamples=999, rng=1)
    assert (result.exact, result.pvalue) == (False, 1 / 1000)


def test_identical_values_are_no_detection():
    assert fa.permutation_test([0.1] * 30, [0.1] * 17, alternative="less").pvalue == 1


@pytest.mark.parametrize("statistic", naive.OF_TWO)
def test_pvalues_are_calibrated(statistic):
    rng = np.random.default_rng(1)
    pvalues = [
        fa.permutation_test(
            rng.lognormal(size=25), rng.lognormal(size=12), statistic, n_resamples=399, rng=rng
        ).pvalue
        for _ in range(600)
    ]
    for level in (0.05, 0.2, 0.5):
        error = math.sqrt(level * (1 - level) / 600)
        assert np.mean(np.less_equal(pvalues, level)) == pytest.approx(level, abs=3 * error)


@pytest.mark.twin
@pytest.mark.parametrize("statistic", naive.OF_TWO)
@pytest.mark.parametrize("samples", [(X, Y), (Y[1:], X)])
def test_random_splits_equal_the_twin(statistic, samples):
    ours = fa.permutation_test(*samples, statistic, n_resamples=200, rng=1)
    theirs = fa.permutation_test(*samples, naive.OF_TWO[statistic], n_resamples=200, rng=1)
    assert_allclose(ours.null_distribution, theirs.null_distribution, atol=1e-14)
    assert ours.pvalue == theirs.pvalue


def test_a_compiled_function_equals_its_python_at_any_workers():
    compiled = numba.njit(lambda x, y: x[len(x) // 4] - y[len(y) // 4])
    ours = fa.permutation_test(X, Y, compiled, rng=1, workers=3)
    theirs = fa.permutation_test(X[::-1], Y, compiled.py_func, rng=1)
    assert_array_equal(ours.null_distribution, theirs.null_distribution)


def test_units_convert():
    result = fa.permutation_test(X * u.km, 1000 * Y * u.m, rng=1)
    assert result.statistic.to_value(u.km) == pytest.approx(X.mean() - Y.mean())
    assert result.pvalue == fa.permutation_test(X, Y, rng=1).pvalue


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"statistic": lambda x, y: np.nan}, "NaN on x and y"),
        ({"statistic": lambda x, y: np.sqrt(x.mean() - y.mean()), "x": X + 1}, "NaN in"),
        ({"statistic": np.append}, "one real number"),
        ({"statistic": "mean"}, "statistic must be one of"),
        ({"alternative": "both"}, "alternative"),
        ({"n_resamples": 0}, "n_resamples"),
        ({"y": Y * u.kg}, "y is in kg"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(fa.InputError, match=message):
        fa.permutation_test(**{"x": X, "y": Y, "n_resamples": 99, "rng": 1, **options})


@pytest.mark.parametrize("statistic", ["mean_difference", "median_difference"])
@pytest.mark.parametrize("alternative", ["less", "greater"])
@pytest.mark.parametrize("n", [4, 7, 100])
def test_single_precision_does_not_split_ties(statistic, alternative, n):
    options = {"statistic": statistic, "alternative": alternative, "n_resamples": 999, "rng": 1}
    for tenths in np.random.default_rng(n).integers(0, 12, (8, 2, n)):
        expected = fa.permutation_test(*tenths, **options).pvalue
        for stored in (tenths / 10, 18 + tenths / 10, tenths * 1e-16, tenths * 1e30):
            assert fa.permutation_test(*stored.astype(np.float32), **options).pvalue == expected
        assert fa.permutation_test(*(2459000 + tenths / 4), **options).pvalue == expected


def test_the_largest_float_is_refused_as_a_placeholder():
    with pytest.raises(fa.InputError, match="y is beyond ±1e300 in 2 rows"):
        fa.permutation_test([1, 2], [3, -1.7e308, 1.7e308])
