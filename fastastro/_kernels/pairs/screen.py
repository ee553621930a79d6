"""Count the pairs of two leaves under each edge in 16-bit lanes, and still exactly.

The leaves are moved to the origin and scaled so that the last edge that they straddle is `_RADIUS`
long. Squared separations are then worked out in float32 and cut to whole numbers, the *keys*, of
which a register holds four times as many as of float64. A key that is clear of an edge by more than
the rounding error decides its pair. The few rows with a key that is not are done again in float64.

The error: scaled coordinates are under 2048, so each is off by at most 2⁻¹⁴, and a difference
under 256 by 2⁻¹³ + 2⁻¹⁷. That moves a sum of three squares by at most 0.115, and its own six
roundings add 0.012. In a periodic box, the float64 rounding of the side adds less than 0.01.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.pairs.job import Job, Meeting
from fastastro._kernels.pairs.separations import squared_separations
from fastastro._kernels.tree import LEAF_SIZE

_RADIUS = 255.0  # its square just fits 16 bits
_KEY_OF_ZERO = -32768
_ERROR = 0.25  # bounds the error of a scaled squared separation, with room to spare
_WIDEST_LEAF = 14 * _RADIUS  # keeps the coordinates of points in reach under 2048
_WIDEST_BOX = 2.0**24 * _RADIUS
_FAR = 4096.0  # stands for the padding, whose infinity no integer holds
_MOST_EDGES = 48  # past this, looking up each pair's bin is quicker

_BLOCK = LEAF_SIZE * LEAF_SIZE
_FRAME = 3 * LEAF_SIZE


@helper(inline=True)
def screen(job: Job, meeting: Meeting, counts: np.ndarray) -> bool:
    """Add the pairs of two leaves to ``counts``, or return False if keys do not suit them."""
    leaf, node, first_slot, last_slot = meeting
    if last_slot - first_slot > _MOST_EDGES:
        return False
    scale = job.bins.inverse[last_slot - 1] * _RADIUS
    points, others = simd.stack_array(_FRAME, np.float32), simd.stack_array(_FRAME, np.float32)
    in_reach = _enter_frame(job, meeting, scale, points, others)
    if in_reach < 0:
        return False
    keys, rows = simd.stack_array(_BLOCK, np.int16), simd.stack_array(LEAF_SIZE, np.int64)
    n_rows = _fill_keys(points, others, in_reach, keys, rows)

    n_points = job.tree.stop[leaf] - job.tree.start[leaf]
    remaining = n_points * (job.others.stop[node] - job.others.start[node])
    own = job.auto and node == leaf  # it meets each point, and each pair twice
    if own:
        remaining = (remaining - n_points) // 2
    slot = last_slot
    while slot > first_slot and remaining:
        edge = job.bins.squared[slot - 1]
        scaled = edge * scale * scale + _KEY_OF_ZERO
        least, most = np.int16(scaled - _ERROR), np.int16(scaled + _ERROR)
        under, in_doubt = _count_under(keys, n_rows, least, most)
        if in_doubt:
            for k in range(n_rows):
                row = simd.load(keys, k * LEAF_SIZE, LEAF_SIZE)
                if simd.bits((row >= least) & (row <= most)):
                    position = job.tree.start[leaf] + rows[k]
                    exact = squared_separations(job, position, job.others.start[node], True)
                    under += simd.count(exact < edge) - simd.count(row < least)
        if own:
            under = (under - n_points) // 2
        counts[np.uint64(slot), 0] += remaining - under
        remaining, slot = under, slot - 1
    counts[np.uint64(slot), 0] += remaining
    return True


@helper(inline=True, fastmath=("contract",))
def _enter_frame(job: Job, meeting: Meeting, scale: float, points: Any, others: Any) -> int:
    """Fill both leaves' scaled coordinates, and give a bit for each point in reach of the others.

    Gives -1 if float32 is too coarse for them, or if they meet on both sides of a periodic box.
    """
    leaf, node = np.uint64(meeting.leaf), np.uint64(meeting.node)
    nearest = simd.splat(np.float32(0), LEAF_SIZE)
    for axis in range(len(job.sides)):
        low, high, side = job.tree.low[leaf, axis], job.tree.high[leaf, axis], job.sides[axis]
        width = job.others.high[node, axis] - job.others.low[node, axis]
        center = job.others.low[node, axis] + width / 2
        image = center
        if side < np.inf:
            image += side * np.rint((low - center) / side)
            clearance = side - max(high - image, image - low) - width / 2
            if clearance * scale < _RADIUS + 1 or side * scale > _WIDEST_BOX:
                return -1
        if width * scale > _WIDEST_LEAF:
            return -1
        values = simd.load(job.others.coordinates[axis], job.others.start[node], LEAF_SIZE)
        scaled = simd.convert((values - center) * scale, np.float32)
        simd.store(others, axis * LEAF_SIZE, simd.minimum(scaled, _FAR))
        values = simd.load(job.tree.coordinates[axis], job.tree.start[leaf], LEAF_SIZE)
        scaled = simd.convert((values - image) * scale, np.float32)
        simd.store(points, axis * LEAF_SIZE, scaled)
        gap = simd.maximum(abs(scaled) - width * scale / 2, 0)
        nearest += gap * gap
    if len(job.sides) == 2:
        simd.store(points, 2 * LEAF_SIZE, simd.splat(np.float32(0), LEAF_SIZE))
        simd.store(others, 2 * LEAF_SIZE, simd.splat(np.float32(0), LEAF_SIZE))
    return simd.bits(nearest < (_RADIUS + 1) ** 2)


@helper(fastmath=("contract",), inline=True)
def _fill_keys(points: Any, others: Any, in_reach: int, keys: Any, rows: Any) -> int:
    """One row of keys for each point in reach, whose place in its leaf goes in ``rows``."""
    x = simd.load(others, 0, LEAF_SIZE)
    y = simd.load(others, LEAF_SIZE, LEAF_SIZE)
    z = simd.load(others, 2 * LEAF_SIZE, LEAF_SIZE)
    n_rows = 0
    while in_reach:
        i = trailing_zeros(in_reach)
        in_reach &= in_reach - 1
        dx, dy, dz = points[i] - x, points[i + LEAF_SIZE] - y, points[i + 2 * LEAF_SIZE] - z
        key = simd.convert(dx * dx + _KEY_OF_ZERO + dy * dy + dz * dz, np.int32)
        key = simd.maximum(simd.minimum(key, 32767), -32768)  # both limits make it one instruction
        simd.store(keys, n_rows * LEAF_SIZE, simd.convert(key, np.int16))
        rows[np.uint64(n_rows)] = i
        n_rows += 1
    return n_rows


@helper(inline=True)
def _count_under(keys: Any, n_rows: int, least: int, most: int) -> tuple[int, bool]:
    """How many keys are under ``least``, and whether any is from there to ``most``."""
    under = up_to = simd.splat(np.int16(0), LEAF_SIZE)
    for k in range(n_rows):
        row = simd.load(keys, k * LEAF_SIZE, LEAF_SIZE)
        under += simd.convert(row < least, np.int16)
        up_to += simd.convert(row < most + 1, np.int16)
    return np.int64(simd.total(under)), simd.bits(under != up_to) != 0
