"""Gaussian sums and pair histograms in two or more dimensions, by one walk of the tree a place."""

import math
from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.density.terms import NEGLIGIBLE, WIDE, gaussian
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.tree import MAX_DEPTH, Tree

# A node of up to this many points is summed whole, which is quicker than choosing among them.
_RUN = 128
# The bits of a float rise with it, so that dropping the lowest gives 128 bins to each doubling.
BIN_SHIFT = 45


class Cloud(NamedTuple):
    """A tree, and its points' weights in tree order."""

    tree: Tree
    weights: np.ndarray
    total_weight: float


@helper(inline=True, fastmath=("contract",))
def _squared_gap(tree: Tree, node: int, place: np.ndarray) -> float:
    squared = 0.0
    for axis in range(len(place)):
        flat = node * len(place) + axis
        below = simd.load(tree.low, flat, 1) - place[axis]
        gap = simd.maximum(simd.maximum(below, place[axis] - simd.load(tree.high, flat, 1)), 0.0)
        squared += gap[0] * gap[0]
    return squared


@helper(inline=True, fastmath=("contract",))
def _squared_distances(tree: Tree, position: int, place: np.ndarray) -> Any:
    squared = simd.splat(0.0, WIDE)
    for axis in range(len(place)):
        step = simd.load(tree.coordinates, axis * tree.coordinates.shape[1] + position, WIDE)
        step -= place[axis]
        squared += step * step
    return squared


@helper(inline=True)
def next_run(
    tree: Tree, place: np.ndarray, limit: float, stack: np.ndarray, depth: int
) -> tuple[int, int]:
    """Walk on, near side first, to a small node within the squared distance ``limit``.

    Gives that node, or -1 at the end, and the new depth. A walk begins with the root on the stack.
    """
    while depth:
        depth -= 1
        node = stack[depth]
        gap = _squared_gap(tree, node, place)
        while gap <= limit:
            if tree.stop[node] - tree.start[node] <= _RUN:
                return node, depth
            left, right = tree.left[node], tree.right[node]
            to_left, to_right = _squared_gap(tree, left, place), _squared_gap(tree, right, place)
            node, stack[depth] = (left, right) if to_left <= to_right else (right, left)
            gap = min(to_left, to_right)
            depth += max(to_left, to_right) <= limit
    return -1, 0


@kernel(fastmath=("contract",))
def gaussian_log_sums(
    cloud: Cloud, bandwidth: float, places: np.ndarray, log_sums: np.ndarray
) -> None:
    """The log of the sum of ``w exp(-distance**2 / 2)`` at each place, in bandwidths.

    The sum is kept relative to a point at the squared distance ``offset``, which is about the
    nearest so far. As it grows, the ``limit`` falls beyond which all points are negligible.
    """
    tree, scale = cloud.tree, 1 / bandwidth**2
    stack = simd.stack_array(MAX_DEPTH, np.int64)
    for row in range(len(places)):
        place = places[row]
        offset, limit, total, total_at_limit = np.inf, 1e300, 0.0, 0.0
        stack[0] = 0
        node, depth = next_run(tree, place, limit, stack, 1)
        while node >= 0:
            if offset > 100:
                nearer = min(offset, scale * _least_squared(tree, node, place))
                total *= math.exp((nearer - offset) / 2)
                offset, total_at_limit = nearer, 0.0
            sums = simd.splat(0.0, WIDE)
            for position in range(tree.start[node], tree.stop[node], WIDE):
                squared = _squared_distances(tree, position, place)
                sums += simd.load(cloud.weights, position, WIDE) * gaussian(scale * squared, offset)
            total += simd.total(sums)
            if total > 1.5 * total_at_limit:
                margin = 2 * (math.log(cloud.total_weight / NEGLIGIBLE) - math.log(total))
                limit, total_at_limit = (offset + margin) / scale, total
            node, depth = next_run(tree, place, limit, stack, depth)
        log_sums[row] = math.log(total) - offset / 2


@helper(fastmath=("contract",))
def _least_squared(tree: Tree, node: int, place: np.ndarray) -> float:
    least = simd.splat(np.inf, WIDE)
    for position in range(tree.start[node], tree.stop[node], WIDE):
        least = simd.minimum(least, _squared_distances(tree, position, place))
    return simd.smallest(least)


@kernel(fastmath=("contract",))
def bin_pairs(
    cloud: Cloud, places: np.ndarray, weights: np.ndarray, edges: np.ndarray, histogram: np.ndarray
) -> None:
    """Add the weight of each pair of a place and a point to the bin of its squared distance.

    The bits of the squared ``edges`` are consecutive multiples of ``2**BIN_SHIFT``. The first bin
    also takes all closer pairs, and one more after the last takes some of the farther ones.
    """
    tree, n_bins = cloud.tree, len(edges) - 1
    stack = simd.stack_array(MAX_DEPTH, np.int64)
    lowest = simd.reinterpret(simd.splat(edges[0], WIDE), np.int64)
    for row in range(len(places)):
        place = places[row]
        stack[0] = 0
        node, depth = next_run(tree, place, edges[n_bins], stack, 1)
        while node >= 0:
            for position in range(tree.start[node], tree.stop[node], WIDE):
                squared = simd.maximum(_squared_distances(tree, position, place), edges[0])
                squared = simd.minimum(squared, edges[n_bins])
                bins = (simd.reinterpret(squared, np.int64) - lowest) >> BIN_SHIFT
                products = weights[row] * simd.load(cloud.weights, position, WIDE)
                for lane in range(WIDE):
                    histogram[np.uint64(bins[lane])] += products[lane]
            node, depth = next_run(tree, place, edges[n_bins], stack, depth)
