"""The k nearest neighbours, for a leaf of queries at a time.

Distances are squared, and of two at one distance the lower input row is the nearer.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastastro._kernels import simd
from fastastro._kernels.descent import (
    BUDGET,
    Space,
    Walk,
    descend,
    leaf_squares,
    start_at_root,
    whole_leaf,
)
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.tree import LEAF_SIZE, Tree

NO_ROW = 2**62  # above every row, so that any point wins a tie
# Up to this length, sliding along a sorted list mispredicts fewer branches than a heap does.
_LONGEST_LIST = 48


class Search(NamedTuple):
    """What is asked, and the answers by input row of the queries.

    Attributes
    ----------
    own : bool
        Whether the queries are the tree's own points, none of which is its own neighbour.
    limit : float
        The greatest squared distance.
    distances : (m, k) or (m, 1) float64
        With one column, only the last neighbour's distance is kept.
    rows : (m, k) or (m, 0) int64
    """

    own: bool
    limit: float
    distances: np.ndarray
    rows: np.ndarray


@kernel
def find_nearest(
    space: Space,
    queries: Tree,
    search: Search,
    walk: Walk,
    squares: np.ndarray,
    rows: np.ndarray,
    first: int,
    last: int,
) -> int:
    """Answer leaves of queries, as far as the budget goes, and give the first leaf not done.

    ``squares`` and ``rows`` are ``(LEAF_SIZE, k)`` scratch for each query's best, worst first.
    """
    steps = 0
    for leaf in range(first, last):
        squares.fill(search.limit)
        rows.fill(NO_ROW)
        steps += _walk(space, queries, search, walk, squares, rows, leaf)
        start = leaf * LEAF_SIZE
        for lane in range(queries.stop[queries.leaves[leaf]] - start):
            _answer(search, queries.order[start + lane], squares[lane], rows[lane])
        if steps * len(space.sides) > BUDGET:
            return leaf + 1
    return last


@helper
def _walk(
    space: Space,
    queries: Tree,
    search: Search,
    walk: Walk,
    squares: np.ndarray,
    rows: np.ndarray,
    leaf: int,
) -> int:
    tree, start = space.tree, leaf * LEAF_SIZE
    bounds = simd.stack_array(LEAF_SIZE, np.float64)
    bound_rows = simd.stack_array(LEAF_SIZE, np.int64)
    found = simd.stack_array(LEAF_SIZE, np.float64)
    simd.store(bounds, 0, simd.splat(search.limit, LEAF_SIZE))
    simd.store(bound_rows, 0, simd.splat(NO_ROW, LEAF_SIZE))
    unsettled = whole_leaf(queries, queries.leaves[leaf])
    start_at_root(walk, unsettled)
    depth = steps = 0
    while depth >= 0:
        node, lanes = walk.nodes[depth], walk.lanes[depth]
        least = simd.load(walk.least, depth * LEAF_SIZE, LEAF_SIZE)
        bound = simd.load(bounds, 0, LEAF_SIZE)
        depth -= 1
        steps += 1
        lanes &= simd.bits(least <= bound)
        tied = lanes & simd.bits(least == bound)
        if tied:  # or identical points would all be compared
            lanes &= ~(tied & simd.bits(simd.load(bound_rows, 0, LEAF_SIZE) < space.lowest[node]))
        if lanes and tree.left[node]:
            depth = descend(space, queries.coordinates, start, walk, depth, node, lanes, unsettled)
            continue
        while lanes:
            lane = trailing_zeros(lanes)
            lanes &= lanes - 1
            best, best_rows, other = squares[lane], rows[lane], tree.start[node]
            to_leaf = leaf_squares(space, other, queries.coordinates, start + lane)
            close = whole_leaf(tree, node) & simd.bits(to_leaf <= best[0])
            if search.own and other == start:
                close &= ~(1 << lane)
            simd.store(found, 0, to_leaf)
            steps += 1
            while close:
                place = trailing_zeros(close)
                square, row = found[place], tree.order[other + place]
                if _after(best[0], best_rows[0], square, row):
                    _replace_worst(best, best_rows, square, row)
                close &= (close - 1) & simd.bits(to_leaf <= best[0])
                steps += 2
            bounds[lane], bound_rows[lane] = best[0], best_rows[0]
            unsettled &= ~(np.int64(best_rows[0] != NO_ROW) << lane)
    return steps


@helper(inline=True)
def _after(square: float, row: int, other_square: float, other_row: int) -> bool:
    return (square > other_square) | ((square == other_square) & (row > other_row))


@helper(inline=True)
def _replace_worst(squares: np.ndarray, rows: np.ndarray, square: float, row: int) -> None:
    if len(squares) > _LONGEST_LIST:
        _sift(squares, rows, len(squares), square, row)
        return
    one, size = np.uint64(1), np.uint64(len(squares))  # unsigned spares the test for a negative
    place = one
    while place < size and squares[place] > square:
        squares[place - one], rows[place - one] = squares[place], rows[place]
        place += one
    while place < size and squares[place] == square and rows[place] > row:
        squares[place - one], rows[place - one] = squares[place], rows[place]
        place += one
    squares[place - one], rows[place - one] = square, row


@helper
def _sift(squares: np.ndarray, rows: np.ndarray, size: int, square: float, row: int) -> None:
    """Put a neighbour in place of the top of a heap of ``size``."""
    place, child = 0, 1
    while child < size:
        other = min(child + 1, size - 1)
        child += _after(squares[other], rows[other], squares[child], rows[child])
        if not _after(squares[child], rows[child], square, row):
            break
        squares[place], rows[place] = squares[child], rows[child]
        place, child = child, 2 * child + 1
    squares[place], rows[place] = square, row


@helper
def _answer(search: Search, query: int, squares: np.ndarray, rows: np.ndarray) -> None:
    k, columns = len(squares), search.distances.shape[1]
    for taken in range(columns):
        worst = 0 if k > _LONGEST_LIST else taken
        present, column = rows[worst] != NO_ROW, columns - 1 - taken
        search.distances[query, column] = np.sqrt(squares[worst]) if present else np.inf
        if search.rows.shape[1]:
            search.rows[query, column] = rows[worst] if present else -1
        if k > _LONGEST_LIST:
            _sift(squares, rows, k - 1 - taken, squares[k - 1 - taken], rows[k - 1 - taken])
