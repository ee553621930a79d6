"""Count pairs of points by their separation and its direction to the line of sight."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.inputs import NanPolicy
from fastastro._core.results import PlottableResult
from fastastro._kernels.pairs.job import DISTANCES, UNMEASURED
from fastastro.spatial.counting import PairCounter
from fastastro.spatial.pairs import count_fields
from fastastro.spatial.plane import cell_columns, read_plane
from fastastro.spatial.samples import periods, space_samples


@dataclass(frozen=True, eq=False, repr=False)
class RedshiftSpacePairCounts(PlottableResult):
    """Pairs in bins of s and μ, or of rp and π.

    Attributes
    ----------
    edges : ndarray or Quantity
        The edges of s or rp, one bin to a row of the arrays below.
    mu_edges, pi_edges : ndarray, Quantity or None
        The edges that were given for the other direction, one bin to a column.
    counts, weighted, total
        As in `PairCounts`.
    mean_separation, weighted_mean_separation : ndarray or Quantity
        The mean s or rp of each bin's pairs, as in `PairCounts`.
    line_of_sight : str
        What μ or π was measured along.
    """

    edges: Any
    mu_edges: np.ndarray | None
    pi_edges: Any
    counts: np.ndarray
    weighted: Any
    total: Any
    mean_separation: Any
    weighted_mean_separation: Any
    line_of_sight: str

    _drawn_by = "spatial.draw_redshift_space_pairs"

    def _columns(self) -> dict[str, Any]:
        names = ("counts", "weighted", "mean_separation", "weighted_mean_separation")
        return cell_columns(self, names)


def redshift_space_pair_counts(
    points: Any,
    edges: Any,
    *,
    line_of_sight: str,
    mu_edges: Any = None,
    pi_edges: Any = None,
    others: Any = None,
    weights: Any = None,
    other_weights: Any = None,
    signed_weights: bool = False,
    boxsize: Any = None,
    mean_separation: bool = False,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    client: Any = None,
) -> RedshiftSpacePairCounts:
    """Count pairs in bins of s and μ, or of rp and π, exactly.

    A pair's separation s has the part π along the line of sight and rp across it, and μ is π / s.
    None of them has a sign.

    Parameters
    ----------
    points : array_like, shape (n, 3)
        Cartesian positions. `fastastro.spatial.comoving_positions` makes them from redshifts.
    edges : array_like
        Increasing values of s with ``mu_edges``, or of rp with ``pi_edges``.
    line_of_sight : {"x", "y", "z", "midpoint", "bisector"}
        An axis; or, for an observer at the origin, the direction to the middle of each pair, or
        the one that halves the angle between its two points.
    mu_edges, pi_edges : array_like
        Increasing values of μ from 0 to 1, or of π; give one of the two. Bins are ``[low, high)``,
        except that a last edge of 1 includes μ = 1. Coincident points have μ = 0.
    others, weights, other_weights, signed_weights, boxsize, nan_policy, workers, client
        As in `pair_counts`.
    mean_separation : bool
        Whether to average s or rp in each bin too.

    Returns
    -------
    RedshiftSpacePairCounts

    References
    ----------
    Davis & Peebles 1983, ApJ 267, 465. Fisher et al. 1994, MNRAS 266, 50, for the midpoint.
    """
    positions = inputs.points("points", points, dimensions=(3,))
    sides = periods(boxsize, positions)
    bins, plane = read_plane((edges, mu_edges, pi_edges), line_of_sight, positions.unit, sides)
    given = (others, weights, other_weights)
    first, second = space_samples(positions, given, sides, signed_weights, nan_policy)
    measure = DISTANCES if mean_separation else UNMEASURED
    counter = PairCounter(bins.distances**2, sides, workers, client, measure, plane)
    found = count_fields(first, second, bins, counter)
    return RedshiftSpacePairCounts(bins.shown, *plane.shown, *found, line_of_sight)
