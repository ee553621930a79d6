"""Sum the edge weights of close pairs by radius, a small batch of neighbours at a time."""

from typing import NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.ripley.boundary import WIDE, Outline, circle_weights, list_near_edges
from fastastro._kernels.ripley.overlap import Segments, shared_area
from fastastro._kernels.ripley.rectangle import (
    BORDER,
    CIRCLE,
    SHIFTED_POLYGON,
    SHIFTED_RECTANGLE,
    TURNED_RECTANGLE,
    turned_overlap,
)
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.compress import compress
from fastastro._kernels.tree import LEAF_SIZE, MAX_DEPTH, Tree

_BATCH = 512
_ROOM = _BATCH + LEAF_SIZE + WIDE
BUDGET = 15_000_000  # pairs, nodes and vectors of edges: about 50 ms


class Correction(NamedTuple):
    """The kind of weight, and the window in the form that each kind needs."""

    kind: int
    outline: Outline
    segments: Segments
    area: float
    width: float
    height: float


class Bins(NamedTuple):
    """Ascending radii. A distance's bin is at or just after ``first[int(distance * scale)]``.

    ``reach`` is the greatest square whose root is within each radius. The point at a position is
    a centre for the first ``n_usable[position]`` radii.
    """

    radii: np.ndarray
    reach: np.ndarray
    first: np.ndarray
    scale: float
    n_usable: np.ndarray


class Batch(NamedTuple):
    """Some neighbours of one centre."""

    dx: np.ndarray
    dy: np.ndarray
    distances: np.ndarray
    weights: np.ndarray


@kernel
def sum_pairs(
    tree: Tree,
    bins: Bins,
    correction: Correction,
    near: np.ndarray,
    sums: np.ndarray,
    n_parts: int,
    first: int,
    last: int,
) -> int:
    """Add items' pairs to ``sums``, as far as the budget goes; give the first item not done.

    An item is a centre with its neighbours in one of ``n_parts`` equal runs of positions.
    The running total of ``sums`` is the weight of ordered pairs within each radius. ``near`` is
    scratch, four numbers an edge.
    """
    stack = simd.stack_array(MAX_DEPTH, np.int64)
    batch = Batch(
        simd.stack_array(_ROOM, np.float64),
        simd.stack_array(_ROOM, np.float64),
        simd.stack_array(_ROOM, np.float64),
        simd.stack_array(_ROOM, np.float64),
    )
    symmetric = correction.kind >= SHIFTED_RECTANGLE  # then one of each two ordered pairs will do
    steps, run = 0, (len(tree.order) + n_parts - 1) // n_parts
    for item in range(first, last):
        center, part = divmod(item, n_parts)
        among = max(part * run, center if symmetric else 0), (part + 1) * run
        n_usable = bins.n_usable[center]
        if not n_usable:
            continue
        reach, n_near, turn = bins.reach[n_usable - 1], 0, 0.0
        if correction.kind == CIRCLE:
            x, y = tree.coordinates[0, center], tree.coordinates[1, center]
            n_near, turn = list_near_edges(correction.outline, x, y, reach, near)
            steps += len(near) // LANES + 8 * n_near
        stack[0], depth = 0, 1
        while depth:
            depth, count = _collect(tree, center, among, reach, stack, depth, batch)
            steps += MAX_DEPTH + count + _weigh(correction, near[:n_near], turn, batch, count)
            _tally(bins, batch, count, sums)
            if correction.kind == BORDER:
                sums[n_usable] -= count
        if steps > BUDGET:
            return item + 1
    return last


@helper(inline=True)
def _collect(
    tree: Tree,
    center: int,
    among: tuple[int, int],
    reach: float,
    stack: np.ndarray,
    depth: int,
    batch: Batch,
) -> tuple[int, int]:
    """Walk on until the batch is full; give the depth of the stack and the number of neighbours."""
    x, y = tree.coordinates[0, center], tree.coordinates[1, center]
    earliest, end = among
    count = 0
    while depth and count < _BATCH:
        depth -= 1
        node = stack[depth]
        gap_x = max(tree.low[node, 0] - x, x - tree.high[node, 0], 0.0)
        gap_y = max(tree.low[node, 1] - y, y - tree.high[node, 1], 0.0)
        outside = tree.stop[node] <= earliest or tree.start[node] >= end
        if gap_x * gap_x + gap_y * gap_y > reach or outside:
            continue
        if tree.left[node]:
            stack[depth], stack[depth + 1] = tree.right[node], tree.left[node]
            depth += 2
            continue
        for start in range(tree.start[node], tree.stop[node], LANES):
            dx = simd.load(tree.coordinates, start) - x
            dy = simd.load(tree.coordinates, tree.coordinates.shape[1] + start) - y
            positions = simd.lane_numbers(np.int64) + start
            wanted = (positions >= earliest) & (positions < end) & (positions != center)
            close = (dx * dx + dy * dy <= reach) & wanted
            simd.store(batch.dx, count, compress(dx, close))
            simd.store(batch.dy, count, compress(dy, close))
            count += simd.count(close)
    simd.store(batch.dx, count, simd.splat(0.0, WIDE))
    simd.store(batch.dy, count, simd.splat(0.0, WIDE))
    for pair in range(0, count, WIDE):
        wide_x, wide_y = simd.load(batch.dx, pair, WIDE), simd.load(batch.dy, pair, WIDE)
        simd.store(batch.distances, pair, simd.sqrt(wide_x * wide_x + wide_y * wide_y))
    return depth, count


@helper(inline=True)
def _weigh(correction: Correction, near: np.ndarray, turn: float, batch: Batch, count: int) -> int:
    """Fill in the batch's weights, and give the steps taken."""
    steps = 0
    if correction.kind == CIRCLE:
        circle_weights(near, turn, batch.distances, count, batch.weights)
        steps = count * len(near)
    elif correction.kind == SHIFTED_RECTANGLE:
        for pair in range(0, count, LANES):
            width = correction.width - abs(simd.load(batch.dx, pair))
            height = correction.height - abs(simd.load(batch.dy, pair))
            simd.store(batch.weights, pair, 2 * correction.area / (width * height))
    elif correction.kind == TURNED_RECTANGLE:
        for pair in range(count):
            area = turned_overlap(correction.width, correction.height, batch.distances[pair])
            batch.weights[pair] = 2 * correction.area / area
        steps = 4 * count
    elif correction.kind == SHIFTED_POLYGON:
        for pair in range(count):
            area, cost = shared_area(correction.segments, batch.dx[pair], batch.dy[pair])
            batch.weights[pair] = 2 * correction.area / area
            steps += 2 * cost + len(correction.segments.x)
    else:
        for pair in range(0, count, LANES):
            simd.store(batch.weights, pair, simd.splat(1.0))
    return steps


@helper(inline=True)
def _tally(bins: Bins, batch: Batch, count: int, sums: np.ndarray) -> None:
    # Unsigned indices spare the test for a negative one.
    for pair in range(np.uint64(count)):
        distance = batch.distances[pair]
        index = np.uint64(bins.first[np.uint64(np.int64(distance * bins.scale))])
        while bins.radii[index] < distance:
            index += np.uint64(1)
        sums[index] += batch.weights[pair]
