"""Find the core points: those with enough weight within reach."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastastro._kernels import simd
from fastastro._kernels.dbscan.neighbors import (
    BUDGET,
    Reach,
    box_distances,
    near_box,
    near_point,
    start_walk,
)
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.tree import LEAF_SIZE, MAX_DEPTH, Tree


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
    tree: Tree, reach: Reach, weights: Weights, cores: np.ndarray, first: int, last: int
) -> int:
    """Set each leaf's ``cores``, as far as the budget goes, and give the first leaf not done."""
    stack, sums = simd.stack_array(MAX_DEPTH, np.int64), simd.stack_array(LEAF_SIZE, np.float64)
    steps = 0
    for leaf in range(first, last):
        own, start = tree.leaves[leaf], leaf * LEAF_SIZE
        present = short = (1 << (tree.stop[own] - start)) - 1
        simd.store(sums, 0, simd.splat(0.0, LEAF_SIZE))
        depth = start_walk(tree, own, stack)
        stack[depth] = own
        while depth >= 0 and short:
            node = stack[depth]
            depth -= 1
            steps += 1
            least, most = box_distances(tree, reach, own, node)
            if least > reach.limit or (weights.of_node[node] == 0 and not weights.signed):
                continue
            if most <= reach.limit:
                simd.store(sums, 0, simd.load(sums, 0, LEAF_SIZE) + weights.of_node[node])
            elif tree.left[node]:
                stack[depth + 1], stack[depth + 2] = tree.right[node], tree.left[node]
                depth += 2
                continue
            else:
                close = short & near_box(tree, reach, start, node)
                while close:
                    lane = trailing_zeros(close)
                    sums[lane] += _weight_near(tree, reach, weights, tree.start[node], start + lane)
                    close &= close - 1
                    steps += 1
            if not weights.signed:
                short &= simd.bits(simd.load(sums, 0, LEAF_SIZE) < weights.needed)
        cores[leaf] = present & simd.bits(simd.load(sums, 0, LEAF_SIZE) >= weights.needed)
        if steps * len(reach.sides) > BUDGET:
            return leaf + 1
    return last


@helper(inline=True)
def _weight_near(tree: Tree, reach: Reach, weights: Weights, start: int, position: int) -> float:
    near = near_point(tree, reach, start, position)
    if len(weights.of_point):
        return simd.total(simd.where(near, simd.load(weights.of_point, start, LEAF_SIZE), 0.0))
    return simd.count(near)
