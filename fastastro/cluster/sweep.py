"""Help with the choice of DBSCAN's eps: the k-distances, and the clusters at many values."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.inputs import Rows
from fastastro._core.neighbors import in_row_order, kth_squares, least_by_node, walk_leaves
from fastastro._core.options import whole_number
from fastastro._core.parallel import run_chunks, spans
from fastastro._core.results import PlottableResult
from fastastro._kernels.groups.sweep import Cores, Lives, join_by_level, number_cores, spread_labels
from fastastro._kernels.union_find import ROOT
from fastastro.cluster.density_based import MOST_SAMPLES, DBSCANResult
from fastastro.cluster.forest import EDGES_A_CHUNK, spanning_forest
from fastastro.cluster.positions import Positions
from fastastro.cluster.walks import NOISE

MOST_RADII = 1000
_LABELS_A_CHUNK = 2**22


@dataclass(frozen=True, eq=False, repr=False)
class KDistances(PlottableResult):
    """The least eps at which each point is a core point. ``plot`` draws them in order.

    Attributes
    ----------
    distances : ndarray or Quantity
        One for each input row; NaN for a dropped row.
    min_samples : int
        The number of points within that distance, the point itself included.
    """

    distances: Any
    min_samples: int
    _on_sky: bool

    _drawn_by = "neighbors.draw_k_distances"

    def _columns(self) -> dict[str, Any]:
        return {"distance": self.distances}


@dataclass(frozen=True, eq=False, repr=False)
class DBSCANSweep(PlottableResult):
    """DBSCAN at each of several eps. ``sweep[i]`` is the `DBSCANResult` for ``eps[i]``.

    Attributes
    ----------
    eps : ndarray or Quantity
        The radii.
    n_clusters, n_noise, largest : ndarray of int64
        At each, the number of clusters and of noise points, and the size of the largest cluster.
    labels : ndarray of int32, shape (n, len(eps))
        Each input row's cluster at each eps; -1 for noise and for a dropped row.
    """

    eps: Any
    n_clusters: np.ndarray
    labels: np.ndarray = field(repr=False)
    _first_core: np.ndarray  # by input row, the index of the eps from which it is a core point
    _rows: Rows
    _axes: dict[str, Any]

    _drawn_by = "neighbors.draw_sweep"

    def __len__(self) -> int:
        return len(self.n_clusters)

    def __getitem__(self, index: int) -> DBSCANResult:
        level = range(len(self))[index]
        labels, core = self.labels[:, level].astype(np.int64), self._first_core <= level
        return DBSCANResult(labels, core, int(self.n_clusters[level]), self._rows, self._axes)

    @cached_property
    def n_noise(self) -> np.ndarray:
        return len(self._rows) - np.count_nonzero(self.labels != NOISE, axis=0)

    @cached_property
    def largest(self) -> np.ndarray:
        return np.array([np.bincount(labels + 1)[1:].max(initial=0) for labels in self.labels.T])

    def _columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("eps", "n_clusters", "n_noise", "largest")}


def k_distances_of(positions: Positions, min_samples: int, workers: int | None) -> KDistances:
    """Each point's distance to the last of the ``min_samples`` nearest, itself included."""
    min_samples = whole_number("min_samples", min_samples, most=len(positions.rows))
    squares = kth_squares(positions.space, min_samples, positions.tree, np.inf, workers)
    distances = np.sqrt(squares)
    # DBSCAN squares its eps again, and that must not round to less.
    np.nextafter(distances, np.inf, out=distances, where=distances * distances < squares)
    distances = positions.separations(in_row_order(positions.tree, distances))
    return KDistances(
        positions.with_unit(positions.rows.restore(distances, np.nan)),
        min_samples,
        positions.on_sky,
    )


def sweep_of(positions: Positions, eps: Any, min_samples: int, workers: int | None) -> DBSCANSweep:
    """One search finds where points become cores, and one spanning forest where clusters merge."""
    radii = _ascending(positions.lengths("eps", eps))
    min_samples = whole_number("min_samples", min_samples, most=MOST_SAMPLES)
    space, rows = positions.space, positions.rows
    cores = _cores(positions, positions.reach(radii) ** 2, min_samples, workers)
    lives = _lives(positions, cores, workers)
    labels = np.empty((len(rows), len(radii)), np.int32)
    unsigned, counts = labels.view(np.uint32), np.zeros(len(radii), np.int64)
    chunks = spans(len(rows), _LABELS_A_CHUNK // len(radii))
    run_chunks(lambda span: number_cores(lives, counts, unsigned, *span), chunks, workers=1)
    spread = partial(spread_labels, space, cores, unsigned)
    walk_leaves(spread, space.tree, workers, "Labelling border points")
    return DBSCANSweep(
        positions.with_unit(radii),
        counts,
        rows.restore(labels, NOISE),
        rows.restore(lives.core, len(radii)),
        rows,
        positions.axes,
    )


def _ascending(radii: np.ndarray) -> np.ndarray:
    if radii.ndim != 1 or not 1 <= len(radii) <= MOST_RADII:
        raise InputError(
            f"eps must be a list of 1 to {MOST_RADII:,} lengths; got shape {radii.shape}"
        )
    if (np.diff(radii) <= 0).any():
        raise InputError("eps must increase from each value to the next; sort it with np.unique")
    return radii


def _cores(
    positions: Positions, limits: np.ndarray, min_samples: int, workers: int | None
) -> Cores:
    tree = positions.tree
    exact = kth_squares(positions.space, min_samples, tree, limits[-1], workers)
    levels = np.searchsorted(limits, exact).astype(np.int16)
    # Rounded up to a radius, a point's search for an edge ends at the first that is short enough.
    squares = np.append(limits, np.inf)[levels]
    levels[len(tree.order) :] = 0  # so that the padding is never a border point
    return Cores(limits, levels, squares, least_by_node(tree, squares))


def _lives(positions: Positions, cores: Cores, workers: int | None) -> Lives:
    ends, weights = spanning_forest(positions.space, cores.squares, cores.limits[-1], workers)
    levels = np.searchsorted(cores.limits, weights).astype(np.int16)
    order = np.argsort(levels, kind="stable")
    n = len(positions.rows)
    never = np.full(n, len(cores.limits), np.int16)
    lives = Lives(in_row_order(positions.tree, cores.levels), never, np.zeros(n, np.int64))
    parent = np.full(n, ROOT)
    chunks = [order[slice(*span)] for span in spans(len(order), EDGES_A_CHUNK)]
    run_chunks(
        lambda some: join_by_level(ends.take(some, axis=0), levels[some], parent, lives),
        chunks,
        workers=1,
    )
    return lives
