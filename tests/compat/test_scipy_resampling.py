"""SciPy's `bootstrap` and `permutation_test`: where ours agree, and where they must not."""

import dataclasses
import inspect
import pickle
from functools import partial

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.table import MaskedColumn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from fastastro.compat.scipy import bootstrap, permutation_test
from tests.compat.versions import recent_scipy

X, Y, Z = np.random.default_rng(0).lognormal(size=(3, 4, 30))
KINDS = ["independent", "samples", "pairings"]
quick = partial(bootstrap, n_resamples=199, rng=1)


def difference(x, y, axis=-1):
    return np.mean(x, axis=axis) - np.mean(y, axis=axis)


def product(x, y, axis=-1):
    return np.mean(x * x * y, axis=axis)


def skew_difference(x, y, axis):
    return stats.skew(x, axis=axis) - stats.skew(y, axis=axis)


def numbers(result):
    return np.array([*result.confidence_interval, result.standard_error])


@pytest.mark.parametrize("ours", [bootstrap, permutation_test])
@recent_scipy
def test_signatures(ours):
    def bare(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    assert bare(ours) == bare(getattr(stats, ours.__name__))


@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
@pytest.mark.parametrize("method", ["BCa", "basic", "percentile"])
@pytest.mark.parametrize(
    ("data", "statistic", "options"),
    [
        ((X[0],), np.std, {}),
        ((X.T,), np.median, {"confidence_level": 0.4}),
        ((X[0], Y[0, :20]), skew_difference, {}),
        pytest.param((X, Y[0]), product, {"paired": True, "axis": -1}, marks=recent_scipy),
        pytest.param(
            (X[:2], Y[0, :9]),
            lambda x, y: (x.std(), y.mean() / x.mean()),
            {"axis": 1},
            marks=recent_scipy,
        ),
    ],
)
def test_from_the_same_resamples_scipy_makes_the_same_interval(
    data, statistic, options, method, alternative
):
    options = {**options, "method": method, "alternative": alternative}
    ours = quick(data, statistic, **options)
    theirs = stats.bootstrap(data, statistic, n_resamples=0, bootstrap_result=ours, **options)
    again = bootstrap(data, statistic, n_resamples=0, bootstrap_result=theirs, **options)
    assert_allclose(numbers(ours), numbers(theirs), rtol=1e-9)
    assert_array_equal(numbers(again), numbers(ours))


@pytest.mark.parametrize("statistic", [np.mean, np.median, np.ptp])
@pytest.mark.parametrize("dtype", [np.float32, ">f8", np.int16])
@pytest.mark.parametrize("shape", [(120,), (120, 1), (20, 2, 3)])
def test_results_have_scipys_types_and_shapes(statistic, dtype, shape):
    data = ((100 * X).astype(dtype).reshape(shape),)
    ours = quick(data, statistic, method="percentile")
    theirs = stats.bootstrap((data[0] + 0.0,), statistic, n_resamples=199, method="percentile")

    def form(result):
        fields = (*result.confidence_interval, result.standard_error, result.bootstrap_distribution)
        return (
            type(result),
            type(result.confidence_interval),
            [(type(f), f.shape, f.dtype) for f in fields],
        )

    assert form(ours) == form(theirs)
    copy = pickle.loads(pickle.dumps(ours))
    np.testing.assert_equal(dataclasses.asdict(copy), dataclasses.asdict(ours))


@pytest.mark.parametrize("statistic", [np.mean, np.median, np.std])
def test_slices_keep_their_covariance(statistic):
    table = np.column_stack([X.ravel(), X.ravel() + Y.ravel() / 2, -X.ravel(), Z.ravel()])
    ours, theirs = (f((table,), statistic, rng=1) for f in (bootstrap, stats.bootstrap))
    assert_allclose(*(np.corrcoef(r.bootstrap_distribution) for r in (ours, theirs)), atol=0.05)
    assert_allclose(ours.standard_error, theirs.standard_error, rtol=0.05)


@pytest.mark.parametrize("statistic", [np.mean, np.median, np.std, stats.median_abs_deviation])
@pytest.mark.parametrize("n", [30, 8000])
def test_one_seed_picks_the_same_rows_from_paired_columns(statistic, n):
    table = np.random.default_rng(n).lognormal(size=(n, 2))
    rows = []
    quick((np.arange(n),), lambda drawn: rows.append(drawn) or drawn[0], method="percentile")
    for column in table.T:
        expected = statistic(column[rows[1:]], axis=1)
        assert_allclose(quick((column,), statistic).bootstrap_distribution, expected, rtol=1e-10)


def test_an_outlier_in_the_middle_row_costs_other_resamples_no_digits():
    x = np.r_[X[0, :15], 1e30, X[0, 15:]]
    ours, plain = (quick((x,), f) for f in (np.mean, lambda x: x.mean()))
    assert_allclose(ours.bootstrap_distribution, plain.bootstrap_distribution, rtol=1e-10)


def test_one_seed_does_not_tie_unrelated_long_medians_together():
    first, second = np.random.default_rng(0).normal(size=(2, 9000))
    x, y, rescaled = (bootstrap((v,), np.median, rng=1) for v in (first, second, 1e40 * first))
    assert abs(np.corrcoef(x.bootstrap_distribution, y.bootstrap_distribution)[0, 1]) < 0.05
    assert_allclose(numbers(rescaled), 1e40 * numbers(x))


@pytest.mark.parametrize("statistic", [lambda x: x.mean(), lambda x, axis: x.mean(axis)])
def test_a_statistic_may_return_a_quantity(statistic):
    def in_km(x, **options):
        return statistic(x, **options) * u.km

    options = {"vectorized": "axis" in inspect.signature(statistic).parameters}
    plain, found = (quick((X[0],), f, **options) for f in (statistic, in_km))
    assert found.confidence_interval == plain.confidence_interval
    assert found.standard_error == plain.standard_error * u.km
    assert (found.bootstrap_distribution == plain.bootstrap_distribution * u.km).all()
    ours, theirs = (
        test((X[0, :5],), in_km, permutation_type="samples", **options)
        for test in (permutation_test, stats.permutation_test)
    )
    assert (ours.statistic, ours.pvalue) == (theirs.statistic, theirs.pvalue)
    assert u.allclose(ours.null_distribution, theirs.null_distribution)


@pytest.mark.parametrize(("data", "statistic"), [(X[0], np.mean), (X.T, np.median), (X[0], np.ptp)])
def test_extending_with_the_same_seed_repeats_no_resample(data, statistic):
    extended = quick((data,), statistic, n_resamples=50, bootstrap_result=quick((data,), statistic))
    whole = quick((data,), statistic, n_resamples=249)
    assert_array_equal(extended.bootstrap_distribution, whole.bootstrap_distribution)


@pytest.mark.parametrize(
    "draw",
    [
        lambda **seed: bootstrap((X[0],), np.mean, n_resamples=9, **seed).standard_error,
        lambda **seed: permutation_test(X[:2], difference, **seed).null_distribution.sum(),
    ],
)
def test_seeds(draw):
    def after_global_seed(**seed):
        np.random.seed(3)  # noqa: NPY002
        return draw(**seed)

    assert after_global_seed() == after_global_seed(random_state=None) == draw(random_state=3)
    assert after_global_seed() != draw()
    assert after_global_seed(rng=None) != after_global_seed(rng=None)
    assert draw(rng=3) == draw(random_state=np.random.default_rng(3)) != draw(rng=4)
    with pytest.raises(TypeError, match="multiple values"):
        draw(rng=1, random_state=1)
    with pytest.raises(ValueError, match="random_state"):
        draw(random_state="seed")


@pytest.mark.parametrize("statistic", [np.mean, np.median, np.ptp, lambda x: x.max()])
@pytest.mark.parametrize(
    "sample",
    [
        np.ma.masked_equal([1, 2, -999, 3, 4], -999),
        MaskedColumn([1, 2, 3, 4, np.nan], mask=[0, 0, 0, 0, 1], unit="km"),
        pd.Series([None, 1, 2, 3, 4], dtype="Int64"),
    ],
)
def test_masked_rows_are_absent(sample, statistic):
    assert_array_equal(*(numbers(quick((x,), statistic)) for x in (sample, [1, 2, 3, 4])))


@pytest.mark.parametrize("kind", KINDS)
def test_a_masked_row_takes_its_partner_only_if_paired(kind):
    x, y, paired = np.ma.array(X[0, :5], mask=[0, 1, 0, 0, 0]), Y[0, :5], kind != "independent"
    both = (x, y), (x.compressed(), y[~x.mask] if paired else y)
    tests = [
        permutation_test(data, product if paired else difference, permutation_type=kind)
        for data in both
    ]
    assert_array_equal(*(test.null_distribution for test in tests))
    assert_array_equal(*(numbers(quick(data, difference, paired=paired)) for data in both))


def test_slices_have_masks_of_their_own():
    table = np.ma.masked_greater(X[:, :8], [[1.1], [100], [1.5], [0]])
    with pytest.warns(stats.DegenerateDataWarning, match="too few rows"):
        result = quick((table,), np.median, axis=1)
    test = permutation_test((table, Y[0, :3]), difference, axis=1)
    for k, row in enumerate(table[:3]):
        assert_array_equal(numbers(result)[:, k], numbers(quick((row.compressed(),), np.median)))
        assert (
            test.pvalue[k]
            == stats.permutation_test((row.compressed(), Y[0, :3]), difference).pvalue
        )
    assert np.isnan([test.pvalue[3], *numbers(result)[:, 3]]).all()


def test_a_statistic_that_mixes_slices_loses_whole_rows():
    def colour(bands, axis):
        return np.median(bands[0] - bands[1], axis=axis)

    bands = np.ma.masked_greater(X[:2], 2)
    both = bands, np.ma.compress_cols(bands)
    assert_array_equal(*(numbers(quick((each,), colour, axis=1)) for each in both))


@pytest.mark.parametrize("statistic", [np.median, lambda x, axis: np.median(x, axis)])
def test_ties_and_constants_give_a_finite_bca_interval(statistic):
    magnitudes = np.random.default_rng(4).normal(18, 0.3, 101).round(1)
    low, high = quick((magnitudes,), statistic).confidence_interval
    assert 17.7 < low <= np.median(magnitudes) <= high < 18.3
    assert quick(([7] * 12,), statistic).confidence_interval == (7, 7)


@pytest.mark.parametrize("method", ["BCa", "percentile"])
def test_a_count_gets_the_interval_of_its_float(method):
    counts, floats = (
        quick((X[0],), lambda x, axis, dtype=dtype: np.sum(x > 1, axis, dtype), method=method)
        for dtype in (int, float)
    )
    assert counts.confidence_interval == floats.confidence_interval


def test_nan_spoils_its_own_slice_with_a_warning():
    table = X.copy()
    table[1, 3] = np.nan
    with pytest.warns(stats.DegenerateDataWarning) as caught:
        result = quick((table,), np.mean, axis=1)
    assert caught[0].filename == __file__
    assert np.isnan(numbers(result)).tolist() == [[False, True, False, False]] * 3
    assert 0 < np.isnan(result.bootstrap_distribution[1]).mean() < 1
    assert np.isfinite(numbers(quick((table,), np.nanmean, axis=1))).all()
    assert np.isnan(permutation_test((table, Y), difference, axis=1).pvalue).tolist() == [
        0,
        1,
        0,
        0,
    ]


def test_a_few_undefined_or_infinite_resamples_leave_an_interval():
    def rarely(value):
        return lambda x, axis: np.where(np.ptp(x, axis) > 0, x.mean(axis), value)

    for value in (np.nan, np.inf):
        result = bootstrap((X[0, :5],), rarely(value), rng=1)
        usual = bootstrap((X[0, :5],), rarely(X[0, :5].mean()), rng=1)
        assert 5 < np.sum(~np.isfinite(result.bootstrap_distribution)) < 30
        assert_allclose(result.confidence_interval, usual.confidence_interval, rtol=0.03)


def test_a_function_gets_rows_of_any_type_and_may_overwrite_them():
    def mean_length(curves, names):
        answer = np.mean([len(curve) for curve in curves]) + np.mean(names == "a")
        names[:] = "b"
        return answer

    curves, names = np.array([[1], [1, 2], [1, 2, 3]], object), np.array(["a", "a", "a"])
    result = quick((curves, names), mean_length)
    assert_allclose(np.unique(result.bootstrap_distribution), np.linspace(2, 4, 7))
    assert (names == "a").all()


def test_one_resample_is_its_own_interval():
    result = quick((X[0],), np.mean, n_resamples=1, method="percentile")
    assert result.confidence_interval == (result.bootstrap_distribution[0],) * 2


@pytest.mark.parametrize("vectorized", [True, False])
@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_exact_null_distributions_equal_scipys(kind, count, vectorized):
    def statistic(*samples, axis=0):
        weights = [1, 2, 5] if kind != "independent" else 1
        return sum(np.prod(x + weights, axis=axis) / (k + 1) for k, x in enumerate(samples))

    data = [X[:, :3], Y[0, :3], Z[:1, :3]][: max(count, 2 * (kind == "independent"))]
    options = {"permutation_type": kind, "axis": -1, "vectorized": vectorized, "batch": 50}
    ours, theirs = (
        f(data, statistic, **options) for f in (permutation_test, stats.permutation_test)
    )
    assert type(ours) is type(theirs)
    assert_allclose(ours.null_distribution, theirs.null_distribution, strict=True)
    assert_allclose([ours.statistic, ours.pvalue], [theirs.statistic, theirs.pvalue])


@pytest.mark.parametrize("kind", KINDS)
def test_random_pvalues_are_calibrated(kind):
    rng = np.random.default_rng(5)
    options = {"permutation_type": kind, "axis": 1, "n_resamples": 199, "rng": rng}
    statistic = product if kind == "pairings" else difference
    pvalue = permutation_test(rng.lognormal(size=(2, 2000, 20)), statistic, **options).pvalue
    assert [np.mean(pvalue <= 0.05), np.mean(pvalue <= 0.5)] == pytest.approx([0.05, 0.5], rel=0.3)
    assert pvalue.min() == 2 / 200


@pytest.mark.parametrize("alternative", ["less", "greater"])
def test_rounding_splits_no_tie(alternative):
    x = np.array([0.1, 0.2, 0.3])
    table = np.array([(x + o) * s for o in (0, -0.2, 2_460_000) for s in (1, 1e-15, 1e40)])
    for each in (table, np.float32(x + 18)):
        test = permutation_test(
            (each, each[..., ::-1]), difference, alternative=alternative, axis=-1
        )
        assert_allclose(test.pvalue, 14 / 20)


def test_pooled_samples_are_put_in_one_unit_and_unsigned_ones_get_signs():
    test = permutation_test((X[0, :5] * u.km, 1000 * Y[0, :5] * u.m), difference)
    assert test.pvalue == stats.permutation_test((X[0, :5], Y[0, :5]), difference).pvalue
    signs = permutation_test((np.uint8([1, 2, 3]),), np.mean, permutation_type="samples")
    assert_allclose(3 * np.sort(signs.null_distribution), [-6, -4, -2, 0, 0, 2, 4, 6])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: permutation_test(X[:2], lambda x, y: np.nan, n_resamples=9), "statistic is NaN"),
        (lambda: permutation_test(([1, 2, np.nan], [4, 5]), difference), "statistic is NaN"),
        (lambda: permutation_test(X[:2], difference, n_resamples=np.inf), "n_resamples"),
        (lambda: permutation_test((X[0], Y[0, 1:]), product, permutation_type="samples"), "shape"),
        (lambda: bootstrap((X[0],), np.mean, n_resamples=10**9), "n_resamples"),
        (lambda: bootstrap((X[0],), np.mean, confidence_level=95), "confidence_level"),
        (lambda: bootstrap((X[0],), lambda x, axis: x.mean()), "reduce along axis"),
        (lambda: bootstrap((np.ma.masked_all(5),), np.mean), "0 usable"),
        (lambda: bootstrap((X,), np.mean, bootstrap_result=quick((X[0],), np.mean)), "earlier"),
    ],
)
def test_bad_input_is_a_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()
