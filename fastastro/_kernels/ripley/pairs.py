"""Sum the edge weights of close pairs by radius, a small batch of neighbours at a time."""

from typing import Any

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.ripley.boundary import WIDE, list_near_edges
from fastastro._kernels.ripley.box import rectangle_weights
from fastastro._kernels.ripley.job import (
    CIRCLE_IN_POLYGON,
    FULL,
    LONGEST_SCAN,
    ROOM,
    UNWEIGHTED,
    Batch,
    Job,
    Points,
)
from fastastro._kernels.ripley.tally import tally
from fastastro._kernels.ripley.weights import weigh
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.compress import compress
from fastastro._kernels.tree import MAX_DEPTH

BUDGET = 15_000_000  # pairs, nodes and vectors of edges: about 50 ms


@kernel
def sum_pairs(job: Job, near: np.ndarray, sums: np.ndarray, first: int, last: int) -> int:
    """Add items' pairs to ``sums``, as far as the budget goes; give the first item not done.

    An item is a centre with one run of neighbours. ``sums`` has a row a group, in which `tally`
    counts the ordered pairs. ``near`` is scratch, a row an edge.
    """
    return _sum_items(job, near, sums, first, last)


@kernel
def sum_in_rectangle(job: Job, sums: np.ndarray, first: int, last: int) -> int:
    """`sum_pairs` for the usual weight, which so need not wait for the others to compile."""
    return _sum_items(job, None, sums, first, last)


@helper(inline=True)
def _sum_items(job: Job, near: np.ndarray | None, sums: np.ndarray, first: int, last: int) -> int:
    stack = simd.stack_array(MAX_DEPTH, np.int64)
    batch = Batch(
        simd.stack_array(ROOM, np.float64),
        simd.stack_array(ROOM, np.float64),
        simd.stack_array(ROOM, np.float64),
        simd.stack_array(ROOM, np.float64),
        simd.stack_array(ROOM, np.float64),
        simd.stack_array(ROOM, np.float64),
    )
    correction, bins = job.correction, job.bins
    both = job.auto and correction.kind >= UNWEIGHTED  # then each pair is met only once
    steps = 0
    for item in range(first, last):
        if len(job.groups):
            position, run, row = item, job.groups[item], sums[job.groups[item]]
        else:
            (position, run), row = divmod(item, len(job.runs) - 1), sums[0]
        n_usable = job.n_usable[position]
        if not n_usable:
            continue
        itself = position if job.auto else -1
        among = max(job.runs[run], position if both else 0), job.runs[run + 1], itself
        center, reach = _place(job.centers.tree.coordinates, position), bins.reach[n_usable - 1]
        n_near, turn = 0, 0.0
        if near is not None and correction.kind == CIRCLE_IN_POLYGON:
            n_near, turn = list_near_edges(correction.outline, center[0], center[1], reach, near)
            steps += len(near) // LANES + 8 * n_near
        stack[0], depth = 0, 1
        while depth:
            depth, count = _collect(job.neighbors, center, among, reach, stack, depth, batch)
            if near is None:
                rectangle_weights(correction.limits, center, reach, both, batch, count)
                steps += count
            else:
                steps += weigh(correction, center, both, (near[:n_near], turn), batch, count)
            _apply_factors(
                job.centers.factors, len(job.neighbors.factors) > 0, position, batch, count
            )
            steps += MAX_DEPTH + tally(bins, n_usable, batch, count, row)
        if steps > BUDGET:
            return item + 1
    return last


@helper(inline=True)
def _place(axes: np.ndarray, position: int) -> tuple[float, float, float]:
    return axes[0, position], axes[1, position], axes[2, position] if len(axes) == 3 else 0.0


@helper(inline=True)
def _collect(
    neighbors: Points,
    center: tuple,
    among: tuple[int, int, int],
    reach: float,
    stack: np.ndarray,
    depth: int,
    batch: Batch,
) -> tuple[int, int]:
    """Walk on until the batch is full; give the depth of the stack and the number of neighbours.

    They are ``among`` the positions from a first up to a last, and are not at a third.
    """
    (tree, factors), (earliest, end, itself), count = neighbors, among, 0
    axes = tree.coordinates  # helpers get arrays: passing a whole tree is slow to compile
    while depth and count < FULL:
        depth -= 1
        node = stack[depth]
        start, stop = max(tree.start[node], earliest), min(tree.stop[node], end)
        nearest, farthest = _squares_to_node(tree.low, tree.high, node, center)
        if start >= stop or nearest > reach:
            continue
        if farthest <= reach and stop - start <= LONGEST_SCAN and _is_whole(start, stop, itself):
            count = _copy(axes, factors, start, stop, batch, count)
        elif tree.left[node]:
            stack[depth], stack[depth + 1] = tree.right[node], tree.left[node]
            depth += 2
        else:
            count = _scan(axes, factors, center, (start, stop, itself), reach, batch, count)
    _measure(center, len(axes) == 3, batch, count)
    return depth, count


@helper(inline=True)
def _squares_to_node(
    low: np.ndarray, high: np.ndarray, node: int, center: tuple
) -> tuple[float, float]:
    """The least and the greatest squared distance to a node's box."""
    (x, y, z), row = center, np.uint64(node)
    gap_x, span_x = _along_axis(low[row, 0], high[row, 0], x)
    gap_y, span_y = _along_axis(low[row, 1], high[row, 1], y)
    gap_z, span_z = _along_axis(low[row, 2], high[row, 2], z) if low.shape[1] == 3 else (0.0, 0.0)
    return gap_x + gap_y + gap_z, span_x + span_y + span_z


@helper(inline=True)
def _along_axis(low: float, high: float, place: float) -> tuple[float, float]:
    below, above = low - place, place - high
    gap, span = max(below, above, 0.0), min(below, above)
    return gap * gap, span * span


@helper(inline=True)
def _is_whole(start: int, stop: int, itself: int) -> bool:
    """Whether the positions fill whole vectors, and the centre is not among them."""
    return (start | stop) % LANES == 0 and not start <= itself < stop


@helper(inline=True)
def _copy(
    axes: np.ndarray, factors: np.ndarray, start: int, stop: int, batch: Batch, count: int
) -> int:
    """Append a node that is all within reach, and give the new count."""
    for first in range(start, stop, LANES):
        simd.store(batch.x, count, simd.load(axes, first))
        simd.store(batch.y, count, simd.load(axes, axes.shape[1] + first))
        if len(axes) == 3:
            simd.store(batch.z, count, simd.load(axes, 2 * axes.shape[1] + first))
        if len(factors):
            simd.store(batch.factors, count, simd.load(factors, first))
        count += LANES
    return count


@helper(inline=True)
def _scan(
    axes: np.ndarray,
    factors: np.ndarray,
    center: tuple,
    among: tuple,
    reach: float,
    batch: Batch,
    count: int,
) -> int:
    """Append the neighbours that are within reach, and give the new count."""
    start, stop, itself = among
    for first in range(start - start % LANES, stop, LANES):
        x, y = simd.load(axes, first), simd.load(axes, axes.shape[1] + first)
        z = simd.load(axes, 2 * axes.shape[1] + first) if len(axes) == 3 else simd.splat(0.0)
        positions = simd.lane_numbers(np.int64) + first
        wanted = (positions >= start) & (positions < stop) & (positions != itself)
        close = (_square(center, x, y, z, len(axes) == 3) <= reach) & wanted
        simd.store(batch.x, count, compress(x, close))
        simd.store(batch.y, count, compress(y, close))
        if len(axes) == 3:
            simd.store(batch.z, count, compress(z, close))
        if len(factors):
            simd.store(batch.factors, count, compress(simd.load(factors, first), close))
        count += simd.count(close)
    return count


@helper(inline=True)
def _square(center: tuple, x: Any, y: Any, z: Any, in_space: bool) -> Any:
    dx, dy, dz = x - center[0], y - center[1], z - center[2]
    return dx * dx + dy * dy + dz * dz if in_space else dx * dx + dy * dy


@helper(inline=True)
def _measure(center: tuple, in_space: bool, batch: Batch, count: int) -> None:
    simd.store(batch.x, count, simd.splat(center[0], WIDE))
    simd.store(batch.y, count, simd.splat(center[1], WIDE))
    simd.store(batch.z, count, simd.splat(center[2], WIDE))
    simd.store(batch.factors, count, simd.splat(0.0, WIDE))
    for pair in range(0, count, WIDE):
        x, y = simd.load(batch.x, pair, WIDE), simd.load(batch.y, pair, WIDE)
        z = simd.load(batch.z, pair, WIDE) if in_space else x
        simd.store(batch.distances, pair, simd.sqrt(_square(center, x, y, z, in_space)))


@helper(inline=True)
def _apply_factors(
    of_centers: np.ndarray, of_neighbors: bool, position: int, batch: Batch, count: int
) -> None:
    if not (len(of_centers) or of_neighbors):
        return
    factor = of_centers[position] if len(of_centers) else 1.0
    for pair in range(0, count, LANES):
        weights = simd.load(batch.weights, pair) * factor
        if of_neighbors:
            weights *= simd.load(batch.factors, pair)
        simd.store(batch.weights, pair, weights)
