"""Drive the sum over pairs: small patterns side by side, and each large one through its tree."""

from typing import NamedTuple

import numpy as np

from fastastro._core.budget import sum_in_rounds
from fastastro._core.parallel import run_chunks, spans_by_cost
from fastastro._core.tree import LEAF_SIZE, Tree, build_tree, in_tree_order
from fastastro._kernels.ripley.job import (
    CIRCLE_IN_RECTANGLE,
    LONGEST_SCAN,
    SHIFTED_POLYGON,
    Bins,
    Correction,
    Job,
    Points,
)
from fastastro._kernels.ripley.pairs import BUDGET, sum_in_rectangle, sum_pairs
from fastastro._kernels.ripley.tally import UNEVENNESS

_CELLS_A_RADIUS, _FEWEST_CELLS = 8, 2048
_PAIRS_A_CHUNK = 2**20
_STAGE = "Counting pairs"


class Weighted(NamedTuple):
    """Patterns cut at ``offsets``: each point's pattern, and the factor on its pairs if any."""

    points: np.ndarray
    offsets: np.ndarray
    owners: np.ndarray
    factors: np.ndarray | None


def make_bins(radii: np.ndarray, half_width: float) -> Bins:
    """The table that finds a distance among ascending ``radii``."""
    reach = radii**2
    for _ in range(2):  # at most three neighbouring floats have the same root
        above = np.nextafter(reach, np.inf)
        reach = np.where(np.sqrt(above) <= radii, above, reach)
    reach[np.sqrt(reach) > radii] = 0.0  # a square that underflowed
    reach[radii < 0] = -1.0  # just short of zero, which holds no pair
    n_cells = max(_CELLS_A_RADIUS * len(radii), _FEWEST_CELLS)
    scale = n_cells / radii[-1] if reach[-1] > 0 else 0.0
    first = np.searchsorted((radii * scale).astype(np.int64), np.arange(n_cells + 1))
    return Bins(radii, reach, first, float(scale), _even_step(radii), float(half_width))


def _even_step(radii: np.ndarray) -> float:
    """The spacing of the radii, if it is even and rounding is small beside it, or else zero."""
    step = float(radii[-1] - radii[0]) / max(len(radii) - 1, 1)
    error = np.abs(radii[0] + step * np.arange(len(radii)) - radii).max()
    return step if radii[-1] > 1e-150 and error + 1e-15 * radii[-1] < UNEVENNESS * step else 0.0


def pair_sums(
    centers: Weighted,
    neighbors: Weighted | None,
    n_usable: np.ndarray,
    correction: Correction,
    bins: Bins,
    workers: int | None,
) -> np.ndarray:
    """For each pattern, the weight of the ordered pairs within each radius, or smoothed there.

    A point is a centre for its first ``n_usable`` radii. ``neighbors`` go with a single pattern.
    """
    sizes = np.diff(centers.offsets)
    sums = np.zeros((len(sizes), len(bins.radii)))
    side_by_side = neighbors is None and _parts_a_center(correction, bins, LONGEST_SCAN) == 1
    small = (sizes <= LONGEST_SCAN) & side_by_side
    if small.any():
        usable = n_usable * small[centers.owners]
        _sum_side_by_side(centers, usable, correction, bins, sums, workers)
    others = None if neighbors is None else _in_tree(neighbors, slice(None), workers)
    for index in np.flatnonzero(~small):
        rows = slice(*centers.offsets[index : index + 2])
        points = _in_tree(centers, rows, workers)
        sums[index] = _sum_by_tree(points, others, n_usable[rows], correction, bins, workers)
    with np.errstate(invalid="ignore"):
        return sums if bins.half_width else np.cumsum(sums, axis=1, out=sums)


def _sum_side_by_side(
    patterns: Weighted,
    n_usable: np.ndarray,
    correction: Correction,
    bins: Bins,
    sums: np.ndarray,
    workers: int | None,
) -> None:
    points, offsets = _with_factors(_one_leaf(patterns.points), patterns.factors), patterns.offsets
    job = Job(points, points, True, n_usable, offsets, patterns.owners, correction, bins)

    def sum_span(span: tuple[int, int]) -> None:
        first, last = offsets[list(span)].tolist()
        while first < last:
            first = _sum_some(job, sums, first, last)

    sizes = np.minimum(np.diff(offsets), LONGEST_SCAN)
    costs = sizes * (sizes + LEAF_SIZE) * (1 + len(correction.outline.x))
    run_chunks(sum_span, spans_by_cost(costs, _PAIRS_A_CHUNK), workers, _STAGE)


def _sum_by_tree(
    centers: Points,
    others: Points | None,
    n_usable: np.ndarray,
    correction: Correction,
    bins: Bins,
    workers: int | None,
) -> np.ndarray:
    neighbors, order = others or centers, centers.tree.order
    n_neighbors = len(neighbors.tree.order)
    n_parts = _parts_a_center(correction, bins, n_neighbors)
    runs = np.arange(n_parts + 1) * n_neighbors // n_parts
    job = Job(centers, neighbors, not others, n_usable[order], runs, order[:0], correction, bins)

    def sum_from(first: int, last: int) -> tuple[int, np.ndarray]:
        sums = np.zeros((1, len(bins.radii)))
        return _sum_some(job, sums, first, last), sums[0]

    n_items = len(order) * n_parts
    return sum_in_rounds(sum_from, n_items, max(512, n_items // 256), workers, _STAGE)


def _sum_some(job: Job, sums: np.ndarray, first: int, last: int) -> int:
    if job.correction.kind == CIRCLE_IN_RECTANGLE:
        return int(sum_in_rectangle(job, sums, first, last))
    return int(sum_pairs(job, np.empty((len(job.correction.outline.x), 4)), sums, first, last))


def _parts_a_center(correction: Correction, bins: Bins, n_neighbors: int) -> int:
    """A pair can be so dear that one centre's alone could hold up Ctrl-C."""
    steps_a_pair = len(bins.radii) if bins.half_width else 0.0
    if correction.kind == SHIFTED_POLYGON:
        edges_above_a_point = correction.segments.width.sum() / np.ptp(correction.limits[0])
        steps_a_pair += len(correction.segments.x) * edges_above_a_point
    return 1 + int(n_neighbors * steps_a_pair / BUDGET)


def _in_tree(patterns: Weighted, rows: slice, workers: int | None) -> Points:
    factors = None if patterns.factors is None else patterns.factors[rows]
    return _with_factors(build_tree(patterns.points[rows], workers), factors)


def _with_factors(tree: Tree, factors: np.ndarray | None) -> Points:
    return Points(tree, np.empty(0) if factors is None else in_tree_order(tree, factors))


def _one_leaf(points: np.ndarray) -> Tree:
    """The points as they come, as a tree whose root is an unbounded leaf."""
    n, dimensions = points.shape
    coordinates = np.full((dimensions, n + -n % LEAF_SIZE), np.inf)
    coordinates[:, :n] = points.T
    zero, high = np.zeros(1, np.int64), np.full((1, dimensions), np.inf)
    return Tree(coordinates, np.arange(n), zero, zero + n, zero, zero, -high, high, zero)
