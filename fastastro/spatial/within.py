"""Count the pairs of points that lie within each of some radii."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.results import PlottableResult
from fastastro._core.units import Unit, difference_unit, with_unit
from fastastro._kernels.pairs.direct import arrange, is_in_space, square_radii
from fastastro._kernels.pairs.job import WEIGHTS
from fastastro.spatial.counting import PairCounter, weight_of_all_pairs
from fastastro.spatial.samples import (
    MOST_BINS,
    NOTHING,
    Sample,
    lengths,
    pair_weight_unit,
    periods,
    space_samples,
)

_FLOAT = np.dtype(float)
_HALF_LINE = np.array([np.inf])  # the box that unsigned weights lie in


@dataclass(frozen=True, eq=False, repr=False)
class PairsWithin(PlottableResult):
    """Pairs within each radius.

    Attributes
    ----------
    radii : ndarray or Quantity
        The radii, in the order given.
    counts : ndarray of int64
        The number of pairs no further apart than each radius, whatever their weights.
    weighted : ndarray or Quantity
        The sum over those pairs of the product of their two weights; without weights, ``counts``.
    total : float or Quantity
        The same sum over all pairs: ``weighted / total`` is the correlation integral.
    cumulative : bool
        If false, each pair is counted only at the smallest radius that holds it.
    """

    radii: Any
    counts: np.ndarray
    weighted: Any
    total: Any
    cumulative: bool = field(repr=False)

    _drawn_by = "spatial.draw_pairs_within"

    def _columns(self) -> dict[str, Any]:
        return {"radius": self.radii, "counts": self.counts, "weighted": self.weighted}


def pairs_within(
    points: Any,
    radii: Any,
    *,
    others: Any = None,
    weights: Any = None,
    other_weights: Any = None,
    signed_weights: bool = False,
    boxsize: Any = None,
    cumulative: bool = True,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    client: Any = None,
) -> PairsWithin:
    """Count the pairs at a separation ``d <= r`` for each radius, in any number of dimensions.

    Parameters
    ----------
    points : array_like, shape (n, d)
        Cartesian positions.
    radii : float or array_like
        Up to 10,000 radii in any order. A negative one holds no pair, and an infinite one all.
    others, weights, other_weights, signed_weights, nan_policy, workers, client
        As in `pair_counts`.
    boxsize : float or array_like, optional
        As in `pair_counts`, but the radii may pass half a side: a pair still counts once, by its
        nearest image.
    cumulative : bool
        If false, count each pair only at the smallest radius that holds it.

    Returns
    -------
    PairsWithin

    References
    ----------
    Grassberger & Procaccia 1983, Physica D, 9, 189, for the correlation integral.
    """
    given = (others, weights, other_weights)
    samples = _as_they_are(points, *given, boxsize, signed_weights, nan_policy)
    if samples:
        unit, sides = None, boxsize
    else:
        positions = inputs.points("points", points)
        unit, sides = difference_unit(positions.unit), periods(boxsize, positions)
        samples = space_samples(positions, given, sides, signed_weights, nan_policy)
    radii = _radii(radii, unit)
    order, squared_edges = radii.argsort(kind="stable"), np.empty(len(radii) + 1)
    square_radii(radii, order, squared_edges)
    counts, sums = PairCounter(squared_edges, sides, workers, client).pairs_of(*samples)
    weighted, total = sums[WEIGHTS], weight_of_all_pairs(*samples)
    arrange(counts, weighted, order, bool(cumulative))
    if (weight_unit := pair_weight_unit(*samples)) is not None:
        weighted, total = with_unit(weighted, weight_unit), with_unit(total, weight_unit)
    return PairsWithin(with_unit(radii, unit), counts, weighted, total, bool(cumulative))


def _as_they_are(
    points: Any,
    others: Any,
    weights: Any,
    other_weights: Any,
    boxsize: Any,
    signed_weights: bool,
    nan_policy: str,
) -> tuple[Sample, Sample | None] | None:
    """The samples, if they are plain arrays that need no conversion and raise no error.

    The general way of reading input takes several times as long as counting a few pairs.
    """
    if nan_policy != "raise" or not _is_plain(points, 2) or not points.size:
        return None
    n_axes = points.shape[1]
    if boxsize is not None and not (_is_plain(boxsize, 1) and len(boxsize) == n_axes):
        return None
    sides = NOTHING if boxsize is None else boxsize
    first = _plain_sample("points", points, weights, sides, signed_weights)
    if others is None:
        return (first, None) if first and other_weights is None else None
    if not (first and _is_plain(others, 2) and others.shape[1] == n_axes):
        return None
    second = _plain_sample("others", others, other_weights, sides, signed_weights)
    return (first, second) if second else None


def _plain_sample(
    name: str, points: np.ndarray, weights: Any, sides: np.ndarray, signed_weights: bool
) -> Sample | None:
    if weights is not None and not (
        _is_plain(weights, 1)
        and len(weights) == len(points)
        and is_in_space(weights.reshape(-1, 1), NOTHING if signed_weights else _HALF_LINE)
    ):
        return None
    return Sample(name, points, weights, None) if is_in_space(points, sides) else None


def _is_plain(values: Any, ndim: int) -> bool:
    return (
        type(values) is np.ndarray
        and values.dtype == _FLOAT
        and values.ndim == ndim
        and values.flags.carray
    )


def _radii(radii: Any, unit: Unit | None) -> np.ndarray:
    values = lengths("radii", radii, unit)
    if values.ndim > 1 or not 1 <= values.size <= MOST_BINS:
        raise InputError(
            f"radii must be a list of 1 to {MOST_BINS:,} lengths; got shape {values.shape}"
        )
    return values if values.ndim else values.reshape(1)
