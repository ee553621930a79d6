"""The squared separations of two leaves as 16-bit *keys*, four times as many to a register.

The leaves are moved to the origin and scaled so that the longest separation of interest is `RADIUS`
long. Squared separations are then worked out in float32, and cut to whole numbers.

Before the cut they are within `ERROR` of the scaled float64 ones. Coordinates are under 2048, so
each is off by at most 2⁻¹⁴, and a difference under 256 by 2⁻¹³ + 2⁻¹⁷. That moves a sum of three
squares by at most 0.115, and its own six roundings add 0.012. In a periodic box, rounding at the
scale of the side adds less than 0.01.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.pairs.job import Job, Meeting
from fastastro._kernels.simd.saturate import narrow_unordered
from fastastro._kernels.tree import LEAF_SIZE

RADIUS = 255.0  # its square just fits 16 bits
KEY_OF_ZERO = -32768
ERROR = 0.25
UNSUITED = -1
AXES = 3  # at most

_WIDEST_LEAF = 14 * RADIUS  # keeps the coordinates of the points in reach under 2048
_WIDEST_BOX = 2.0**24 * RADIUS
_FAR = 4096.0  # stands for the padding, whose infinity no integer holds
_COORDINATES = AXES * LEAF_SIZE


class Keys(NamedTuple):
    """A row of `LEAF_SIZE` keys, in no particular order, for each point that is in reach."""

    values: np.ndarray
    points: np.ndarray  # each row's place in its leaf


@helper(inline=True, fastmath=("contract",))
def fill_keys(job: Job, meeting: Meeting, scale: float, keys: Keys) -> int:
    """Fill ``keys`` and give the number of rows, or `UNSUITED` if `ERROR` would not hold."""
    points = simd.stack_array(_COORDINATES, np.float32)
    others = simd.stack_array(_COORDINATES, np.float32)
    in_reach = _move_and_scale(job, meeting, scale, points, others)
    if in_reach == UNSUITED:
        return UNSUITED
    x = simd.load(others, 0, LEAF_SIZE)
    y = simd.load(others, LEAF_SIZE, LEAF_SIZE)
    z = simd.load(others, 2 * LEAF_SIZE, LEAF_SIZE)
    n_rows = 0
    while in_reach:
        i = trailing_zeros(in_reach)
        in_reach &= in_reach - 1
        dx, dy, dz = points[i] - x, points[i + LEAF_SIZE] - y, points[i + 2 * LEAF_SIZE] - z
        row = simd.convert(dx * dx + KEY_OF_ZERO + dy * dy + dz * dz, np.int32)
        simd.store(keys.values, n_rows * LEAF_SIZE, narrow_unordered(row))
        keys.points[n_rows] = i
        n_rows += 1
    return n_rows


@helper(inline=True, fastmath=("contract",))
def _move_and_scale(
    job: Job, meeting: Meeting, scale: float, points: np.ndarray, others: np.ndarray
) -> int:
    """Fill both leaves' coordinates, and give a bit for each point in reach of the others' box."""
    leaf, node = np.uint64(meeting.leaf), np.uint64(meeting.node)
    nearest = simd.splat(np.float32(0), LEAF_SIZE)
    for axis in range(len(job.sides)):
        half = (job.others.high[node, axis] - job.others.low[node, axis]) / 2
        center = image = job.others.low[node, axis] + half
        if 2 * half * scale > _WIDEST_LEAF:
            return UNSUITED
        side = job.sides[axis]
        if side < np.inf:
            low, high = job.tree.low[leaf, axis], job.tree.high[leaf, axis]
            if abs(low - center) > side / 2:
                image += np.copysign(side, low - center)
            to_next_image = side - half - max(high - image, image - low)
            if to_next_image * scale < RADIUS + 1 or side * scale > _WIDEST_BOX:
                return UNSUITED
        values = simd.load(job.others.coordinates[axis], job.others.start[node], LEAF_SIZE)
        scaled = simd.convert((values - center) * scale, np.float32)
        simd.store(others, axis * LEAF_SIZE, simd.minimum(scaled, _FAR))
        values = simd.load(job.tree.coordinates[axis], job.tree.start[leaf], LEAF_SIZE)
        scaled = simd.convert((values - image) * scale, np.float32)
        simd.store(points, axis * LEAF_SIZE, scaled)
        gap = abs(scaled) - simd.minimum(abs(scaled), half * scale)
        nearest += gap * gap
    for axis in range(len(job.sides), AXES):
        simd.store(points, axis * LEAF_SIZE, simd.splat(np.float32(0), LEAF_SIZE))
        simd.store(others, axis * LEAF_SIZE, simd.splat(np.float32(0), LEAF_SIZE))
    return simd.bits(nearest < (RADIUS + 1) ** 2)
