"""Sort rows into groups, and within them."""

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import kernel

LONGEST = 128
_BLOCK = 4 * simd.LANES


@kernel
def sort_short_segments(values: np.ndarray, offsets: np.ndarray) -> None:
    """Sort in place each ``values[offsets[s] : offsets[s + 1]]`` of at most `LONGEST` values.

    A value's place is the number of smaller ones. Counting them is quadratic, but runs in
    vectors without a branch, which at these lengths beats the sorts that guess wrong half the time.
    """
    copy = simd.stack_array(LONGEST, np.float64)
    place = simd.stack_array(LONGEST, np.int64)
    equals_placed = simd.stack_array(LONGEST, np.int64)
    for i in range(LONGEST):
        copy[i] = 0.0
    for s in range(len(offsets) - 1):
        segment = values[offsets[s] : offsets[s + 1]]
        n = len(segment)
        if n < 2 or n > LONGEST:
            continue
        for i in range(n):
            copy[i] = segment[i]
            equals_placed[i] = 0
        for start in range(0, n, _BLOCK):
            block = simd.load(copy, start, _BLOCK)
            smaller = simd.splat(0, _BLOCK)
            for i in range(n):
                smaller += simd.convert(block > copy[i], np.int64)
            simd.store(place, start, smaller)
        for i in range(n):
            segment[place[i] + equals_placed[place[i]]] = copy[i]
            equals_placed[place[i]] += 1


@kernel
def order_by_slot(slots: np.ndarray, next_place: np.ndarray, order: np.ndarray) -> None:
    """A counting sort: ``next_place[s]`` is where the next row of slot ``s`` goes in ``order``."""
    for row, slot in enumerate(slots):
        order[np.uint64(next_place[slot])] = row
        next_place[slot] += 1
