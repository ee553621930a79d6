"""The normal equations of a fit with harmonics and bands, solved for one frequency a lane.

All points share a constant and ``nterms`` harmonics. With bands, each also has columns of its own
(usually a constant, a cosine and a sine), held towards zero by a ridge (VanderPlas & Ivezić 2015).
Bands do not couple to each other, so each is eliminated by itself and the cost is linear in them.
Any column may have a ridge, and an infinite one leaves it out of the fit.

Seen from one band, the columns are its own, the shared ones, and last the values. Only the lower
triangle is used.
"""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.lomb_scargle.curve import Curve
from fastastro._kernels.simd import LANES

WIDE = 8 * LANES  # several registers at a time hide the divisions and the loops' bookkeeping


class Model(NamedTuple):
    """A curve sorted by band, each band less its mean and padded to whole vectors."""

    curve: Curve
    starts: np.ndarray  # of each band, and the end of the last
    weights: np.ndarray  # each band's total
    signals: np.ndarray  # the same, which is zero if the mean was the band's own
    nterms: int
    own: int  # the columns that a band has to itself
    ridges: np.ndarray  # of the columns that one band sees
    is_plain: bool  # one band less its own mean, and no ridge
    same_time: float  # how far apart rounding may have put two equal times


class System(NamedTuple):
    """Scratch for `WIDE` frequencies."""

    matrix: np.ndarray  # [column, row, lane]: every band's own columns, then the shared ones
    bands: int  # those with columns of their own, which a lone band does not need
    own: int
    size: int  # the columns that one band sees


def make_system(nterms: int, bands: int, own: int) -> System:
    """For Python: room for the equations."""
    bands, size = bands if bands > 1 else 0, own + 2 * nterms + 2
    return System(simd.aligned_zeros((own * bands + size - own) * size * WIDE), bands, own, size)


@helper(inline=True)
def column_start(system: System, band: int, column: int) -> int:
    """Where a column begins in the matrix."""
    own = system.own
    stored = own * band + column if column < own else own * system.bands + column - own
    return stored * system.size * WIDE


@helper(inline=True)
def entry(system: System, start: int, row: int) -> Any:
    """One row of the column that begins at ``start``."""
    return simd.load(system.matrix, start + row * WIDE, WIDE)


@helper(inline=True)
def explained(system: System) -> Any:
    """After `eliminate`: the fall in χ², which the last corner has gathered from zero."""
    return simd.minimum(abs(pivot_of(system, system.size - 1)), 1.0)


@helper
def eliminate(system: System, ridges: np.ndarray) -> Any:
    """Add the ridges, and factor the matrix in place as L D Lᵀ. Returns the least pivot."""
    least = simd.splat(1.0, WIDE)
    for band in range(system.bands + 1):
        is_own = band < system.bands
        # A shared column depends on all that are stored before it, and a band's own on its own.
        earliest = column_start(system, band if is_own else 0, 0)
        for column in range(0 if is_own else system.own, system.own if is_own else system.size):
            start = column_start(system, band, column)
            pivot = _eliminate_column(system, earliest, start, column, ridges[column])
            if column < system.size - 1:
                least = simd.where(pivot < least, pivot, least)
    return least


@helper(inline=True, fastmath=("contract",))
def _eliminate_column(system: System, earliest: int, start: int, column: int, ridge: float) -> Any:
    """Each entry gathers its terms in registers. Row 0 of a finished column holds 1 / pivot."""
    stride = system.size * WIDE
    pivot, earlier = entry(system, start, column) + ridge, earliest
    while earlier < start:  # unlike a range, this is not unrolled, which a few turns cannot repay
        value = entry(system, earlier, column)
        factor = value * entry(system, earlier, 0)
        simd.store(system.matrix, earlier + column * WIDE, factor)
        pivot, earlier = pivot - value * factor, earlier + stride
    simd.store(system.matrix, start + column * WIDE, pivot)
    if column < system.size - 1:
        simd.store(system.matrix, start, 1.0 / pivot)
    for row in range(column + 1, system.size):
        value, earlier = entry(system, start, row), earliest
        while earlier < start:
            value = value - entry(system, earlier, row) * entry(system, earlier, column)
            earlier += stride
        simd.store(system.matrix, start + row * WIDE, value)
    return pivot


@helper(inline=True)
def pivot_of(system: System, column: int) -> Any:
    """After `eliminate`: the pivot of a shared column."""
    return entry(system, column_start(system, 0, column), column)


@helper(fastmath=("contract",))
def substitute(system: System, band: int, first: int, stop: int) -> None:
    """After `eliminate`, leave the coefficients of these columns in their last row.

    The shared columns must come before any band's own.
    """
    last = system.size - 1
    for column in range(stop - 1, first - 1, -1):
        start = column_start(system, band, column)
        value = entry(system, start, last)
        for later in range(last - 1, column, -1):
            value = value - entry(system, start, later) * coefficient(system, band, later)
        simd.store(system.matrix, start + last * WIDE, value)


@helper(inline=True)
def coefficient(system: System, band: int, column: int) -> Any:
    """After `substitute`: the fitted coefficient of a column."""
    return entry(system, column_start(system, band, column), system.size - 1)
