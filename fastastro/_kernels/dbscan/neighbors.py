"""Walk the tree outwards from a leaf, and tell what lies within reach.

Boxes and points go through the same unfused arithmetic. Rounding is monotonic, so a box never
contradicts a point in it, and a pair at exactly ``eps`` is judged as scikit-learn judges it.
"""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.tree import LEAF_SIZE, Tree

# A walk's cost ranges over a factor of a million with the data. So kernels count their steps, one
# for each axis of each test, and return after the leaf that spends this many: about 50 ms.
BUDGET = 10_000_000


class Reach(NamedTuple):
    """The square of ``eps``, and each axis's period, which is infinite in open space."""

    squared: float
    sides: np.ndarray


@helper(inline=True)
def start_walk(tree: Tree, own: int, stack: np.ndarray) -> int:
    """Stack the nodes that hold all but the leaf ``own``, the closest on top; give their number."""
    node = depth = 0
    while node != own:
        left, right = tree.left[node], tree.right[node]
        stack[depth] = right if own < right else left
        node = left if own < right else right
        depth += 1
    return depth


@helper(inline=True)
def box_distances(tree: Tree, reach: Reach, one: int, other: int) -> tuple[float, float]:
    """Bounds on the squared distance from any point of one node to any of another."""
    least = most = 0.0
    for axis in range(len(reach.sides)):
        above = tree.low[one, axis] - tree.high[other, axis]
        below = tree.low[other, axis] - tree.high[one, axis]
        gap, span = max(above, below, 0.0), -min(above, below)
        side = reach.sides[axis]
        if side < np.inf:
            gap, span = min(gap, side - span), min(span, side - gap)
        least += gap * gap
        most += span * span
    return least, most


@helper(inline=True)
def near_box(tree: Tree, reach: Reach, start: int, node: int) -> int:
    """The points of the leaf at position ``start`` that reach the box of ``node``."""
    squares = simd.splat(0.0, LEAF_SIZE)
    for axis in range(len(reach.sides)):
        values = simd.load(tree.coordinates, axis * tree.coordinates.shape[1] + start, LEAF_SIZE)
        above, below = values - tree.high[node, axis], tree.low[node, axis] - values
        gap = simd.maximum(simd.maximum(above, below), 0.0)
        if reach.sides[axis] < np.inf:
            gap = simd.minimum(reach.sides[axis] + simd.minimum(above, below), gap)
        squares += gap * gap
    return simd.bits(squares <= reach.squared)


@helper(inline=True)
def near_point(tree: Tree, reach: Reach, start: int, position: int) -> Any:
    """The mask of the points of the leaf at position ``start`` that reach one point."""
    squares = simd.splat(0.0, LEAF_SIZE)
    for axis in range(len(reach.sides)):
        values = simd.load(tree.coordinates, axis * tree.coordinates.shape[1] + start, LEAF_SIZE)
        gap = values - tree.coordinates[axis, position]
        if reach.sides[axis] < np.inf:
            gap = simd.minimum(reach.sides[axis] - abs(gap), abs(gap))
        squares += gap * gap
    return squares <= reach.squared
