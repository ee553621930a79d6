"""The distance to the k-th nearest point, without asking which point it is.

A sorted list of distances alone can take in a new one without a branch, several times as fast.
"""

from typing import Any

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
from fastastro._kernels.tree import BUDGET, LEAF_SIZE, Tree, whole_leaf

BLOCK = 16


@kernel
def find_kth(
    space: Space,
    queries: Tree,
    k: int,
    walk: Walk,
    lists: np.ndarray,
    squares: np.ndarray,
    first: int,
    last: int,
) -> int:
    """Set the ``squares`` at the queries' positions, within the budget; give the first leaf left.

    ``lists`` is scratch with a row for each lane, of ``k`` columns rounded up to whole blocks.
    """
    bounds = simd.stack_array(LEAF_SIZE, np.float64)
    steps = 0
    for leaf in range(first, last):
        start, unsettled = leaf * LEAF_SIZE, whole_leaf(queries, queries.leaves[leaf])
        lists.fill(np.inf)
        simd.store(bounds, 0, simd.splat(np.inf, LEAF_SIZE))
        start_at_root(walk, unsettled)
        depth = 0
        while depth >= 0:
            node, lanes, least = top(walk, depth)
            lanes &= simd.bits(least < simd.load(bounds, 0, LEAF_SIZE))
            depth -= 1
            steps += 1
            if lanes and space.tree.left[node]:
                depth = descend(
                    space, queries.coordinates, start, walk, depth, node, lanes, unsettled
                )
                continue
            while lanes:
                lane = trailing_zeros(lanes)
                lanes &= lanes - 1
                found = leaf_squares(
                    space, space.tree.start[node], queries.coordinates, start + lane
                )
                _take_in(lists[lane], found, simd.bits(found < bounds[lane]))
                bounds[lane] = lists[lane, k - 1]
                unsettled &= ~(np.int64(bounds[lane] < np.inf) << lane)
                steps += 1 + k // BLOCK
        simd.store(squares, start, simd.load(bounds, 0, LEAF_SIZE))
        if steps * len(space.sides) > BUDGET:
            return leaf + 1
    return last


@helper(inline=True)
def _take_in(ordered: np.ndarray, found: Any, close: int) -> None:
    """Insert the lanes ``close`` of ``found``. What falls off one block goes on to the next."""
    waiting = simd.stack_array(LEAF_SIZE, np.float64)
    simd.store(waiting, 0, found)
    for start in range(0, len(ordered) if close else 0, BLOCK):
        block, left_over = simd.load(ordered, start, BLOCK), close
        while left_over:
            lane = trailing_zeros(left_over)
            left_over &= left_over - 1
            square = waiting[lane]
            waiting[lane] = simd.maximum(simd.splat(block[BLOCK - 1], 1), square)[0]
            moved_up = simd.shuffle(
                block,
                simd.splat(0.0, BLOCK),
                (16, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14),
            )
            block = simd.minimum(block, simd.maximum(moved_up, square))
        simd.store(ordered, start, block)
