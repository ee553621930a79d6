"""Merge sorted runs of times, and the tags that go with them."""

import numpy as np

from fastastro._kernels.jit import kernel


@kernel
def merge_two(
    time: np.ndarray,
    tag: np.ndarray,
    new_time: np.ndarray,
    new_tag: np.ndarray,
    edges: tuple[int, int, int],
) -> None:
    """Merge the two runs between three ``edges``, into the same rows of the new arrays."""
    left, middle, stop = np.uint64(edges[0]), np.uint64(edges[1]), np.uint64(edges[2])
    right, out, one = middle, left, np.uint64(1)
    while left < middle and right < stop:
        # Arithmetic in place of a branch, which would guess wrong half of the time.
        from_right = np.uint64(time[right] < time[left])
        row = left + (right - left) * from_right
        new_time[out], new_tag[out] = time[row], tag[row]
        left, right, out = left + one - from_right, right + from_right, out + one
    for rest in range(left, middle) if left < middle else range(right, stop):
        new_time[out], new_tag[out] = time[rest], tag[rest]
        out += one
