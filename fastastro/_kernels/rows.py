"""Random row numbers, and a user's compiled function applied to them."""

from collections.abc import Callable

import numpy as np

from fastastro._kernels import random, simd
from fastastro._kernels.jit import kernel
from fastastro._kernels.random import PICKS


@kernel
def draw_with_replacement(key: np.uint64, first: int, rows: np.ndarray) -> None:
    """Fill ``rows[r]`` with resample ``first + r``: the one that the built-in statistics see."""
    picks = simd.stack_array(PICKS, np.uint32)
    n = rows.shape[1]
    for r in range(len(rows)):
        state = random.stream(key, first + r)
        start, draws = 0, n
        while start < n:
            state, size, hits = random.draw_block(state, n - start, draws, picks)
            empty = rows[r, n - draws :]
            for hit in range(hits):
                empty[hit] = start + picks[hit]
            start, draws = start + size, draws - hits


@kernel
def draw_subsets(key: np.uint64, first: int, taken: np.ndarray, rows: np.ndarray) -> None:
    """Fill ``rows[r]`` with distinct rows of ``taken``, a mask that is clear before and after.

    This is Floyd's algorithm (Bentley & Floyd 1987, CACM 30, 754): one draw for each row chosen.
    """
    n, size = len(taken), rows.shape[1]
    for r in range(len(rows)):
        state, subset = random.stream(key, first + r), rows[r]
        for k in range(size):
            newest = n - size + k
            state, u = random.uniform(state)
            row = int(u * (newest + 1))
            row += (newest - row) * taken[np.uint64(row)]
            taken[np.uint64(row)] = True
            subset[k] = row
        for k in range(size):
            taken[np.uint64(subset[k])] = False


@kernel
def shuffle(key: np.uint64, first: int, orders: np.ndarray) -> None:
    """Fill each ``orders[r, k]`` with its places in a random order, by stream ``first + r``."""
    for r in range(len(orders)):
        state = random.stream(key, first + r)
        for order in orders[r]:
            order[0] = 0
            for newest in range(1, len(order)):  # Fisher and Yates's shuffle, as the rows arrive
                state, u = random.uniform(state)
                place = np.uint64(int(u * (newest + 1)))
                order[np.uint64(newest)] = order[place]
                order[place] = newest


@kernel
def numbered_partitions(
    numbers: np.ndarray, sizes: np.ndarray, choices: np.ndarray, orders: np.ndarray
) -> None:
    """Deal ``orders[r]`` out to parts of these ``sizes``, in the ``numbers[r]``-th of all the ways.

    The ways go in lexicographic order. Part ``p`` can be filled in ``choices[p]`` of them.
    """
    n, every = orders.shape[1], 1
    for ways in choices:
        every *= ways
    for number, order in zip(numbers, orders):
        for row in range(n):
            order[row] = row
        filled, later = 0, every
        for size, ways in zip(sizes[:-1], choices[:-1]):
            later //= ways
            choice, number = divmod(number, later)
            place, stop = filled, filled + size
            while filled < stop:
                taking = ways * (stop - filled) // (n - place)  # the ways that take this row
                if choice < taking:
                    row = order[place]
                    for passed in range(place, filled, -1):
                        order[passed] = order[passed - 1]
                    order[filled], filled, ways = row, filled + 1, taking
                else:
                    choice, ways = choice - taking, ways - taking
                place += 1


@kernel(cached=False, allocates=True)
def apply(
    function: Callable,
    columns: tuple[np.ndarray, ...],
    rows: tuple[np.ndarray, ...],
    arguments: tuple[np.ndarray, ...],
    out: np.ndarray,
) -> None:
    """``out[r] = function(columns[0][rows[0][r]], ...)``, with ``arguments`` as scratch."""
    for r in range(len(out)):
        for c in range(len(columns)):
            column, chosen, argument = columns[c], rows[c][r], arguments[c]
            for k in range(len(chosen)):
                argument[k] = column[np.uint64(chosen[k])]
        out[r] = function(*arguments)
