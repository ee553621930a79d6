"""Sums ``Σ c[j] exp(2πik x[j])`` over uneven ``x``, for a block of consecutive ``k`` about zero.

Each point is smeared over a few cells of a periodic grid with a Kaiser-Bessel kernel, the grid is
transformed, and the kernel's own transform is divided out (Dutt & Rokhlin 1993). The error is
below ``ERROR * Σ|c|``.

A long run of frequencies is cut into blocks that stay in the cache. A block's central frequency
goes into the strengths ``c``, so all blocks share the points' footprints, and so do all sums over
the same ``x``. A harmonic multiplies ``x``; a band is a subset of the points. For each sum::

    used = place(plan, t, origin, step, footprints)   # x = (t - origin) * step
    spread(footprints, count, strengths, grid)        # these two once a tile of points
    transform(plan, grid, used, sums)
    sum_at(plan, sums, at), output_at(plan, at)

The outputs are read in the order in which the transform leaves them, which the cache can foresee.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import chebyshev, polynomial

from fastastro._kernels import fft, simd
from fastastro._kernels.fft import Terms
from fastastro._kernels.jit import helper
from fastastro._kernels.simd import LANES

ERROR = 2e-10
TILE = 1024  # the most points that are placed at a time
REACH = 8  # cells on each side of the nearest one
_WIDTH = 2 * REACH + 1
_TRUSTED = 25 / 32  # the share of a transform's outputs that are within ERROR
_SHAPE = np.pi * _WIDTH * (1 - _TRUSTED / 2) * 0.98
_COEFFICIENTS = 12
# A footprint is padded to whole, aligned vectors: a load that straddles two recent stores stalls.
_WINDOW = -(-(_WIDTH + LANES - 1) // LANES) * LANES


class Plan(NamedTuple):
    """The constants for blocks of one size."""

    block: int  # outputs, from k = -block / 2 on
    cells: int
    tables: fft.Tables
    starts: np.ndarray  # the rows that hold them, ascending
    outputs: np.ndarray  # the index in the block of each of those rows' first output
    correction: np.ndarray  # one over the kernel's transform, in the same order
    kernel: np.ndarray  # [cells before the footprint, term of the polynomial, cell]


class Footprints(NamedTuple):
    """For each point of a tile, the first cell of its window and the kernel's values there."""

    first: np.ndarray
    values: np.ndarray


def block_size(rows: int) -> int:
    """For Python: the outputs of one transform of ``rows`` vectors."""
    return int(rows * _TRUSTED / 2) * 2 * LANES


@cache
def make_plan(rows: int) -> Plan:
    """For Python: the plan for transforms of ``rows`` vectors, a power of 4 from 16 on."""
    block, cells = block_size(rows), rows * LANES
    tables, starts = fft.make_tables(rows)
    k = np.arange(block).reshape(-1, LANES) - block // 2
    k = k[np.argsort(starts[k[:, 0] // LANES])]
    root = np.sqrt(_SHAPE**2 - (np.pi * _WIDTH * k.ravel() / cells) ** 2)
    correction = simd.aligned_zeros(block)
    correction[:] = root / (_WIDTH * np.sinh(root))
    starts, outputs = starts[k[:, 0] // LANES], k[:, 0] + block // 2
    return Plan(block, cells, tables, starts, outputs, correction, _kernel_table())


@cache
def _kernel_table() -> np.ndarray:
    """Each cell's value as a polynomial in the point's offset from its nearest cell."""
    offsets = chebyshev.chebpts1(_COEFFICIENTS) / 2
    distance = (np.arange(_WIDTH) - REACH - offsets[:, np.newaxis]) / (_WIDTH / 2)
    terms = polynomial.polyfit(offsets, np.i0(_SHAPE * np.sqrt(1 - distance**2)), _COEFFICIENTS - 1)
    table = simd.aligned_zeros((LANES, _COEFFICIENTS, _WINDOW))
    for padding in range(LANES):
        table[padding, :, padding : padding + _WIDTH] = terms[::-1]
    return table.ravel()


def make_footprints(tiles: int = 1) -> Footprints:
    """For Python: room for so many tiles."""
    return Footprints(np.zeros(tiles * TILE, np.int64), simd.aligned_zeros(tiles * TILE * _WINDOW))


@helper(inline=True)
def footprints_from(footprints: Footprints, point: int) -> Footprints:
    """The footprints from this point on."""
    return Footprints(footprints.first[point:], footprints.values[point * _WINDOW :])


def grid_size(plan: Plan) -> int:
    """For Python: the cells of one sum, and room to run over the end."""
    return plan.cells + _WINDOW


def make_grid(plan: Plan) -> Terms:
    """For Python: the cells of one sum, zero between transforms."""
    return Terms(*simd.aligned_zeros((2, grid_size(plan))))


def make_sums(plan: Plan) -> np.ndarray:
    """For Python: room for one transform's output."""
    return simd.aligned_zeros(2 * plan.cells)


def all_sums(plan: Plan, sums: np.ndarray) -> np.ndarray:
    """For Python: a whole block's outputs, in order."""
    rows = sums.reshape(-1, 2, LANES)[plan.starts // fft.ROW]
    corrected = (rows[:, 0] + 1j * rows[:, 1]) * plan.correction.reshape(-1, LANES)
    return corrected[np.argsort(plan.outputs)].ravel()


@helper
def place(plan: Plan, t: np.ndarray, origin: float, step: float, footprints: Footprints) -> int:
    """Find the footprints of a tile of times, and return how many cells they reach.

    The transform is quickest when few are used: put ``origin`` `REACH` cells before the first time.
    """
    last = np.int64(0)
    for point in range(len(t)):
        turns = (t[point] - origin) * step
        position = (turns - np.floor(turns)) * plan.cells
        nearest = np.rint(position)
        cell = (np.int64(nearest) - REACH) & (plan.cells - 1)
        padding = cell & (LANES - 1)
        footprints.first[point] = cell - padding
        last = max(last, cell - padding)
        for part in range(0, _WINDOW, LANES):
            terms = padding * _COEFFICIENTS * _WINDOW + part
            value = simd.load(plan.kernel, terms)
            for term in range(1, _COEFFICIENTS):
                addend = simd.load(plan.kernel, terms + term * _WINDOW)
                value = simd.fma(value, position - nearest, addend)
            simd.store(footprints.values, point * _WINDOW + part, value)
    return int(last) + _WINDOW


@helper
def spread(footprints: Footprints, count: int, strengths: Terms, grid: Terms) -> None:
    """Add ``count`` placed points to the grid."""
    # Neighbours in time share cells, and would wait for each other's stores: take them far apart.
    stride = (count + 3) // 4
    for start in range(stride):
        point = np.uint64(start)
        while point < np.uint64(count):
            first, row = footprints.first[point], np.int64(point) * _WINDOW
            real, imag = strengths.real[point], strengths.imag[point]
            for part in range(0, _WINDOW, LANES):
                value, at = simd.load(footprints.values, row + part), first + part
                simd.store(grid.real, at, simd.fma(value, real, simd.load(grid.real, at)))
                simd.store(grid.imag, at, simd.fma(value, imag, simd.load(grid.imag, at)))
            point += np.uint64(stride)


@helper
def transform(plan: Plan, grid: Terms, used: int, sums: np.ndarray) -> None:
    """Transform the grid's first ``used`` cells into ``sums``, and clear them."""
    for cell in range(used - plan.cells):  # the grid is periodic
        grid.real[cell] += grid.real[plan.cells + cell]
        grid.imag[cell] += grid.imag[plan.cells + cell]
    fft.transform(plan.tables, grid, min(used, plan.cells), sums)
    for at in range(0, used, LANES):
        simd.store(grid.real, at, simd.splat(0.0))
        simd.store(grid.imag, at, simd.splat(0.0))


@helper(inline=True)
def sum_at(plan: Plan, sums: np.ndarray, at: int) -> tuple[Any, Any]:
    """The real and imaginary parts of a vector of outputs. ``at`` runs up to the block's size."""
    start, correction = find_sum(plan, at)
    real, imag = fft.load_row(sums, start)
    return real * correction, imag * correction


@helper(inline=True)
def find_sum(plan: Plan, at: int) -> tuple[int, Any]:
    """The row in which those outputs stand, and the factors that correct them."""
    return plan.starts[np.uint64(at) // np.uint64(LANES)], simd.load(plan.correction, at)


@helper(inline=True)
def output_at(plan: Plan, at: int) -> int:
    """Where in the block those outputs belong."""
    return plan.outputs[np.uint64(at) // np.uint64(LANES)]
