"""Count pairs of points by their separation, in space or on the sky."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.inputs import NanPolicy
from fastastro._core.results import PlottableResult
from fastastro._core.units import with_unit
from fastastro._kernels.pairs.job import (
    ANGLES,
    DISTANCES,
    SEPARATIONS,
    UNMEASURED,
    WEIGHTED_SEPARATIONS,
    WEIGHTS,
)
from fastastro.spatial.counting import PairCounter, weight_of_all_pairs
from fastastro.spatial.samples import (
    Edges,
    Sample,
    pair_weight_unit,
    periods,
    sky_edges,
    sky_sample,
    space_edges,
    space_samples,
)


@dataclass(frozen=True, eq=False, repr=False)
class PairCounts(PlottableResult):
    """Pairs in bins of separation.

    Attributes
    ----------
    edges : ndarray or Quantity
        Bin ``k`` holds the separations from ``edges[k]`` up to, but not including, the next edge.
    counts : ndarray of int64
        The number of pairs in each bin, whatever their weights.
    weighted : ndarray or Quantity
        The sum over those pairs of the product of their two weights; without weights, ``counts``.
    total : float or Quantity
        The same sum over all pairs at any separation, by which ``weighted`` is normalised.
    mean_separation, weighted_mean_separation : ndarray or Quantity
        The mean separation of each bin's pairs, plain and by their weights. NaN in a bin with no
        pair or no weight, and throughout unless ``mean_separation=True`` was given.
    angular : bool
        Whether the separations are angles on the sky.
    """

    edges: Any
    counts: np.ndarray
    weighted: Any
    total: Any
    mean_separation: Any
    weighted_mean_separation: Any
    angular: bool = field(repr=False)

    _drawn_by = "spatial.draw_pair_counts"

    def _columns(self) -> dict[str, Any]:
        low, high = self.edges[:-1], self.edges[1:]
        return {
            "low": low,
            "high": high,
            "counts": self.counts,
            "weighted": self.weighted,
            "mean_separation": self.mean_separation,
            "weighted_mean_separation": self.weighted_mean_separation,
        }


def pair_counts(
    points: Any,
    edges: Any,
    *,
    others: Any = None,
    weights: Any = None,
    other_weights: Any = None,
    signed_weights: bool = False,
    boxsize: Any = None,
    mean_separation: bool = False,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    client: Any = None,
) -> PairCounts:
    """Count pairs of points in bins of separation, exactly.

    Parameters
    ----------
    points : array_like, shape (n, 2) or (n, 3)
        Cartesian positions.
    edges : array_like
        Increasing separations, from zero or above. Bins are ``[low, high)``.
    others : array_like, optional
        A second catalog: each pair of one of ``points`` and one of these counts once. Without it,
        each unordered pair of two different rows of ``points`` counts once.
    weights, other_weights : array_like, optional
        One weight a row, zero or more; 1 by default. A pair weighs the product of its two.
    signed_weights : bool
        Whether weights may be negative, as an overdensity may be. By default that is an error.
    boxsize : float or array_like, optional
        The side of a periodic box, or one for each axis, with ``np.inf`` for an open one.
        Separations are then to the nearest image, and ``edges`` must end by half the shortest side.
    mean_separation : bool
        Whether to average the separations in each bin too, which takes several times as long.
    nan_policy : {"raise", "omit"}
        Whether a row with NaN or infinity is an error or is dropped.
    workers : int, optional
        The number of threads, which does not change the result. By default, all cores.
    client : distributed.Client, optional
        Count on this Dask cluster, with the same result. The trees are still built here.

    Returns
    -------
    PairCounts
        With ``counts`` equal to those of comparing every squared separation with the squared
        edges in float64.

    References
    ----------
    Moore et al. 2001, in Mining the Sky, 71 (arXiv:astro-ph/0012333), for counting with k-d trees.
    """
    positions = inputs.points("points", points, dimensions=(2, 3))
    sides = periods(boxsize, positions)
    bins = space_edges(edges, positions.unit, sides)
    given = (others, weights, other_weights)
    first, second = space_samples(positions, given, sides, signed_weights, nan_policy)
    measure = DISTANCES if mean_separation else UNMEASURED
    counter = PairCounter(bins.distances**2, sides, workers, client, measure)
    return _count(first, second, bins, counter)


def angular_pair_counts(
    ra: Any,
    dec: Any,
    edges: Any,
    *,
    other_ra: Any = None,
    other_dec: Any = None,
    weights: Any = None,
    other_weights: Any = None,
    signed_weights: bool = False,
    mean_separation: bool = False,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    client: Any = None,
) -> PairCounts:
    """Count pairs of sources in bins of great-circle separation.

    Parameters
    ----------
    ra, dec : array_like
        Positions on the sky. Plain numbers are degrees, and ``ra`` may be in any range.
    edges : array_like
        Increasing angles, from zero or above to at most 180°. Bins are ``[low, high)``.
    other_ra, other_dec : array_like, optional
        A second catalog: each pair of one source of each counts once. Without it, each unordered
        pair of two different rows counts once.
    weights, other_weights, signed_weights, mean_separation, nan_policy, workers, client
        As in `pair_counts`.

    Returns
    -------
    PairCounts

    Notes
    -----
    Pairs are binned by the chord between their unit vectors, which keeps its precision at small
    angles where a cosine loses it: below 90°, a separation is good to about 1e-13 degrees.
    """
    bins = sky_edges(edges, ra)
    first, second = sky_sample("", (ra, dec, weights), nan_policy, workers, signed_weights), None
    other_columns = (other_ra, other_dec, other_weights)
    if any(column is not None for column in other_columns):
        second = sky_sample("other_", other_columns, nan_policy, workers, signed_weights)
    measure = ANGLES if mean_separation else UNMEASURED
    counter = PairCounter(bins.distances**2, None, workers, client, measure)
    return _count(first, second, bins, counter)


def count_fields(
    first: Sample, second: Sample | None, bins: Edges, counter: PairCounter
) -> tuple[np.ndarray, Any, Any, Any, Any]:
    """A result's ``counts``, ``weighted``, ``total`` and two mean separations."""
    counts, sums = counter.pairs_of(first, second)
    if counter.plane:
        counts = counts.reshape(len(bins.distances) - 1, -1)
        sums = sums.reshape(-1, *counts.shape)
    means = np.full((2, *counts.shape), np.nan)
    if counter.measure != UNMEASURED:
        divisors = np.array([counts, sums[WEIGHTS]])
        np.divide(sums[[SEPARATIONS, WEIGHTED_SEPARATIONS]], divisors, means, where=divisors != 0)
    unit = pair_weight_unit(first, second)
    weighted, total = sums[WEIGHTS], weight_of_all_pairs(first, second)
    plain_mean, weighted_mean = bins.show(means)
    return counts, with_unit(weighted, unit), with_unit(total, unit), plain_mean, weighted_mean


def _count(first: Sample, second: Sample | None, bins: Edges, counter: PairCounter) -> PairCounts:
    return PairCounts(bins.shown, *count_fields(first, second, bins, counter), bins.angular)
