"""Gaussian sums in a plane, in a time that does not depend on how many points are near.

A Gaussian is the convolution of two Gaussians of half its variance, and the trapezoid rule takes
that integral almost exactly. So points are spread on a grid with the one, and places read the grid
with the other. Lengths are in bandwidths, and the origin is at the middle of the grid.
"""

import math
from typing import Any

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.density.terms import TRUSTED
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd.elementary import exp

STEP = 15 / 32  # at which the trapezoid rule is off by a relative 4e-10 on each axis
_STENCIL = 24  # nodes on each axis; those left out hold less than 3e-14 of a kernel's peak
# Along a row the stencil starts at a multiple of this, since a store across two vectors' places
# takes twice as long. The grid's rows are a multiple of it too.
ALIGNMENT = 4
_COLUMNS = _STENCIL + ALIGNMENT
_STRIDE = ALIGNMENT * STEP
_RATIO_OF_RATIOS = math.exp(-2 * _STRIDE**2)
_EDGE = _STENCIL // 2 + 1  # nodes: a point this far inside the grid has its stencil on it
MARGIN = 32  # nodes: a place this far inside the grid is out of reach of any point left off it


@helper(inline=True, fastmath=("contract",))
def _stencil(position: float, alignment: int, heights: np.ndarray) -> np.int64:
    """The first node near a position, which is in steps. Fills in the heights from there on.

    Along even steps a Gaussian's ratios have a constant ratio, which spares most exponentials.
    """
    first = (np.int64(position) - (_STENCIL // 2 - 1)) & -alignment
    offsets = (simd.lane_numbers(np.float64, ALIGNMENT) + (first - position)) * STEP
    values, ratios = exp(-offsets * offsets), exp(-_STRIDE * (2 * offsets + _STRIDE))
    for node in range(0, len(heights), ALIGNMENT):
        simd.store(heights, node, values)
        values *= ratios
        ratios *= _RATIO_OF_RATIOS
    return first


@helper(inline=True)
def _columns(values: np.ndarray, first: int) -> tuple[Any, Any, Any]:
    """One row of a stencil, in vectors whose lanes are powers of two."""
    return (
        simd.load(values, first, 16),
        simd.load(values, first + 16, 8),
        simd.load(values, first + 24, 4),
    )


@helper(inline=True)
def _locate(grid: np.ndarray, point: np.ndarray, scale: float, margin: int) -> tuple:
    """A point's position in steps, and whether that is ``margin`` nodes inside the grid."""
    n_rows, n_columns = grid.shape
    u, v = point[0] * scale + n_rows // 2, point[1] * scale + n_columns // 2
    return u, v, margin <= u < n_rows - margin and margin <= v < n_columns - margin


@kernel(fastmath=("contract",))
def spread(
    points: np.ndarray,
    weights: np.ndarray,
    bandwidth: float,
    share: int,
    n_shares: int,
    grid: np.ndarray,
) -> None:
    """Add the points that fit on the grid to every ``n_shares``-th row, a power of two.

    Threads that share out the rows so get equal work, and each node still adds its terms in order.
    """
    down, across = simd.stack_array(_STENCIL, np.float64), simd.stack_array(_COLUMNS, np.float64)
    for point in range(len(points)):
        u, v, fits = _locate(grid, points[point], 1 / (STEP * bandwidth), _EDGE)
        if not fits:
            continue
        top, first = _stencil(u, 1, down), _stencil(v, ALIGNMENT, across)
        left, middle, right = _columns(across, 0)
        row = (share - top) & (n_shares - 1)
        while row < _STENCIL:
            weight, node = (
                weights[point] * down[np.uint64(row)],
                (top + row) * grid.shape[1] + first,
            )
            lefts, middles, rights = _columns(grid, node)
            simd.store(grid, node, lefts + weight * left)
            simd.store(grid, node + 16, middles + weight * middle)
            simd.store(grid, node + 24, rights + weight * right)
            row += n_shares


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
    down, across = simd.stack_array(_STENCIL, np.float64), simd.stack_array(_COLUMNS, np.float64)
    least = TRUSTED * total_weight
    for place in range(len(places)):
        beside, log_sums[place] = log_sums[place], np.nan
        u, v, fits = _locate(grid, places[place], 1 / (STEP * bandwidth), MARGIN)
        if not fits:
            continue
        top, first = _stencil(u, 1, down), _stencil(v, ALIGNMENT, across)
        lefts, middles, rights = simd.splat(0.0, 16), simd.splat(0.0, 8), simd.splat(0.0, 4)
        for row in range(_STENCIL):
            left, middle, right = _columns(grid, (top + row) * grid.shape[1] + first)
            lefts += down[row] * left
            middles += down[row] * middle
            rights += down[row] * right
        left, middle, right = _columns(across, 0)
        total = simd.total(lefts * left) + simd.total(middles * middle) + simd.total(rights * right)
        total *= STEP**2 * 2 / math.pi
        if total >= least or total + math.exp(beside) >= least:
            log_sums[place] = math.log(total)
