"""The kernels behind the resampling of arrays, and the functions that are recognised."""

from functools import partial
from itertools import permutations

import numpy as np
import pytest
from astropy import stats as astrostats
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import fastastro as fa
from fastastro._kernels.rows import shuffle
from fastastro.resampling import arrays
from fastastro.resampling.arrays import compiled
from fastastro.resampling.arrays.arrangements import independent

TABLE = np.random.default_rng(0).lognormal(size=(4, 2500))
RECOGNISED = [
    *(np.mean, np.average, np.nanmedian, np.median, np.var, np.std),
    partial(np.std, ddof=1),
    partial(np.quantile, q=0.16),
    partial(np.nanpercentile, q=99),
    *(astrostats.mad_std, astrostats.median_absolute_deviation),
    *(astrostats.biweight_location, astrostats.biweight_scale),
    partial(astrostats.biweight_scale, c=7),
    stats.median_abs_deviation,
    partial(stats.trim_mean, proportiontocut=0.2),
]


def disguised(function):
    return lambda x, axis: function(x, axis=axis)


@pytest.mark.twin
@pytest.mark.parametrize("function", RECOGNISED)
@pytest.mark.parametrize("n", [3, 32, 101, 2500])
def test_slices_resampled_together_equal_the_function_itself(function, n):
    table = TABLE[:2, :n].round(1 if n == 101 else 15)
    options = {"n_resamples": 70, "rng": 1, "method": "percentile" if n > 1000 else "bca"}
    ours = arrays.bootstrap([table], function, **options)
    theirs = arrays.bootstrap([table], disguised(function), **options)
    assert arrays.is_compiled(function)
    for mine, twin in zip(ours, theirs):
        assert_allclose(mine, twin, rtol=1e-10, atol=1e-14)
    assert fa.bootstrap(table[0], function).estimate == pytest.approx(function(table[0]), abs=1e-14)


@pytest.mark.twin
@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # NumPy's, of a resample that is all NaN
@pytest.mark.parametrize(
    "function",
    [np.nanmean, np.nanmedian, partial(np.nanstd, ddof=1), partial(np.nanpercentile, q=84)],
)
@pytest.mark.parametrize("shape", [(1, 4), (3, 9), (1, 101), (2, 2500)])
def test_nan_is_skipped_as_by_numpy(function, shape, monkeypatch):
    table = TABLE[: shape[0], : shape[1]].copy()
    for k, row in enumerate(table):
        row[k :: 2 + k] = np.nan
    options = {"n_resamples": 199, "rng": 1, "method": "percentile"}
    theirs = arrays.bootstrap([table], disguised(function), **options)
    monkeypatch.delattr("fastastro.resampling.arrays.bootstrapping._by_function")
    for mine, twin in zip(arrays.bootstrap([table], function, **options), theirs):
        assert_allclose(mine, twin, rtol=1e-10, atol=1e-14)


@pytest.mark.parametrize(
    "function",
    [
        partial(np.std, ddof=2),
        partial(np.quantile, q=[0.1, 0.9]),
        partial(np.quantile, q=0.1, method="lower"),
        partial(np.quantile, q=1),
        partial(np.average, weights=np.ones(9)),
        partial(np.mean, TABLE),
        partial(astrostats.biweight_scale, modify_sample_size=True),
        np.quantile,
        np.ma.median,
    ],
)
def test_near_relations_are_not_mistaken(function):
    assert not arrays.is_compiled(function)


@pytest.mark.parametrize("function", [np.mean, np.median, np.std, astrostats.mad_std])
def test_chunks_and_threads_leave_no_trace(function, monkeypatch):
    table = TABLE.reshape(50, -1)
    whole = arrays.bootstrap([table], function, n_resamples=99, rng=1, workers=1)
    monkeypatch.setattr(compiled, "_VALUES_A_CHUNK", 1200)  # the last chunk has one slice
    monkeypatch.setattr(compiled, "_DRAWS_A_CHUNK", 1000)
    cut = arrays.bootstrap([table], function, n_resamples=99, rng=1, workers=3)
    np.testing.assert_equal(tuple(cut), tuple(whole))


@pytest.mark.parametrize("function", [np.mean, np.median, np.std])
def test_each_slice_may_have_its_own_unit(function):
    scales = np.array([1, 1e-200, 1e-15, 1e200])
    result = arrays.bootstrap([np.outer(scales, TABLE[0, :30])], function, n_resamples=99, rng=1)
    for numbers in result[:4]:
        assert_allclose(numbers / scales, numbers[0], rtol=1e-10)


@pytest.mark.twin
@given(st.lists(st.integers(1, 2), min_size=2, max_size=3))
def test_partitions_are_numbered_in_lexicographic_order(sizes):
    cuts = np.cumsum(sizes)
    expected = [
        order
        for order in permutations(range(cuts[-1]))
        if all((np.diff(part) > 0).all() for part in np.split(order, cuts[:-1]))
    ]
    scheme = independent(np.split(np.arange(cuts[-1]), cuts[:-1]))
    assert scheme.count(len(expected) - 1) is None
    assert_array_equal(np.hstack(scheme.numbered(0, scheme.count(len(expected)))), expected)


@pytest.mark.twin
def test_shuffles_are_uniform_and_independent():
    orders = np.empty((36_000, 2, 3), np.int64)
    shuffle(np.uint64(1), 0, orders)
    assert (np.sort(orders) == np.arange(3)).all()
    _, counts = np.unique(orders.reshape(-1, 6) @ 3 ** np.arange(6), return_counts=True)
    assert len(counts) == 36
    assert stats.chisquare(counts).pvalue > 0.001


def test_the_jackknife_of_many_rows_is_bounded():
    x, shapes = np.random.default_rng(1).lognormal(sigma=2, size=(2, 5500)), []

    def mean(x, axis):
        shapes.append(x.shape)
        return x.mean(axis)

    ours, exact = (arrays.bootstrap([x], f, n_resamples=500, rng=1) for f in (mean, np.mean))
    assert sum(shape[1] for shape in shapes[1:]) == 500 + 1000
    assert max(map(np.prod, shapes)) < 300_000
    assert_allclose(ours.high, exact.high, rtol=0, atol=0.1 * exact.standard_error.min())
