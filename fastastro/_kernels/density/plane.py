"""Gaussian sums in a plane, in a time that does not depend on how many points are near.

A Gaussian is the convolution of two Gaussians of half its variance, and the trapezoid rule takes
that integral almost exactly. So points are spread on a grid with the one, and places read the grid
with the other. Lengths are in bandwidths, and the origin is at the middle of the grid.
"""

import math
from typing import Any

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.density.terms import TRUSTED, gaussian
from fastastro._kernels.jit import helper, kernel

STEP = 15 / 32  # at which the trapezoid rule is off by a relative 4e-10 on each axis
_STENCIL = 24  # nodes on each axis; those left out hold less than 3e-14 of a kernel's peak
MARGIN = 32  # nodes: a place this far inside the grid is out of reach of any point left off it
_PART = 8  # lanes, a third of the stencil


@helper(inline=True, fastmath=("contract",))
def _stencil(position: float) -> tuple[Any, Any, Any, Any]:
    """The first node near a position, which is in steps, and the weights of all, in three parts."""
    first = np.int64(position) - (_STENCIL // 2 - 1)
    offsets = simd.lane_numbers(np.float64, _PART) + (first - position)
    left, middle, right = offsets * STEP, (offsets + _PART) * STEP, (offsets + 2 * _PART) * STEP
    return (
        first,
        gaussian(2 * left * left, 0.0),
        gaussian(2 * middle * middle, 0.0),
        gaussian(2 * right * right, 0.0),
    )


@helper(inline=True)
def _row_weights(position: float, weights: np.ndarray) -> int:
    first, left, middle, right = _stencil(position)
    simd.store(weights, 0, left)
    simd.store(weights, _PART, middle)
    simd.store(weights, 2 * _PART, right)
    return first


@helper(inline=True)
def _locate(grid: np.ndarray, point: np.ndarray, scale: float, margin: int) -> tuple:
    """A point's position in steps, and whether that is ``margin`` nodes inside the grid."""
    n_rows, n_columns = grid.shape
    u, v = point[0] * scale + n_rows // 2, point[1] * scale + n_columns // 2
    return u, v, margin <= u < n_rows - margin and margin <= v < n_columns - margin


@kernel(fastmath=("contract",))
def spread(points: np.ndarray, weights: np.ndarray, bandwidth: float, grid: np.ndarray) -> None:
    """Add to the grid the points that fit on it."""
    row_weights = simd.stack_array(_STENCIL, np.float64)
    for point in range(len(points)):
        u, v, fits = _locate(grid, points[point], 1 / (STEP * bandwidth), _STENCIL // 2)
        if not fits:
            continue
        top = _row_weights(u, row_weights)
        first, left, middle, right = _stencil(v)
        for row in range(_STENCIL):
            weight, node = weights[point] * row_weights[row], (top + row) * grid.shape[1] + first
            _add(grid, node, weight * left)
            _add(grid, node + _PART, weight * middle)
            _add(grid, node + 2 * _PART, weight * right)


@helper(inline=True, fastmath=("contract",))
def _add(grid: np.ndarray, node: int, values: Any) -> None:
    simd.store(grid, node, simd.load(grid, node, _PART) + values)


@kernel(fastmath=("contract",))
def read_log_sums(
    grid: np.ndarray,
    total_weight: float,
    bandwidth: float,
    places: np.ndarray,
    log_sums: np.ndarray,
) -> None:
    """The log of the sum of ``w exp(-distance**2 / 2)``, or NaN where the grid cannot tell it.

    On entry ``log_sums`` holds the log of whatever each sum will be added to.
    """
    row_weights = simd.stack_array(_STENCIL, np.float64)
    for place in range(len(places)):
        beside, log_sums[place] = math.exp(log_sums[place]), np.nan
        u, v, fits = _locate(grid, places[place], 1 / (STEP * bandwidth), MARGIN)
        if not fits:
            continue
        top = _row_weights(u, row_weights)
        first, left, middle, right = _stencil(v)
        lefts = middles = rights = simd.splat(0.0, _PART)
        for row in range(_STENCIL):
            node = (top + row) * grid.shape[1] + first
            lefts += row_weights[row] * simd.load(grid, node, _PART)
            middles += row_weights[row] * simd.load(grid, node + _PART, _PART)
            rights += row_weights[row] * simd.load(grid, node + 2 * _PART, _PART)
        total = simd.total(lefts * left + middles * middle + rights * right) * STEP**2 * 2 / math.pi
        if total + beside >= TRUSTED * total_weight:
            log_sums[place] = math.log(total)
