"""Friends-of-friends with one link across the line of sight and another along it.

The tree's axes are a unit vector and a velocity. A node whose points are all known to be in one
group has an *anchor*, which stands for them, so that a walk passes over a crowd in one step.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.tree import BUDGET, LEAF_SIZE, MAX_DEPTH, Tree, whole_leaf
from fastastro._kernels.union_find import find, read, unite, write

NO_ANCHOR = -1
_VELOCITY = 3
_ROUNDING = 1 + 1e-12


class Galaxies(NamedTuple):
    """Distances and the two links by position, padded; and each node's longest velocity link."""

    distance: np.ndarray
    sky_link: np.ndarray
    velocity_link: np.ndarray
    longest_link: np.ndarray


@kernel
def join_friends(
    tree: Tree, galaxies: Galaxies, parent: np.ndarray, anchors: np.ndarray, first: int, last: int
) -> int:
    """Join positions to their friends, within the budget, and give the first position not done."""
    stack = simd.stack_array(MAX_DEPTH, np.int64)
    steps = 0
    for position in range(first, last):
        stack[0] = depth = 0
        while depth >= 0:
            node = stack[depth]
            depth -= 1
            steps += len(tree.coordinates)
            if not _may_reach(tree, galaxies, position, node):
                continue
            anchor = _anchor(tree, parent, anchors, node)
            if anchor != NO_ANCHOR and find(parent, anchor) == find(parent, position):
                continue
            if tree.left[node]:
                stack[depth + 1], stack[depth + 2] = tree.right[node], tree.left[node]
                depth += 2
                continue
            friends = _friends(tree, galaxies, position, tree.start[node])
            everyone = friends == whole_leaf(tree, node)
            while friends:
                unite(parent, tree.order, position, tree.start[node] + trailing_zeros(friends))
                friends &= friends - 1
                steps += 1
            if everyone:
                write(anchors, node, position)
        if steps > BUDGET:
            return position + 1
    return last


@helper(inline=True)
def _anchor(tree: Tree, parent: np.ndarray, anchors: np.ndarray, node: int) -> int:
    """A node's anchor, taken over from its children once they are in one group."""
    if tree.left[node] and read(anchors, node) == NO_ANCHOR:
        one, other = read(anchors, tree.left[node]), read(anchors, tree.right[node])
        if min(one, other) != NO_ANCHOR and find(parent, one) == find(parent, other):
            write(anchors, node, one)
    return read(anchors, node)


@helper(inline=True)
def _may_reach(tree: Tree, galaxies: Galaxies, position: int, node: int) -> bool:
    """Friends lie within the wider of their two angles, so each need look only within its own."""
    square = _gap(tree, position, node, 0) ** 2
    square += _gap(tree, position, node, 1) ** 2 + _gap(tree, position, node, 2) ** 2
    across = (
        square * galaxies.distance[position] ** 2 <= galaxies.sky_link[position] ** 2 * _ROUNDING
    )
    links = galaxies.velocity_link[position] + galaxies.longest_link[node]
    return across & (2 * _gap(tree, position, node, _VELOCITY) <= links)


@helper(inline=True)
def _gap(tree: Tree, position: int, node: int, axis: int) -> float:
    value = tree.coordinates[axis, position]
    return max(value - tree.high[node, axis], tree.low[node, axis] - value, 0.0)


@helper(inline=True)
def _friends(tree: Tree, galaxies: Galaxies, position: int, start: int) -> int:
    """The friends of a position in the leaf at ``start``."""
    squares = simd.splat(0.0, LEAF_SIZE)
    for axis in range(_VELOCITY):
        values = tree.coordinates[axis]
        gaps = simd.load(values, start, LEAF_SIZE) - values[position]
        squares = squares + gaps * gaps
    velocities = tree.coordinates[_VELOCITY]
    along = abs(simd.load(velocities, start, LEAF_SIZE) - velocities[position])
    distances = simd.load(galaxies.distance, start, LEAF_SIZE) + galaxies.distance[position]
    sky = simd.load(galaxies.sky_link, start, LEAF_SIZE) + galaxies.sky_link[position]
    velocity = (
        simd.load(galaxies.velocity_link, start, LEAF_SIZE) + galaxies.velocity_link[position]
    )
    return simd.bits((squares * distances * distances <= sky * sky) & (along + along <= velocity))


@kernel
def find_roots(tree: Tree, parent: np.ndarray, roots: np.ndarray) -> None:
    """The lowest row in each row's group."""
    for position, row in enumerate(tree.order):
        roots[row] = tree.order[find(parent, position)]
