"""The k nearest neighbours, for a leaf of queries at a time.

Distances are squared, and of two at one distance the lower input row is the nearer.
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
from fastastro._kernels.neighbors.shortlist import Shortlist, before, insert, settle
from fastastro._kernels.tree import BUDGET, LEAF_SIZE, Tree, whole_leaf

NO_ROW = 2**62  # above every row, so that any point wins a tie
_LONGEST_LIST = 32  # more neighbours than this are piled up, not kept sorted


class Search(NamedTuple):
    """What is asked, and the answers by input row of the queries.

    Attributes
    ----------
    k : int
    own : bool
        Whether the queries are the tree's own points, none of which is its own neighbour.
    limit : float
        The greatest squared distance.
    squares : (m, k) or (m, 1) float64
        With one column, only the last neighbour's squared distance is kept.
    rows : (m, k) or (m, 0) int64
    """

    k: int
    own: bool
    limit: float
    squares: np.ndarray
    rows: np.ndarray


class Lanes(NamedTuple):
    """Scratch for each query of a leaf: its shortlist, how many that holds, and the one to beat."""

    squares: np.ndarray
    rows: np.ndarray
    sizes: np.ndarray
    bounds: np.ndarray
    bound_rows: np.ndarray


def new_lanes(k: int) -> Lanes:
    """For Python: scratch for one thread."""
    shape = LEAF_SIZE, k if k <= _LONGEST_LIST else 2 * k + LEAF_SIZE
    sizes, bound_rows = simd.aligned_zeros((2, LEAF_SIZE), np.int64)
    bounds = simd.aligned_zeros(LEAF_SIZE)
    return Lanes(np.empty(shape), np.empty(shape, np.int64), sizes, bounds, bound_rows)


@kernel
def find_nearest(
    space: Space, queries: Tree, search: Search, walk: Walk, held: Lanes, first: int, last: int
) -> int:
    """Answer leaves of queries, as far as the budget goes, and give the first leaf not done."""
    steps = 0
    for leaf in range(first, last):
        for lane in range(LEAF_SIZE):
            held.sizes[lane], held.bounds[lane], held.bound_rows[lane] = 0, search.limit, NO_ROW
        steps += _walk(space, queries, search, walk, held, leaf)
        start = leaf * LEAF_SIZE
        for lane in range(queries.stop[queries.leaves[leaf]] - start):
            _answer(search, queries.order[start + lane], held, lane)
        if steps * len(space.sides) > BUDGET:
            return leaf + 1
    return last


@helper(inline=True)
def _walk(space: Space, queries: Tree, search: Search, walk: Walk, held: Lanes, leaf: int) -> int:
    tree, start = space.tree, leaf * LEAF_SIZE
    unsettled = whole_leaf(queries, queries.leaves[leaf])
    start_at_root(walk, unsettled)
    depth = steps = 0
    while depth >= 0:
        node, lanes, least = top(walk, depth)
        bounds = simd.load(held.bounds, 0, LEAF_SIZE)
        depth -= 1
        steps += 1
        lanes &= simd.bits(least <= bounds)
        tied = lanes & simd.bits(least == bounds)
        if tied:  # or identical points would all be compared
            lower = simd.bits(simd.load(held.bound_rows, 0, LEAF_SIZE) < space.lowest[node])
            lanes &= ~(tied & lower)
        if lanes and tree.left[node]:
            depth = descend(space, queries.coordinates, start, walk, depth, node, lanes, unsettled)
            continue
        while lanes:
            lane, other = trailing_zeros(lanes), tree.start[node]
            lanes &= lanes - 1
            found = leaf_squares(space, other, queries.coordinates, start + lane)
            close = whole_leaf(tree, node) & simd.bits(found <= held.bounds[lane])
            if search.own and other == start:
                close &= ~(1 << lane)
            steps += 1 + 2 * simd.count(found <= held.bounds[lane])
            if search.k > _LONGEST_LIST:
                _pile_up(held, lane, search.k, found, tree.order[other:], close)
            else:
                _keep_sorted(held, lane, search.k, found, tree.order[other:], close)
            unsettled &= ~(np.int64(held.bound_rows[lane] != NO_ROW) << lane)
    return steps


@helper(inline=True)
def _keep_sorted(held: Lanes, lane: int, k: int, found: Any, rows: np.ndarray, close: int) -> None:
    best, squares = _shortlist(held, lane), simd.stack_array(LEAF_SIZE, np.float64)
    size, bound, bound_row = held.sizes[lane], held.bounds[lane], held.bound_rows[lane]
    simd.store(squares, 0, found)
    while close:
        place = trailing_zeros(close)
        close &= close - 1
        if before(squares[place], rows[place], bound, bound_row):
            size = min(size + 1, k)
            insert(best, size - 1, squares[place], rows[place])
            if size == k:
                bound, bound_row = best.squares[k - 1], best.rows[k - 1]
                close &= simd.bits(found <= bound)
    held.sizes[lane], held.bounds[lane], held.bound_rows[lane] = size, bound, bound_row


@helper(inline=True)
def _pile_up(held: Lanes, lane: int, k: int, found: Any, rows: np.ndarray, close: int) -> None:
    best, squares = _shortlist(held, lane), simd.stack_array(LEAF_SIZE, np.float64)
    size = held.sizes[lane]
    simd.store(squares, 0, found)
    while close:
        place = trailing_zeros(close)
        close &= close - 1
        best.squares[size], best.rows[size] = squares[place], rows[place]
        size += 1
    if size >= (k if held.bound_rows[lane] == NO_ROW else 2 * k):
        settle(best, size, k - 1, k - 1)
        size, held.bounds[lane], held.bound_rows[lane] = k, best.squares[k - 1], best.rows[k - 1]
    held.sizes[lane] = size


@helper(inline=True)
def _shortlist(held: Lanes, lane: int) -> Shortlist:
    return Shortlist(held.squares[lane], held.rows[lane])


@helper(inline=True)
def _answer(search: Search, query: int, held: Lanes, lane: int) -> None:
    best, size = _shortlist(held, lane), held.sizes[lane]
    first = search.k - search.squares.shape[1]
    if search.k > _LONGEST_LIST:
        settle(best, size, first, search.k - 1)
    for place in range(first, search.k):
        search.squares[query, place - first] = best.squares[place] if place < size else np.inf
    for place in range(search.rows.shape[1]):
        search.rows[query, place] = best.rows[place] if place < size else -1
