"""Sums over the pairs in each bin of separation, for variograms and correlograms."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._core.budget import sum_in_rounds
from fastastro._core.errors import InputError
from fastastro._core.tree import LEAF_SIZE, build_tree, in_tree_order
from fastastro._core.units import with_unit
from fastastro._kernels.fields import lags
from fastastro._kernels.pairs.bins import index_edges
from fastastro._kernels.pairs.job import ANGLES, DISTANCES, Job
from fastastro._kernels.simd import aligned_zeros
from fastastro.spatial.fields.positions import Positions
from fastastro.spatial.samples import Edges, sky_edges, space_edges

_MOST_BINS, _DEFAULT_BINS = 1000, 15
_LEAVES_A_CHUNK, _STEPS_A_CHUNK = 32, 100_000


class Lags(NamedTuple):
    """By bin: the number of pairs, their mean separation and the rows of `lags.sum_lags`."""

    edges: Any
    counts: np.ndarray
    separation: Any
    sums: np.ndarray

    def mean(self, term: int) -> np.ndarray:
        """The mean of a term over each bin's pairs; NaN if there are none."""
        return self.sums[term] / np.where(self.counts, self.sums[lags.COUNTS], np.nan)


def sum_by_lag(
    positions: Positions,
    values: np.ndarray,
    edges: Any,
    workers: int | None,
    *,
    both_ends: bool = False,
    robust: bool = False,
) -> Lags:
    """Walk the pairs, once each or from both ends."""
    bins, tree = _read_edges(edges, positions), build_tree(positions.points, workers)
    n_bins, ordered = len(bins.distances) - 1, in_tree_order(tree, values)
    open_space = np.full(positions.points.shape[1], np.inf)
    index = index_edges(bins.distances**2, len(values))
    measure = ANGLES if positions.angular else DISTANCES
    job = Job(tree, tree, not both_ends, open_space, index, measure)

    def walk(first: int, last: int) -> tuple[int, np.ndarray]:
        by_point = aligned_zeros((n_bins, lags.N_TERMS, LEAF_SIZE))
        sums, leaves = np.zeros((lags.N_TERMS + 1, n_bins)), tree.leaves[first:last]
        done = lags.sum_lags(job, ordered, robust, leaves, _STEPS_A_CHUNK, by_point, sums)
        return first + done, sums

    sums = sum_in_rounds(walk, len(tree.leaves), _LEAVES_A_CHUNK, workers, "Comparing pairs")
    found = Lags(bins.shown, sums[lags.COUNTS].astype(np.int64) // (1 + both_ends), None, sums)
    return found._replace(separation=bins.show(found.mean(lags.SEPARATIONS)))


def _read_edges(edges: Any, positions: Positions) -> Edges:
    if edges is None:
        points = positions.points - positions.points[0]
        radius = np.linalg.norm(points - points.mean(axis=0), axis=1).max()
        if not radius:
            raise InputError("points are all at one position; give some that are apart")
        edges = np.linspace(0, 1 / 3, _DEFAULT_BINS + 1) * positions.show(2 * radius)
    if positions.angular:
        bins = sky_edges(edges, with_unit(0.0, positions.unit))
    else:
        bins = space_edges(edges, positions.unit, None)
    if len(bins.distances) > _MOST_BINS + 1:
        raise InputError(f"edges make {len(bins.distances) - 1:,} bins; use at most {_MOST_BINS:,}")
    return bins
