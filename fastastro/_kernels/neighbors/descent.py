"""Walk down the tree, nearer child first, for the points of one leaf at once.

Each point is a lane of a vector, and a set of lanes is an integer with one bit a lane. Boxes and
points go through the same unfused arithmetic, so a box never contradicts a point in it.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.tree import LEAF_SIZE, MAX_DEPTH, Tree


class Space(NamedTuple):
    """A tree, each axis's period (infinite in open space), and each node's lowest input row."""

    tree: Tree
    sides: np.ndarray
    periodic: bool
    lowest: np.ndarray


class Walk(NamedTuple):
    """A stack of nodes, with the lanes that are to visit each and their least squared distances."""

    nodes: np.ndarray
    lanes: np.ndarray
    least: np.ndarray


def new_walk() -> Walk:
    """For Python: scratch for one thread. Each level of the tree leaves up to two nodes waiting."""
    nodes, lanes = np.empty((2, 2 * MAX_DEPTH), np.int64)
    return Walk(nodes, lanes, simd.aligned_zeros(2 * MAX_DEPTH * LEAF_SIZE))


@kernel
def find_least(tree: Tree, of_point: np.ndarray, of_node: np.ndarray) -> None:
    """Fill in each node's least value, from one a position."""
    for node in range(len(of_node) - 1, -1, -1):
        if tree.left[node]:
            of_node[node] = min(of_node[tree.left[node]], of_node[tree.right[node]])
        else:
            of_node[node] = simd.smallest(simd.load(of_point, tree.start[node], LEAF_SIZE))


@kernel
def find_lowest_rows(tree: Tree, lowest: np.ndarray) -> None:
    """Fill in the lowest input row of each node."""
    for node in range(len(lowest) - 1, -1, -1):
        if tree.left[node]:
            lowest[node] = min(lowest[tree.left[node]], lowest[tree.right[node]])
        else:
            row = len(tree.order)
            for each in tree.order[tree.start[node] : tree.stop[node]]:
                row = min(row, each)
            lowest[node] = row


@helper(inline=True)
def start_at_root(walk: Walk, lanes: int) -> None:
    """Put the root at the bottom of the stack."""
    _push(walk, -1, 0, lanes, simd.splat(0.0, LEAF_SIZE))


@helper(inline=True)
def top(walk: Walk, depth: int) -> tuple[int, int, Any]:
    """The node at a depth of the stack, its lanes, and their least squared distances to it."""
    return walk.nodes[depth], walk.lanes[depth], simd.load(walk.least, depth * LEAF_SIZE, LEAF_SIZE)


@helper(inline=True)
def _push(walk: Walk, depth: int, node: int, lanes: int, least: Any) -> int:
    if lanes:
        depth += 1
        walk.nodes[depth], walk.lanes[depth] = node, lanes
        simd.store(walk.least, depth * LEAF_SIZE, least)
    return depth


@helper(inline=True)
def descend(
    space: Space,
    coordinates: np.ndarray,
    start: int,
    walk: Walk,
    depth: int,
    node: int,
    lanes: int,
    unsettled: int,
) -> int:
    """Stack a node's children for the leaf of ``coordinates`` at ``start``; give the new top.

    The lanes go together, to the child that the first of them is nearer. But the ``unsettled``
    have no bound yet, and would search all of the wrong child: they come back to it afterwards.
    """
    sooner, later = space.tree.left[node], space.tree.right[node]
    if space.lowest[later] < space.lowest[sooner]:
        sooner, later = later, sooner
    to_sooner = box_squares(space, sooner, coordinates, start)
    to_later = box_squares(space, later, coordinates, start)
    against = simd.bits(to_later < to_sooner)
    if against >> trailing_zeros(lanes) & 1:
        sooner, later, to_sooner, to_later, against = later, sooner, to_later, to_sooner, ~against
    against &= lanes & unsettled
    depth = _push(walk, depth, sooner, against, to_sooner)
    depth = _push(walk, depth, later, lanes, to_later)
    return _push(walk, depth, sooner, lanes & ~against, to_sooner)


@helper(inline=True)
def box_squares(space: Space, node: int, coordinates: np.ndarray, start: int) -> Any:
    """The squared distances from the leaf of ``coordinates`` at ``start`` to a node's box."""
    # Two copies of the loop, because a branch within it would push the sums out of the registers.
    if space.periodic:
        return _box_squares(space, np.uint64(node), coordinates, start, True)
    return _box_squares(space, np.uint64(node), coordinates, start, False)


@helper(inline=True)
def leaf_squares(space: Space, start: int, coordinates: np.ndarray, position: int) -> Any:
    """The squared distances from the tree's leaf at ``start`` to one point of ``coordinates``."""
    if space.periodic:
        return _leaf_squares(space, start, coordinates, np.uint64(position), True)
    return _leaf_squares(space, start, coordinates, np.uint64(position), False)


@helper(inline=True)
def _box_squares(space: Space, node: int, coordinates: np.ndarray, start: int, wraps: bool) -> Any:
    total = simd.splat(0.0, LEAF_SIZE)
    for axis in range(len(space.sides)):
        values = simd.load(coordinates, axis * coordinates.shape[1] + start, LEAF_SIZE)
        low, high = space.tree.low[node, axis], space.tree.high[node, axis]
        gap = values - simd.minimum(simd.maximum(values, low), high)
        if wraps:
            around = space.sides[axis] + simd.minimum(values - high, low - values)
            gap = simd.minimum(around, abs(gap))
        total = total + gap * gap
    return total


@helper(inline=True)
def _leaf_squares(
    space: Space, start: int, coordinates: np.ndarray, position: int, wraps: bool
) -> Any:
    total, own = simd.splat(0.0, LEAF_SIZE), space.tree.coordinates
    for axis in range(len(space.sides)):
        gap = simd.load(own, axis * own.shape[1] + start, LEAF_SIZE) - coordinates[axis, position]
        if wraps:
            gap = simd.minimum(space.sides[axis] - abs(gap), abs(gap))
        total = total + gap * gap
    return total
