"""Put the rows of all groups in one order of time."""

from functools import partial
from itertools import pairwise

import numpy as np

from fastastro._core.parallel import run_chunks
from fastastro._kernels.ranks.logrank import Sample
from fastastro._kernels.ranks.merge import Merge, merge_two
from fastastro.survival.curves import sorted_times
from fastastro.survival.variables import Variable

_LONG = 1 << 16  # rows, from which merging is worth threads


def in_order(variable: Variable, sizes: np.ndarray, workers: int) -> tuple[Sample, np.ndarray]:
    """The rows by time, and each group's count of limits. They are given group after group.

    To sort each group's detections and limits apart, and merge them, is faster than `np.argsort`.
    """
    offsets = np.append(0, np.cumsum(sizes))
    time, cuts = sorted_times(variable.values, ~variable.detected, variable.sign, offsets, workers)
    lengths, edges = np.diff(cuts), cuts.tolist()
    run = np.arange(len(lengths), dtype=np.uint8).repeat(lengths)
    new_time, new_run = np.empty_like(time), np.empty_like(run)
    while len(edges) > 2:
        edges += edges[-1:] * (1 - len(edges) % 2)  # an odd run is merged with an empty one
        pairs = zip(edges[:-1:2], edges[1::2], edges[2::2])
        jobs = [job for pair in pairs for job in _pieces(time, *pair)]
        merge = partial(merge_two, time, run, new_time, new_run)
        run_chunks(merge, jobs, workers if len(time) >= _LONG else 1)
        time, run, new_time, new_run, edges = new_time, new_run, time, run, edges[::2]
    return Sample(time, run & 1 == 0, run >> 1), lengths[1::2]


def _pieces(time: np.ndarray, start: int, middle: int, stop: int) -> list[Merge]:
    """The merging of two neighbouring runs, cut at shared times so that threads can share it."""
    inner = np.arange(start + _LONG, middle, _LONG)
    lefts = [start, *inner.tolist(), middle]
    rights = [middle, *(middle + time[middle:stop].searchsorted(time[inner])).tolist(), stop]
    return [
        Merge(*left, *right, left[0] + right[0] - middle)
        for left, right in zip(pairwise(lefts), pairwise(rights))
    ]
