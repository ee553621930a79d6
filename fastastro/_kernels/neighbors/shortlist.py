"""Keep one query's k best neighbours: the least squares, and of equal ones the lowest rows.

A few are kept in a sorted list. Many are piled up unsorted and thinned now and then, which costs
each a few steps without a branch, where a heap would cost it a chain of log k.
"""

from typing import NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.tree import MAX_DEPTH

_ONE = np.uint64(1)  # unsigned indices spare the test for a negative one


class Shortlist(NamedTuple):
    """Squared distances and input rows, side by side."""

    squares: np.ndarray
    rows: np.ndarray


@helper(inline=True)
def before(square: float, row: int, other_square: float, other_row: int) -> bool:
    """Whether one neighbour is better than another."""
    return (square < other_square) | ((square == other_square) & (row < other_row))


@helper(inline=True)
def insert(best: Shortlist, last: int, square: float, row: int) -> None:
    """Put a neighbour into the sorted list that ends at ``last``, and drop the one there."""
    squares, rows = best
    place = np.uint64(last)
    while place and squares[place - _ONE] > square:
        squares[place], rows[place] = squares[place - _ONE], rows[place - _ONE]
        place -= _ONE
    while place and squares[place - _ONE] == square and rows[place - _ONE] > row:
        squares[place], rows[place] = squares[place - _ONE], rows[place - _ONE]
        place -= _ONE
    squares[place], rows[place] = square, row


@helper
def settle(best: Shortlist, size: int, first: int, last: int) -> None:
    """Quicksort the first ``size``, only enough to put right the places ``first`` to ``last``."""
    starts, stops = simd.stack_array(MAX_DEPTH, np.int64), simd.stack_array(MAX_DEPTH, np.int64)
    starts[0], stops[0] = 0, size
    depth, draw = 0, np.uint64(size)
    while depth >= 0:
        start, stop = starts[depth], stops[depth]
        depth -= 1
        while stop - start > 1 and start <= last and first < stop:
            draw = draw * np.uint64(6364136223846793005) + _ONE
            pivot = start + (np.int64(draw >> np.uint64(33)) * (stop - start) >> 31)
            middle = _partition(best, start, stop, pivot)
            depth += 1  # the longer side waits, so that few ever do
            if middle - start > stop - middle:
                starts[depth], stops[depth], start = start, middle, middle + 1
            else:
                starts[depth], stops[depth], stop = middle + 1, stop, middle


@helper(inline=True)
def _partition(best: Shortlist, start: int, stop: int, pivot: int) -> int:
    """Move the better ones ahead of the one at ``pivot``, and give its new place."""
    squares, rows = best
    square, row, end = squares[pivot], rows[pivot], np.uint64(stop - 1)
    squares[pivot], rows[pivot] = squares[end], rows[end]
    middle = np.uint64(start)
    for place in range(np.uint64(start), end):
        other_square, other_row = squares[place], rows[place]
        squares[place], rows[place] = squares[middle], rows[middle]
        squares[middle], rows[middle] = other_square, other_row
        middle += np.uint64(before(other_square, other_row, square, row))
    squares[end], rows[end] = squares[middle], rows[middle]
    squares[middle], rows[middle] = square, row
    return int(np.int64(middle))
