"""The area that a polygon shares with a shifted copy of itself.

A polygon is the signed sum of the regions below its edges. Two such regions share what is below
the lower edge, and min(a, b) = (a + b - |a - b|) / 2. Summed over closed outlines a and b cancel,
which leaves the area between each two edges that share a range of x. That holds for any shape.
"""

import math
from typing import NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd import LANES

_LEAST_STEP = 1e-3


class Segments(NamedTuple):
    """The edges that are not vertical, sorted by their left ends, which are at ``x`` and ``y``.

    ``sign`` tells the top of the polygon from its bottom. One vector of edges at infinite ``x``
    pads the arrays. A shared area below ``negligible`` is rounding error.
    """

    x: np.ndarray
    y: np.ndarray
    width: np.ndarray
    slope: np.ndarray
    sign: np.ndarray
    negligible: float


@helper
def shared_area(segments: Segments, dx: float, dy: float) -> tuple[float, int]:
    """The area in common with a copy shifted by ``(dx, dy)``, and the steps that it took."""
    one, steps = _between_later_edges(segments, dx, dy, True)
    other, more_steps = _between_later_edges(segments, -dx, -dy, False)
    area = -0.5 * (one + other)
    return area if area > segments.negligible else 0.0, steps + more_steps


@helper(fastmath=("contract",))
def _between_later_edges(segments: Segments, dx: float, dy: float, ties: bool) -> tuple[float, int]:
    """The signed areas between each edge and the edges of the copy that start within its range."""
    total, first, steps = simd.splat(0.0), 0, 0
    for edge in range(len(segments.x) - LANES):
        x, width, slope = segments.x[edge], segments.width[edge], segments.slope[edge]
        while segments.x[first] - x < dx or (not ties and segments.x[first] - x == dx):
            first += 1
        other = first
        while segments.x[other] - x - dx < width:
            offset = simd.load(segments.x, other) - x - dx
            shared = simd.minimum(simd.load(segments.width, other), width - offset)
            left = simd.load(segments.y, other) - segments.y[edge] - dy - slope * offset
            right = left + (simd.load(segments.slope, other) - slope) * shared
            both = abs(left) + abs(right)
            mean_gap = 0.5 * both + simd.minimum(left * right / both, 0.0)  # less if they cross
            sign = simd.load(segments.sign, other) * segments.sign[edge]
            total += simd.where(shared > 0, sign * shared * mean_gap, 0.0)
            other += LANES
            steps += 1
    return simd.total(total), steps


@kernel
def shift_that_clears(
    segments: Segments, perimeter: float, bearing: float, shift: float, longest: float
) -> float:
    """The least shift along a bearing that leaves no shared area, to 0.1%, or one past ``longest``.

    No shift shorter than the given ``shift`` may clear the polygon.
    """
    while shift <= longest:
        area, _ = shared_area(segments, shift * math.cos(bearing), shift * math.sin(bearing))
        if not area:
            break
        # The area cannot shrink faster than half the perimeter sweeps it out.
        shift += max(2 * area / perimeter, _LEAST_STEP * shift)
    return shift
