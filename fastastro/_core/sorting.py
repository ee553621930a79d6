"""Sort values on threads, and rows into groups and within them."""

import numpy as np

from fastastro._core.parallel import run_chunks, spans_by_cost, thread_count
from fastastro._kernels.sorting import LONGEST, order_by_slot, sort_short_segments

_ROWS_A_CHUNK = 1 << 16


def sorted_copy(values: np.ndarray, workers: int | None) -> np.ndarray:
    """``np.sort(values)``. A long array is cut at its median until each thread has a piece."""
    result = values.copy()
    pieces = [result]
    while len(pieces[0]) > _ROWS_A_CHUNK and 2 * len(pieces) <= thread_count(workers):
        run_chunks(lambda piece: piece.partition(len(piece) // 2), pieces, workers)
        pieces = [half for piece in pieces for half in np.split(piece, [len(piece) // 2])]
    run_chunks(np.ndarray.sort, pieces, workers if len(pieces) > 1 else None)
    return result


def sort_segments(values: np.ndarray, offsets: np.ndarray, workers: int | None) -> None:
    """Sort each ``values[offsets[s] : offsets[s + 1]]`` in place. None may hold a NaN."""
    sizes = np.diff(offsets)

    def sort(span: tuple[int, int]) -> None:
        start, stop = span
        sort_short_segments(values, offsets[start : stop + 1])
        for s in start + np.flatnonzero(sizes[start:stop] > LONGEST):
            values[offsets[s] : offsets[s + 1]].sort()

    run_chunks(sort, spans_by_cost(sizes, _ROWS_A_CHUNK), workers)


def order_dense_labels(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """The stable sorting order of ``keys``, their distinct values and where each starts.

    It takes linear time, and so is for integers that span few values; None for any others.
    """
    if keys.dtype.kind not in "iu" or not len(keys):
        return None
    least = keys.min()
    if int(keys.max()) - int(least) > len(keys) // 4:
        return None
    slots = np.subtract(keys, least, dtype=np.int64, casting="unsafe")  # wraps as the keys do
    counts = np.bincount(slots)
    next_place = np.cumsum(counts) - counts
    starts, order = next_place[counts > 0], np.empty(len(keys), np.int64)
    order_by_slot(slots, next_place, order)
    return order, keys[order[starts]], starts
