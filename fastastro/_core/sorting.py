"""Sort the rows of every group."""

import numpy as np

from fastastro._core.parallel import run_chunks, spans_by_cost
from fastastro._kernels.sorting import LONGEST, sort_short_segments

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
