"""The squared separations of two leaves as 16-bit *keys*, four times as many to a register.

The first leaf is moved to the origin, and both are scaled so that the longest separation of
interest is at most `RADIUS` long. Squared separations are then worked out in float32 as
``p·p + q·q - 2 p·q``, which is one addition and three fused products a pair, and cut to integers.

Before the cut they are within `ERROR` of the scaled float64 ones. The first leaf's points have
``|q| <= 200`` and the others in reach ``|p| <= 456``. In units of 2⁻²⁴, rounding the coordinates
moves a square under 256² by at most ``512 (|p| + |q|)``, and the arithmetic by ``9 p² + 9 q² +
10 |p| |q|``: 0.21 in all. In a periodic box, rounding at the scale of the side adds less than 0.01.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.pairs.job import Job
from fastastro._kernels.simd.saturate import narrow_unordered
from fastastro._kernels.tree import LEAF_SIZE

RADIUS = 255.0  # its square just fits 16 bits
KEY_OF_ZERO = -32768
ERROR = 0.25
UNSUITED = -1
AXES = 3  # at most
TERMS = (AXES + 1) * LEAF_SIZE  # a leaf's coordinates axis by axis, and then their summed squares

_SQUARES = AXES * LEAF_SIZE
_LEAF_RADIUS = 200.0
_LEAST_RADIUS = 4.0  # with fewer keys to tell edges apart, too many pairs would be in doubt
_WIDEST_BOX = 2.0**24 * RADIUS
_WIDEST_RANGE = 1e12  # of a scale in a frame's unit, either way, so that float32 holds its square
_FAR = 1e6  # stands for the padding, whose infinity no integer holds
_EXPONENT = 0x7FF << 52


class Frame(NamedTuple):
    """A leaf about the middle of its box, in a unit of its own size. All its meetings share it."""

    terms: np.ndarray
    middles: np.ndarray
    halves: np.ndarray  # how far the box goes from its middle
    unit: float  # a power of two, so that to divide by it rounds nothing
    greatest_scale: float


@helper(inline=True, fastmath=("contract",))
def frame_of(job: Job, leaf: int, terms: np.ndarray, box: np.ndarray) -> Frame:
    """The frame of a leaf, kept in scratch arrays of `TERMS` float32 and ``2 * AXES`` float64."""
    middles, halves, size = box[:AXES], box[AXES:], 1e-150
    n_axes = min(len(job.sides), AXES)
    for axis in range(n_axes):
        low, high = job.tree.low[leaf, axis], job.tree.high[leaf, axis]
        middles[axis] = middle = low / 2 + high / 2
        halves[axis] = max(high - middle, middle - low)
        size = max(size, halves[axis], abs(middle) * 2.0**-20)
    unit = np.int64(np.float64(size).view(np.int64) & _EXPONENT).view(np.float64)
    squares, corner = simd.splat(np.float32(0), LEAF_SIZE), 0.0
    for axis in range(AXES):
        offsets = simd.splat(np.float32(0), LEAF_SIZE)
        if axis < n_axes:
            values = simd.load(job.tree.coordinates[axis], job.tree.start[leaf], LEAF_SIZE)
            offsets = simd.convert((values - middles[axis]) * (1 / unit), np.float32)
            corner += (halves[axis] / unit) ** 2
        squares += offsets * offsets
        simd.store(terms, axis * LEAF_SIZE, simd.where(offsets < np.inf, offsets, 0))
    simd.store(terms, _SQUARES, squares)
    return Frame(terms, middles, halves, unit, _LEAF_RADIUS / np.sqrt(corner) / unit)


@helper(inline=True, fastmath=("contract",))
def list_rows(
    job: Job, frame: Frame, node: int, inverse: float, rows: np.ndarray
) -> tuple[int, float]:
    """Fill ``rows`` with the `TERMS` of another leaf, given the ``inverse`` of its last edge.

    Give a bit for each point that is in reach, or `UNSUITED` if `ERROR` would not hold; and the
    scale of the keys.
    """
    scale = min(RADIUS * inverse, frame.greatest_scale)
    in_units, shrink, reach = scale * frame.unit, 1 / frame.unit, scale / inverse + 1
    if not (reach > _LEAST_RADIUS and 1 / _WIDEST_RANGE < in_units < _WIDEST_RANGE):
        return UNSUITED, scale  # as when the edge has no inverse
    factor = np.float32(in_units * in_units)
    nearest = squares = simd.splat(np.float32(0), LEAF_SIZE)
    for axis in range(len(job.sides)):
        image, half, side = frame.middles[axis], frame.halves[axis], job.sides[axis]
        if side < np.inf:
            low, high = (
                job.others.low[np.uint64(node), axis],
                job.others.high[np.uint64(node), axis],
            )
            if abs(low - image) > side / 2:
                image += np.copysign(side, low - image)
            to_next_image = side - half - max(high - image, image - low)
            if to_next_image * scale < reach or side * scale > _WIDEST_BOX:
                return UNSUITED, scale
        start = job.others.start[np.uint64(node)]
        values = simd.load(job.others.coordinates[axis], start, LEAF_SIZE)
        offsets = simd.convert(simd.fma(values, shrink, -image * shrink), np.float32)
        simd.store(rows, axis * LEAF_SIZE, offsets * (-2 * factor))
        gap = simd.maximum(abs(offsets), half * shrink) - half * shrink
        nearest += gap * gap
        squares += offsets * offsets
    for axis in range(len(job.sides), AXES):
        simd.store(rows, axis * LEAF_SIZE, simd.splat(np.float32(0), LEAF_SIZE))
    simd.store(rows, _SQUARES, squares * factor + KEY_OF_ZERO)
    return simd.bits(nearest * factor < reach * reach), scale


@helper(inline=True, fastmath=("contract",))
def fill_keys(frame: Frame, scale: float, rows: np.ndarray, in_reach: int, keys: np.ndarray) -> int:
    """Fill a row of `LEAF_SIZE` keys, in any order, for each point in reach; count them."""
    x = simd.load(frame.terms, 0, LEAF_SIZE)
    y = simd.load(frame.terms, LEAF_SIZE, LEAF_SIZE)
    z = simd.load(frame.terms, 2 * LEAF_SIZE, LEAF_SIZE)
    in_units = scale * frame.unit
    squares = simd.minimum(
        simd.load(frame.terms, _SQUARES, LEAF_SIZE) * (in_units * in_units), _FAR
    )
    n_rows = 0
    while in_reach:
        i = trailing_zeros(in_reach)
        in_reach &= in_reach - 1
        row = squares + rows[i + _SQUARES] + rows[i] * x + rows[i + LEAF_SIZE] * y
        row += rows[i + 2 * LEAF_SIZE] * z
        simd.store(keys, n_rows * LEAF_SIZE, narrow_unordered(simd.convert(row, np.int32)))
        n_rows += 1
    return n_rows
