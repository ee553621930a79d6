"""Sort rows into groups, and within them."""

import numpy as np

from fastastro._core.parallel import run_chunks, spans_by_cost
from fastastro._kernels.sorting import LONGEST, order_by_slot, sort_short_segments

_ROWS_A_CHUNK = 1 << 16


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
