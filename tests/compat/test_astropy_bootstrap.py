"""astropy's `bootstrap`."""

import inspect

import astropy.units as u
import numpy as np
import pandas as pd
import polars as pl
import pytest
from astropy import stats
from astropy.table import MaskedColumn
from astropy.utils import NumpyRNGContext
from astropy.utils.masked import Masked
from numpy.testing import assert_allclose, assert_array_equal

from fastastro.compat.astropy import bootstrap

X = np.random.default_rng(0).lognormal(size=900)


def seeded(function, *arguments, seed=1, **options):
    """The result, and the global generator's next number."""
    with NumpyRNGContext(seed):
        return function(*arguments, **options), np.random.random()  # noqa: NPY002


def test_signature():
    ours, theirs = (inspect.signature(f).parameters.values() for f in (bootstrap, stats.bootstrap))
    assert [(p.name, p.kind, p.default) for p in ours] == [
        (p.name, p.kind, p.default) for p in theirs
    ]


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (X, {}),
        *((X, {"bootfunc": f}) for f in (np.mean, np.median, np.std, stats.mad_std)),
        (X.astype(">f4").reshape(-1, 2, 3), {"samples": 7}),
        (np.arange(5), {"bootnum": 1}),
        (X * u.km, {}),
        (pd.Series(np.append(X, np.nan)), {"bootfunc": np.mean}),
        (pl.Series(X), {"bootfunc": lambda x: x.mean()}),
        (X * u.km, {"bootfunc": lambda x: x.to_value(u.m).max()}),
        (X, {"bootfunc": np.mean, "samples": 10}),
        (X.reshape(-1, 3), {"bootfunc": np.median}),
        (X.reshape(-1, 3), {"bootfunc": lambda x: x.mean(axis=0)}),
        (np.rec.fromarrays([X, -X], names="a,b"), {"bootfunc": lambda x: x.a.sum() / x.b.min()}),
    ],
)
def test_a_seed_gives_astropys_own_numbers(data, options):
    ours, theirs = (seeded(f, data, **options) for f in (bootstrap, stats.bootstrap))
    assert_array_equal(ours[0], theirs[0], strict=True)
    assert ours[1] == theirs[1]


@pytest.mark.parametrize("bootfunc", [np.mean, np.median, np.std, stats.mad_std])
def test_compiled_statistics_follow_the_global_seed_and_astropys_law(bootfunc):
    ours, again, other = (seeded(bootstrap, X, 2000, None, bootfunc, seed=s)[0] for s in (1, 1, 2))
    theirs, _ = seeded(stats.bootstrap, X, 2000, None, bootfunc)
    assert_array_equal(ours, again)
    assert (ours != other).any()
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    assert ours.std() == pytest.approx(theirs.std(), rel=0.1)
    assert ours.mean() == pytest.approx(theirs.mean(), abs=0.1 * theirs.std())


@pytest.mark.parametrize("bootfunc", [None, np.median, np.ptp])
@pytest.mark.parametrize("container", [np.ma.array, MaskedColumn, Masked])
def test_masked_rows_are_absent(container, bootfunc):
    both = container([1, 2, -999, 3, 4], mask=[0, 0, 1, 0, 0]), np.array([1, 2, 3, 4])
    assert_array_equal(*(seeded(bootstrap, data, bootfunc=bootfunc)[0] for data in both))


def test_a_masked_cell_drops_its_row_of_a_table():
    table = np.ma.masked_equal([[1, 2], [3, -999], [5, 6]], -999)
    assert set(bootstrap(table).ravel()) == {1, 2, 5, 6}
    records = np.ma.array([(1, 2), (3, -999)], dtype="i4,i4", mask=[(0, 0), (0, 1)])
    assert set(bootstrap(records, bootfunc=lambda rows: rows["f0"].max())) == {1}


def test_ids_stay_exact():
    ids = 2**62 + np.arange(5)
    assert set(bootstrap(ids).ravel().tolist()) == set(ids.tolist())


def test_one_seed_keeps_columns_paired_when_compiled():
    x, y, total = (seeded(bootstrap, v, 2000, None, np.mean)[0] for v in (X, X[::-1], X + X[::-1]))
    assert_allclose(x + y, total)


def test_a_function_may_overwrite_its_argument():
    data = X.copy()
    bootstrap(data, 2, bootfunc=lambda x: np.median(x, overwrite_input=True))
    assert_array_equal(data, X)


@pytest.mark.parametrize("options", [{"bootnum": 0}, {"samples": 0}, {"bootnum": 1e2}])
def test_bad_counts_raise_what_astropy_does(options):
    with pytest.raises((ValueError, TypeError)) as theirs:
        stats.bootstrap(X, **options)
    with pytest.raises(theirs.type):
        bootstrap(X, **options)
