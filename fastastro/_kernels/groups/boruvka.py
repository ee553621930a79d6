"""Borůvka's spanning tree: in each round, every component takes its shortest edge to another.

An edge's weight is the greatest of its squared length and the two ends' ``cores``. Searches seek
only what is strictly lighter. Ties may then close a loop, but all its edges weigh the same, and the
one that would close it is left out.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.neighbors.descent import (
    Space,
    Walk,
    descend,
    leaf_squares,
    start_at_root,
    top,
)
from fastastro._kernels.tree import BUDGET, LEAF_SIZE, Tree
from fastastro._kernels.union_find import find

_MIXED, ABSENT = -1, -2
_REMEMBERED = 512


class Forest(NamedTuple):
    """The components so far, and what is known of the edges between them.

    Attributes
    ----------
    cores, least_core : float64
        By position, padded, and the least of each node. The padding is infinite.
    parent : int64
        Disjoint sets of the positions.
    component, node_component : int64
        Each position's root, padded; and each node's, if all its points share one.
    floors : float64
        By position, padded: no edge from it to another component weighs less.
    weights, targets
        By position, the last edge found from it. It may still serve in a later round.
    bounds, holders
        By component, the weight of its lightest known edge, and the position that has it, or -1.
    """

    cores: np.ndarray
    least_core: np.ndarray
    parent: np.ndarray
    component: np.ndarray
    node_component: np.ndarray
    floors: np.ndarray
    weights: np.ndarray
    targets: np.ndarray
    bounds: np.ndarray
    holders: np.ndarray


@kernel
def name_components(tree: Tree, forest: Forest) -> None:
    """Begin a round, with no component holding an edge."""
    for node in range(len(tree.start) - 1, -1, -1):
        shared = ABSENT
        if tree.left[node]:
            shared = _common(
                forest.node_component[tree.left[node]], forest.node_component[tree.right[node]]
            )
        else:
            for position in range(tree.start[node], tree.stop[node]):
                if forest.component[position] != ABSENT:
                    root = find(forest.parent, forest.component[position])
                    forest.component[position], shared = root, _common(shared, root)
                    forest.bounds[root], forest.holders[root] = np.inf, -1
        forest.node_component[node] = shared


@helper(inline=True)
def _common(one: int, other: int) -> int:
    return max(one, other) if one == other or min(one, other) == ABSENT else _MIXED


@kernel
def pick_lightest(forest: Forest) -> None:
    """Give each component the lightest of its points' edges that still leave it."""
    for position, target in enumerate(forest.targets):
        own = forest.component[position]
        if forest.component[target] != own and forest.weights[position] < forest.bounds[own]:
            forest.bounds[own], forest.holders[own] = forest.weights[position], position


@kernel
def seek_edges(space: Space, forest: Forest, walk: Walk, first: int, last: int) -> int:
    """Seek edges lighter than their components', within the budget; give the first leaf left.

    A bound that one leaf lowers is passed on to the later leaves of this call alone. Sharing it
    among threads would leave the choice between equal edges to their timing.
    """
    recent = simd.stack_array(_REMEMBERED, np.int64)
    recent_bounds = simd.stack_array(_REMEMBERED, np.float64)
    bounds = simd.stack_array(LEAF_SIZE, np.float64)
    recent.fill(ABSENT)
    recent_bounds.fill(0.0)
    steps = 0
    for leaf in range(first, last):
        start = leaf * LEAF_SIZE
        for lane in range(LEAF_SIZE):
            own = forest.component[start + lane]
            if own == ABSENT:
                bounds[lane] = 0.0
            elif recent[own % _REMEMBERED] == own:
                bounds[lane] = recent_bounds[own % _REMEMBERED]
            else:
                bounds[lane] = forest.bounds[own]
        steps += _walk(space, forest, walk, start, bounds)
        for lane in range(LEAF_SIZE):
            own = forest.component[start + lane]
            recent[own % _REMEMBERED], recent_bounds[own % _REMEMBERED] = own, bounds[lane]
            forest.floors[start + lane] = max(forest.floors[start + lane], bounds[lane])
        if steps * len(space.sides) > BUDGET:
            return leaf + 1
    return last


@helper(inline=True)
def _walk(space: Space, forest: Forest, walk: Walk, start: int, bounds: np.ndarray) -> int:
    tree, depth, steps = space.tree, 0, 0
    components = simd.load(forest.component, start, LEAF_SIZE)
    floors = simd.load(forest.floors, start, LEAF_SIZE)
    lanes = simd.bits(floors < simd.load(bounds, 0, LEAF_SIZE))
    if not lanes:
        return 1
    start_at_root(walk, lanes)
    while depth >= 0:
        node, lanes, least = top(walk, depth)
        least = simd.maximum(simd.maximum(least, floors), forest.least_core[node])
        lanes &= simd.bits(least < simd.load(bounds, 0, LEAF_SIZE))
        depth -= 1
        steps += 1
        if lanes and forest.node_component[node] != _MIXED:
            lanes &= simd.bits(components != forest.node_component[node])
        if lanes and tree.left[node]:
            depth = descend(space, tree.coordinates, start, walk, depth, node, lanes, 0)
            continue
        while lanes:
            lane = trailing_zeros(lanes)
            lanes &= lanes - 1
            position = start + lane
            weights = _weights(space, forest, tree.start[node], position)
            steps += 1
            if simd.bits(weights < bounds[lane]):
                weight = simd.smallest(weights)
                target = tree.start[node] + trailing_zeros(simd.bits(weights == weight))
                forest.weights[position], forest.targets[position] = weight, target
                fellows = components == forest.component[position]
                lowered = simd.where(fellows, weight, simd.load(bounds, 0, LEAF_SIZE))
                simd.store(bounds, 0, lowered)
                lanes &= simd.bits(least < lowered)
    return steps


@helper(inline=True)
def _weights(space: Space, forest: Forest, start: int, position: int) -> Any:
    """The weights of the edges from a position to the leaf at ``start``; infinite to its own."""
    squares = leaf_squares(space, start, space.tree.coordinates, position)
    cores = simd.maximum(simd.load(forest.cores, start, LEAF_SIZE), forest.cores[position])
    foreign = simd.load(forest.component, start, LEAF_SIZE) != forest.component[position]
    return simd.where(foreign, simd.maximum(squares, cores), np.inf)


@kernel
def join_components(forest: Forest, ends: np.ndarray, weights: np.ndarray, n_edges: int) -> int:
    """Add each component's edge, by its positions, and give the new number of edges."""
    for root, holder in enumerate(forest.holders):
        if forest.component[root] != root or holder < 0:
            continue
        target = forest.targets[holder]
        one, other = find(forest.parent, root), find(forest.parent, forest.component[target])
        if one != other:
            forest.parent[max(one, other)] = min(one, other)
            ends[n_edges, 0], ends[n_edges, 1] = holder, target
            weights[n_edges] = forest.weights[holder]
            n_edges += 1
    return n_edges
