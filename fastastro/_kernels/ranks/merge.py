"""Merge sorted runs of times, and the tags that go with them."""

from typing import NamedTuple

import numpy as np

from fastastro._kernels.jit import kernel


class Merge(NamedTuple):
    """The rows of two sorted runs, and the row at which their merger starts."""

    left: int
    left_stop: int
    right: int
    right_stop: int
    out: int


@kernel
def merge_two(
    time: np.ndarray, tag: np.ndarray, new_time: np.ndarray, new_tag: np.ndarray, job: Merge
) -> None:
    """Merge two runs into the new arrays. Of equal times, the left run's come first.

    Each step waits for the one before, so the least and the greatest rows are taken in turn: the
    two chains overlap. Arithmetic stands in for branches, which would guess wrong half the time.
    """
    one = np.uint64(1)
    left, left_stop = np.uint64(job.left), np.uint64(job.left_stop)
    right, right_stop = np.uint64(job.right), np.uint64(job.right_stop)
    front = np.uint64(job.out)
    back = front + (left_stop - left) + (right_stop - right)
    while left < left_stop and right < right_stop:
        for _ in range(min(left_stop - left, right_stop - right)):  # neither end can run out
            from_right = np.uint64(time[right] < time[left])
            row = left + (right - left) * from_right
            new_time[front], new_tag[front] = time[row], tag[row]
            left, right, front = left + one - from_right, right + from_right, front + one

            from_left = np.uint64(time[right_stop - one] < time[left_stop - one])
            row, back = right_stop - one - (right_stop - left_stop) * from_left, back - one
            new_time[back], new_tag[back] = time[row], tag[row]
            left_stop, right_stop = left_stop - from_left, right_stop - one + from_left
    for rest in range(left, left_stop) if left < left_stop else range(right, right_stop):
        new_time[front], new_tag[front] = time[rest], tag[rest]
        front += one
