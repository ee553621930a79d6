"""Do two samples of points in a plane come from one distribution?"""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.options import whole_number
from fastastro._core.parallel import run_chunks, spans
from fastastro._core.results import PlottableResult
from fastastro._core.seeds import draw_seeds
from fastastro._core.units import with_unit
from fastastro._kernels.distributions.quadrants import Plane, deal, quadrant_distances
from fastastro._kernels.simd.padded import WIDTH

_MOST_DRAWN = 3000
_ROWS_A_CHUNK = 1 << 16


@dataclass(frozen=True, eq=False, repr=False)
class KSTest2DResult(PlottableResult):
    """The result of `ks_test_2d`.

    Attributes
    ----------
    statistic : float
        The greatest difference between the samples' shares in a quadrant about a point of one
        sample, averaged over the two samples.
    pvalue, log_pvalue : float
        Never below ``1 / (n_resamples + 1)``.
    n, n_others, n_resamples : int
    null_distribution : ndarray
    """

    statistic: float
    pvalue: float
    log_pvalue: float
    n: int
    n_others: int
    n_resamples: int
    null_distribution: np.ndarray = field(repr=False)
    _drawn: tuple[Any, ...]

    _drawn_by = "goodness.draw_plane"

    def _columns(self) -> dict[str, Any]:
        return self._named("statistic", "pvalue", "log_pvalue", "n", "n_others", "n_resamples")


def ks_test_2d(
    points: Any,
    others: Any,
    *,
    n_resamples: int = 9999,
    rng: Any = None,
    nan_policy: inputs.NanPolicy = "raise",
    workers: int | None = None,
) -> KSTest2DResult:
    """Compare two samples in two dimensions, by Fasano and Franceschini's statistic.

    The p-value comes from shuffling the labels, so it holds for correlated and for tied
    coordinates. Only the order along each axis matters.

    Parameters
    ----------
    points, others : array_like, shape (n, 2)
    n_resamples : int
    rng : int or numpy.random.Generator, optional
    nan_policy : {"raise", "omit"}
    workers : int, optional
        The number of threads; by default, one a core.

    Returns
    -------
    KSTest2DResult

    References
    ----------
    Peacock 1983, MNRAS 202, 615. Fasano & Franceschini 1987, MNRAS 225, 155.
    """
    n_resamples = whole_number("n_resamples", n_resamples, most=10**7)
    key = draw_seeds(rng, 1)[0]
    column = inputs.points("points", points, dimensions=(2,))
    other_column = inputs.points("others", others, dimensions=(2,)).to(column.unit)
    first, second = (_usable(each, nan_policy) for each in (column, other_column))
    n, m = len(first), len(second)
    plane, order = _layout(np.vstack([first, second]))

    def measure(batches: range, weights: np.ndarray) -> np.ndarray:
        """Batch -1 is the labelling that ``weights`` holds."""
        tree, out = np.empty((plane.ranks.max() + 1) * WIDTH), np.empty((len(batches), WIDTH))
        for batch, found in zip(batches, out):
            if batch >= 0:
                deal(key, batch, n, weights)
            quadrant_distances(plane, weights, tree, found)
        return out.ravel() / (2 * n * m)

    observed = measure(range(-1, 0), np.repeat(np.where(order < n, float(m), -n), WIDTH))[0]
    parts = run_chunks(
        lambda span: measure(range(*span), np.empty((n + m) * WIDTH)),
        spans(math.ceil(n_resamples / WIDTH), _ROWS_A_CHUNK // (n + m) + 1),
        workers,
        "Shuffling",
    )
    null = np.concatenate(parts)[:n_resamples]
    pvalue = (int(np.count_nonzero(null >= observed)) + 1) / (n_resamples + 1)
    drawn = tuple(
        with_unit(each[:: len(each) // _MOST_DRAWN + 1].copy(), column.unit)
        for each in (first, second)
    )
    return KSTest2DResult(float(observed), pvalue, math.log(pvalue), n, m, n_resamples, null, drawn)


def _usable(column: inputs.Column, nan_policy: inputs.NanPolicy) -> np.ndarray:
    rows = inputs.usable_rows(column, nan_policy=nan_policy)
    if len(rows) < 2:
        raise InputError(f"{column.name} has {len(rows)} usable rows; give at least 2")
    return rows.take(column)


def _layout(pooled: np.ndarray) -> tuple[Plane, np.ndarray]:
    """The plane, and the row that each of its places holds."""
    if (pooled == pooled[0]).all(axis=0).any():
        raise InputError(
            "points and others are constant along an axis; compare the other with "
            "scipy.stats.ks_2samp"
        )
    order = np.lexsort(pooled.T[::-1])
    x, y = pooled[order].T
    blocks = np.flatnonzero(np.concatenate([[True], x[1:] > x[:-1], [True]]))
    return Plane(blocks, np.unique(y, return_inverse=True)[1]), order
