"""Every drop-in takes every kind of mask alike: the row is absent."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from astropy.table import MaskedColumn
from astropy.utils import NumpyRNGContext
from astropy.utils.masked import Masked
from numpy.testing import assert_allclose

from fastastro.compat import astropy, scipy, sklearn
from fastastro.compat.corrfunc.theory import DD
from fastastro.compat.lifelines import KaplanMeierFitter

TABLE = np.random.default_rng(0).uniform(1, 9, (40, 3))
MASK = np.arange(40) % 7 == 0
VALUES = np.where(MASK, 999, TABLE[:, 2])
COLUMNS = {
    "numpy": np.ma.array(VALUES, mask=MASK),
    "table": MaskedColumn(VALUES, mask=MASK),
    "astropy": Masked(VALUES, MASK),
    "pandas": pd.Series(VALUES, dtype="Float64").mask(MASK),
    "polars": pl.Series(VALUES).replace(999, None),
    "arrow": pa.array(VALUES, mask=MASK),
}


def neighbors(r, p):
    return lambda points, w: (tree := scipy.KDTree(points)).count_neighbors(tree, r, p, w)


# Each takes plain points, and a column that goes with them.
CALLS = {
    "bootstrap": lambda _, x: scipy.bootstrap((x,), np.mean, n_resamples=99).standard_error,
    "astropy bootstrap": lambda _, x: astropy.bootstrap(x, 5, bootfunc=np.mean),
    "ecdf": lambda _, x: scipy.ecdf(x).cdf.quantiles,
    "kde": lambda _, x: scipy.gaussian_kde(x)([2, 5]),
    "kde weights": lambda points, w: scipy.gaussian_kde(points.T, weights=w)([2, 5]),
    "KernelDensity": lambda points, w: sklearn.KernelDensity().fit(points, None, w).score([[2, 5]]),
    "DBSCAN": lambda points, w: (
        sklearn.DBSCAN(1.5, min_samples=20).fit(points, None, w).components_
    ),
    "lombscargle": lambda points, y: scipy.lombscargle(points[:, 0], y, [1, 2]),
    "LombScargle": lambda points, y: astropy.LombScargle(points[:, 0], y).power([1, 2]),
    "blocks": lambda points, y: astropy.bayesian_blocks(points[:, 0], y, 1, "measures"),
    "near neighbors": neighbors(2, 2),
    "all neighbors": neighbors(99, 2),
    "other neighbors": neighbors(2, 1),
    "DD": lambda points, z: DD(1, 1, [1, 3], *points.T, z, periodic=False)["npairs"],
    "lifelines": lambda points, x: KaplanMeierFitter().fit(x, points[:, 0] > 3).event_table,
}


@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_masked_row_is_absent(call, column):
    with NumpyRNGContext(1):
        expected = call(TABLE[~MASK, :2], VALUES[~MASK])
    with NumpyRNGContext(1):
        assert_allclose(call(TABLE[:, :2], column), expected)


def test_a_field_that_is_called_mask_hides_nothing():
    records = np.rec.fromarrays([VALUES, MASK], names="flux,mask")
    assert (astropy.bootstrap(records, bootfunc=len) == len(records)).all()
