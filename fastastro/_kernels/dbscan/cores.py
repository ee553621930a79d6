"""Find the core points: those with enough weight within reach."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastastro._kernels import simd
from fastastro._kernels.dbscan.contacts import Contacts, note_contact
from fastastro._kernels.dbscan.neighbors import (
    Reach,
    as_plain,
    box_distances,
    is_plain,
    near_box,
    near_point,
    start_walk,
)
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.tree import BUDGET, LEAF_SIZE, MAX_DEPTH, Tree, whole_leaf


class Weights(NamedTuple):
    """The weight at each position (empty if all are 1), of each node, and what a core needs.

    If the weights are ``signed`` a sum may fall again, so no walk can stop early.
    """

    of_point: np.ndarray
    of_node: np.ndarray
    needed: float
    signed: bool


@kernel
def weigh_nodes(tree: Tree, of_point: np.ndarray, of_node: np.ndarray) -> None:
    """Sum upwards. Differences of a running sum would lose a light node beside a heavy one."""
    for node in range(len(of_node) - 1, -1, -1):
        if tree.left[node]:
            of_node[node] = of_node[tree.left[node]] + of_node[tree.right[node]]
        else:
            of_node[node] = simd.total(simd.load(of_point, tree.start[node], LEAF_SIZE))


@kernel
def find_cores(
    tree: Tree,
    reach: Reach,
    weights: Weights,
    cores: np.ndarray,
    contacts: Contacts,
    first: int,
    last: int,
) -> int:
    """Set each leaf's ``cores`` and contacts, within the budget; give the first leaf not done."""
    if is_plain(reach):
        return _find_cores(tree, as_plain(reach), weights, cores, contacts, first, last)
    return _find_cores(tree, reach, weights, cores, contacts, first, last)


@helper(inline=True)
def _find_cores(
    tree: Tree,
    reach: Reach,
    weights: Weights,
    cores: np.ndarray,
    contacts: Contacts,
    first: int,
    last: int,
) -> int:
    stack, sums = simd.stack_array(MAX_DEPTH, np.int64), simd.stack_array(LEAF_SIZE, np.float64)
    steps = 0
    for leaf in range(first, last):
        own, start = tree.leaves[leaf], leaf * LEAF_SIZE
        present = short = whole_leaf(tree, own)
        simd.store(sums, 0, simd.splat(0.0, LEAF_SIZE))
        depth = start_walk(tree, own, stack)
        while depth >= 0 and short:
            node = stack[depth]
            depth -= 1
            steps += 1
            least, most = box_distances(tree, reach, own, node)
            if least > reach.limit:
                continue
            close = short & near_box(tree, reach, start, node)
            if not close:
                continue
            if most <= reach.limit or (weights.of_node[node] == 0 and not weights.signed):
                simd.store(sums, 0, simd.load(sums, 0, LEAF_SIZE) + weights.of_node[node])
            elif tree.left[node]:
                stack[depth + 1], stack[depth + 2] = tree.right[node], tree.left[node]
                depth += 2
                continue
            else:
                steps += simd.size_of(close)
                close = _add_leaf(tree, reach, weights, start, close, tree.start[node], sums)
            if not weights.signed:
                short &= ~simd.at_most(weights.needed, simd.load(sums, 0, LEAF_SIZE))
            note_contact(contacts, leaf, node, close & short)
        cores[leaf] = present & simd.at_most(weights.needed, simd.load(sums, 0, LEAF_SIZE))
        if steps * len(reach.sides) > BUDGET:
            return leaf + 1
    return last


@helper(inline=True)
def _add_leaf(
    tree: Tree, reach: Reach, weights: Weights, start: int, close: int, other: int, sums: np.ndarray
) -> int:
    """Add what the points ``close`` reach of another leaf; give those that reach a neighbour."""
    touching, itself = 0, np.int64(start == other)
    while close:
        lane = trailing_zeros(close)
        close &= close - 1
        near = near_point(tree, reach, other, start + lane)
        touching |= np.int64(near != itself << lane) << lane
        if len(weights.of_point):
            of_point = simd.load(weights.of_point, other, LEAF_SIZE)
            sums[lane] += simd.total(simd.where(simd.mask_of(near, LEAF_SIZE), of_point, 0.0))
        else:
            sums[lane] += simd.size_of(near)
    return touching
