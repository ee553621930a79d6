"""Count the unweighted pairs of two leaves under each edge that they straddle, from their keys.

That takes no square root, search or scatter. A key that is clear of an edge by more than its
rounding error decides its pair. The few rows with a key that is not are done again in float64.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.pairs.bins import EDGES_AT_ONCE, Bins
from fastastro._kernels.pairs.job import Job, Meeting, size_of
from fastastro._kernels.pairs.keys import (
    AXES,
    ERROR,
    KEY_OF_ZERO,
    RADIUS,
    TERMS,
    UNSUITED,
    Frame,
    fill_keys,
    list_rows,
)
from fastastro._kernels.pairs.separations import squared_separations
from fastastro._kernels.simd.saturate import narrow_unordered, saturated_difference
from fastastro._kernels.tree import LEAF_SIZE

_MOST_EDGES = 8 * EDGES_AT_ONCE  # past this, looking up each pair's bin is quicker
_ROWS_AT_ONCE = 8
_KEYS = (LEAF_SIZE + _ROWS_AT_ONCE) * LEAF_SIZE
_PADDING = _ROWS_AT_ONCE * LEAF_SIZE


@helper(inline=True)
def screen(job: Job, frame: Frame, meeting: Meeting, counts: np.ndarray) -> bool:
    """Add the pairs of two leaves to ``counts``, or return False if keys do not suit them."""
    leaf, node, first_slot, slot = meeting
    if not 0 < slot - first_slot <= _MOST_EDGES or len(job.sides) > AXES:
        return False
    rows, keys = simd.stack_array(TERMS, np.float32), simd.stack_array(_KEYS, np.int16)
    in_reach, scale = list_rows(job, frame, node, job.bins.inverse[np.uint64(slot - 1)], rows)
    if in_reach == UNSUITED:
        return False
    least, most = simd.stack_array(_MOST_EDGES, np.int16), simd.stack_array(_MOST_EDGES, np.int16)
    _keys_in_doubt(job.bins, meeting, scale, least, most)
    n_rows = fill_keys(frame, scale, rows, in_reach, keys)
    simd.store(keys, n_rows * LEAF_SIZE, simd.splat(np.int16(32767), _PADDING))

    # A leaf that meets itself holds each pair twice, and each point's with itself.
    own = job.auto and node == leaf
    n_points = size_of(job.tree, leaf)
    remaining = n_points * (n_points - 1) // 2 if own else n_points * size_of(job.others, node)
    while slot > first_slot and remaining:
        k = np.uint64(slot - first_slot - 1)
        under, in_doubt = _count_under(keys, n_rows, least[k], most[k])
        if in_doubt:
            edge = job.bins.squared[slot - 1]
            under -= _overcount(job, meeting, edge, keys, in_reach, (least[k], most[k]))
        if own:
            under = (under - n_points) // 2
        counts[np.uint64(slot)] += remaining - under
        remaining, slot = under, slot - 1
    counts[np.uint64(slot)] += remaining
    return True


@helper(inline=True)
def _keys_in_doubt(
    bins: Bins, meeting: Meeting, scale: float, least: np.ndarray, most: np.ndarray
) -> None:
    """For each straddled edge, the least and greatest key of a pair that may be on either side."""
    for k in range(0, meeting.last_slot - meeting.first_slot, EDGES_AT_ONCE):
        squared = simd.load(bins.squared, meeting.first_slot + k, EDGES_AT_ONCE)
        scaled = simd.minimum(squared * scale * scale, (RADIUS + 0.5) ** 2) + KEY_OF_ZERO
        simd.store(least, k, simd.convert(scaled - ERROR, np.int16))
        simd.store(most, k, simd.convert(scaled + ERROR, np.int16))


@helper(inline=True)
def _count_under(keys: np.ndarray, n_rows: int, least: int, most: int) -> tuple[int, bool]:
    """How many keys are at or under ``most``, and whether any of them is not under ``least``."""
    under, limit = 0, simd.splat(np.int16(most), LEAF_SIZE)
    closest = simd.splat(np.uint8(255), LEAF_SIZE)
    for first in range(0, n_rows, _ROWS_AT_ONCE):
        under += _ROWS_AT_ONCE * LEAF_SIZE
        for row in range(_ROWS_AT_ONCE):
            values = simd.load(keys, (first + row) * LEAF_SIZE, LEAF_SIZE)
            # A byte is enough to tell the sign of a difference, and whether it is nearly zero.
            # With the keys on the right, one instruction both loads and subtracts them.
            room = narrow_unordered(saturated_difference(limit, values))
            under -= simd.count(room < 0)
            closest = simd.minimum(closest, simd.reinterpret(room, np.uint8))
    return under, simd.bits(closest <= most - least) != 0


@helper(inline=True)
def _overcount(
    job: Job, meeting: Meeting, edge: float, keys: np.ndarray, in_reach: int, doubt: tuple[int, int]
) -> int:
    """How many pairs whose keys are in ``doubt`` are not under a squared edge after all."""
    (least, most), excess, row = doubt, 0, 0
    turned = Job(job.others, job.tree, job.auto, job.sides, job.bins, job.measure)
    while in_reach:
        values = simd.load(keys, row * LEAF_SIZE, LEAF_SIZE)
        if simd.bits((values >= least) & (values <= most)):
            position = job.others.start[meeting.node] + trailing_zeros(in_reach)
            exact = squared_separations(turned, position, job.tree.start[meeting.leaf], True)
            excess += simd.count(values <= most) - simd.count(exact < edge)
        in_reach &= in_reach - 1
        row += 1
    return excess
