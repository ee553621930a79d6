"""Sums ``Σ c[j] exp(2πik x[j])`` over uneven ``x``, for a block of consecutive ``k`` about zero.

Each point is smeared over a few cells of a periodic grid with a Kaiser-Bessel kernel, the grid is
transformed, and the kernel's own transform is divided out (Dutt & Rokhlin 1993). The error is
below ``ERROR * Σ|c|``. A plan in float32 has twice the lanes and a kernel half as wide, and its
error is below ``rough_error(plan) * Σ|c|``.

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
ROUGH_REACH = 4  # in float32
_ROUGH_KERNEL_ERROR = 3e-5
_TRUSTED = 25 / 32  # the share of a transform's outputs that are within ERROR
_SHAPE_A_CELL = np.pi * (1 - _TRUSTED / 2) * 0.98
_COEFFICIENTS = 12
# A footprint is padded to whole, aligned vectors: a load that straddles two recent stores stalls.
_WINDOW, _ROUGH_WINDOW = 2 * REACH + LANES, 2 * ROUGH_REACH + LANES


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


def block_size(rows: int, dtype: type = np.float64) -> int:
    """For Python: the outputs of one transform of ``rows`` vectors."""
    return int(rows * _TRUSTED / 2) * 2 * fft.lanes_of(dtype)


@cache
def make_plan(rows: int, dtype: type = np.float64) -> Plan:
    """For Python: the plan for transforms of ``rows`` vectors, a power of 4 from 16 on."""
    lanes, reach = fft.lanes_of(dtype), REACH if dtype is np.float64 else ROUGH_REACH
    block, cells, width = block_size(rows, dtype), rows * lanes, 2 * reach + 1
    tables, starts = fft.make_tables(rows, dtype)
    k = np.arange(block).reshape(-1, lanes) - block // 2
    k = k[np.argsort(starts[k[:, 0] // lanes])]
    root = width * np.sqrt(_SHAPE_A_CELL**2 - (np.pi * k.ravel() / cells) ** 2)
    correction = simd.aligned_zeros(block, dtype)
    correction[:] = root / (width * np.sinh(root))
    starts, outputs = starts[k[:, 0] // lanes], k[:, 0] + block // 2
    return Plan(block, cells, tables, starts, outputs, correction, _kernel_table(reach))


def rough_error(plan: Plan) -> float:
    """For Python: the error of a plan in float32, if every rounding goes the wrong way.

    The grid is summed in float64, so the number of points plays no part. A term is rounded up to
    four times a fold and seven times a pass, and the correction magnifies that at a block's ends.
    """
    folds, passes = plan.cells // plan.tables.rows - 1, plan.tables.rows.bit_length() // 2
    gain = float(plan.correction.max() / plan.correction.min())
    return _ROUGH_KERNEL_ERROR + gain * (6 + 4 * folds + 7 * passes) * 2.0**-24


@cache
def _kernel_table(reach: int) -> np.ndarray:
    """Each cell's value as a polynomial in the point's offset from its nearest cell."""
    offsets = chebyshev.chebpts1(_COEFFICIENTS) / 2
    width = 2 * reach + 1
    distance = (np.arange(width) - reach - offsets[:, np.newaxis]) / (width / 2)
    values = np.i0(_SHAPE_A_CELL * width * np.sqrt(1 - distance**2))
    terms = polynomial.polyfit(offsets, values, _COEFFICIENTS - 1)
    table = simd.aligned_zeros((LANES, _COEFFICIENTS, 2 * reach + LANES))
    for padding in range(LANES):
        table[padding, :, padding : padding + width] = terms[::-1]
    return table.ravel()


def make_footprints(tiles: int = 1, dtype: type = np.float64) -> Footprints:
    """For Python: room for so many tiles."""
    window = _WINDOW if dtype is np.float64 else _ROUGH_WINDOW
    values = simd.aligned_zeros(tiles * TILE * window, dtype)
    return Footprints(np.zeros(tiles * TILE, np.int64), values)


@helper(inline=True)
def _window(values: np.ndarray) -> int:
    return _WINDOW if simd.lanes_for(values) == LANES else _ROUGH_WINDOW


@helper(inline=True)
def footprints_from(footprints: Footprints, point: int) -> Footprints:
    """The footprints from this point on."""
    values = footprints.values
    return Footprints(footprints.first[point:], values[point * _window(values) :])


def grid_size(plan: Plan) -> int:
    """For Python: the cells of one sum, and room to run over the end."""
    return plan.cells + _WINDOW


def make_grid(plan: Plan) -> Terms:
    """For Python: the cells of one sum, zero between transforms."""
    return Terms(*simd.aligned_zeros((2, grid_size(plan))))


def make_sums(plan: Plan) -> np.ndarray:
    """For Python: room for one transform's output."""
    return simd.aligned_zeros(2 * plan.cells, plan.correction.dtype)


def all_sums(plan: Plan, sums: np.ndarray) -> np.ndarray:
    """For Python: a whole block's outputs, in order."""
    lanes = plan.cells // plan.tables.rows
    rows = sums.reshape(-1, 2, lanes)[plan.starts // (2 * lanes)]
    corrected = (rows[:, 0] + 1j * rows[:, 1]) * plan.correction.reshape(-1, lanes)
    return corrected[np.argsort(plan.outputs)].ravel()


@helper
def place(plan: Plan, t: np.ndarray, origin: float, step: float, footprints: Footprints) -> int:
    """Find the footprints of a tile of times, and return how many cells they reach.

    The transform is quickest when few are used: put ``origin`` `REACH` cells before the first time.
    """
    last, values = np.int64(0), footprints.values
    window = _window(values)
    for point in range(len(t)):
        turns = (t[point] - origin) * step
        position = (turns - np.floor(turns)) * plan.cells
        nearest = np.rint(position)
        cell = (np.int64(nearest) - (window - LANES) // 2) & (plan.cells - 1)
        padding = cell & (LANES - 1)
        footprints.first[point] = cell - padding
        last = max(last, cell - padding)
        for part in range(0, window, LANES):
            terms = padding * _COEFFICIENTS * window + part
            value = simd.load(plan.kernel, terms)
            for term in range(1, _COEFFICIENTS):
                addend = simd.load(plan.kernel, terms + term * window)
                value = simd.fma(value, position - nearest, addend)
            simd.store(values, point * window + part, simd.convert(value, values.dtype))
    return int(last) + window


@helper
def spread(footprints: Footprints, count: int, strengths: Terms, grid: Terms) -> None:
    """Add ``count`` placed points to the grid."""
    # Neighbours in time share cells, and would wait for each other's stores: take them far apart.
    stride, window = (count + 3) // 4, _window(footprints.values)
    for start in range(stride):
        point = np.uint64(start)
        while point < np.uint64(count):
            first, row = footprints.first[point], np.int64(point) * window
            real, imag = strengths.real[point], strengths.imag[point]
            for part in range(0, window, LANES):
                value = simd.convert(simd.load(footprints.values, row + part), np.float64)
                at = first + part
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


@helper
def transform_roughly(plan: Plan, grid: Terms, used: int, terms: Terms, sums: np.ndarray) -> None:
    """`transform` for a plan in float32. ``terms`` is scratch of that type, for a whole grid."""
    _narrow(plan, grid.real, used, terms.real)
    _narrow(plan, grid.imag, used, terms.imag)
    fft.transform(plan.tables, terms, min(used, plan.cells), sums)


@helper
def _narrow(plan: Plan, cells: np.ndarray, used: int, terms: np.ndarray) -> None:
    """Move the cells into the terms, as far as the transform will read them."""
    for at in range(plan.cells, used, LANES):
        simd.store(cells, at - plan.cells, simd.load(cells, at - plan.cells) + simd.load(cells, at))
        simd.store(cells, at, simd.splat(0.0))
    for at in range(0, min(used + -used % plan.tables.rows, plan.cells), LANES):
        simd.store(terms, at, simd.convert(simd.load(cells, at), np.float32))
        simd.store(cells, at, simd.splat(0.0))


@helper(inline=True)
def sum_at(plan: Plan, sums: np.ndarray, at: int) -> tuple[Any, Any]:
    """The real and imaginary parts of a vector of outputs. ``at`` runs up to the block's size."""
    start, correction = find_sum(plan, at)
    real, imag = fft.load_row(sums, start)
    return real * correction, imag * correction


@helper(inline=True)
def find_sum(plan: Plan, at: int) -> tuple[int, Any]:
    """The row in which those outputs stand, and the factors that correct them."""
    lanes = simd.lanes_for(plan.correction)
    return plan.starts[np.uint64(at) // np.uint64(lanes)], simd.load(plan.correction, at, lanes)


@helper(inline=True)
def output_at(plan: Plan, at: int) -> int:
    """Where in the block those outputs belong."""
    return plan.outputs[np.uint64(at) // np.uint64(simd.lanes_for(plan.correction))]
