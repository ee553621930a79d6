"""Mean products of two series, in bins of lag."""

from functools import partial
from typing import NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro._kernels.variability.lags import accumulate, product_sums
from fastastro.timeseries.variability.pairs import per_pair, sum_pairs
from fastastro.timeseries.variability.series import Series

_ROUNDING = 1e-10  # of a variance beside that of the whole series, or a lag beside its bin


class Products(NamedTuple):
    """Each bin's number of pairs, and means over them: ``a`` is one series and ``b`` the other."""

    counts: np.ndarray
    lag: np.ndarray
    b: np.ndarray
    bb: np.ndarray
    a: np.ndarray
    aa: np.ndarray
    ab: np.ndarray
    aabb: np.ndarray


def pearson(
    a: np.ndarray, aa: np.ndarray, b: np.ndarray, bb: np.ndarray, ab: np.ndarray
) -> np.ndarray:
    """The correlation coefficient, from the means of standardised series; NaN if one is flat."""
    variance, other_variance = aa - a * a, bb - b * b
    varies = np.minimum(variance, other_variance) > _ROUNDING
    spread = np.sqrt(np.where(varies, variance * other_variance, np.nan))
    return np.clip((ab - a * b) / spread, -1, 1)


def standardised(series: Series, start: float, name: str) -> Series:
    """The series with times from ``start``, a mean of 0 and a variance of 1."""
    extent = np.ptp(series.y)
    if not extent:
        raise InputError(f"{name} is constant, so it correlates with nothing; check the column")
    y = (series.y - series.y[0]) / extent
    spread = y.std()
    dy = None if series.dy is None else series.dy / extent / spread
    return series._replace(t=series.t - start, y=(y - y.mean()) / spread, dy=dy)


def mean_products(
    series: Series, other: Series, edges: np.ndarray, workers: int | None
) -> Products:
    """Over all pairs, at the lag ``other.t - series.t``, but never a point with itself."""
    running = np.empty((len(other.t) + 1, 4))
    accumulate(other.t, other.y, running)
    add_rows = partial(product_sums, series.t, series.y, other.t, running)
    sums = sum_pairs(add_rows, len(series.t), edges, 8, workers)
    if other is series and edges[0] <= 0 < edges[-1]:
        n, _, total, squares = running[-1]
        own = [n, 0, total, squares, total, squares, squares, np.sum(series.y**4)]
        sums[:, np.searchsorted(edges, 0, side="right") - 1] -= own
    sums[1, np.abs(sums[1]) < _ROUNDING * sums[0] * np.diff(edges)] = 0  # pairs at one time
    return Products(sums[0], *per_pair(sums[1:], sums[0]))
