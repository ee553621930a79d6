"""The periodogram with harmonics and bands on a regular grid, a block of frequencies at a time.

A product of two harmonics is a sum of two others, so every entry of the normal equations comes from
``Σ w exp(ikωt)`` up to twice ``nterms`` and ``Σ w y exp(ikωt)`` up to ``nterms`` (Palmer 2009).
Those are three transforms for each term and band.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import fft, nufft, simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.lomb_scargle.products import Products, make_products, slot
from fastastro._kernels.lomb_scargle.regular import UNSURE
from fastastro._kernels.lomb_scargle.system import (
    WIDE,
    Model,
    System,
    coefficient,
    eliminate,
    explained,
    make_system,
    pivot_of,
    substitute,
)
from fastastro._kernels.lomb_scargle.unrolled import FEWEST_UNROLLED, MOST_UNROLLED, solve_unrolled
from fastastro._kernels.nufft import TILE
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.phase import versine_and_sine

Span = tuple[int, int]

FEWEST_ROWS = 256  # smaller blocks are not whole multiples of WIDE
# An error ε in the sums moves the power by up to (2 a + a²) ε, where a is the sum of the fitted
# amplitudes. This limit on a² keeps that below 1e-8, provided that the pivots are far above ε.
_MOST_SQUARE_AMPLITUDE = 36.0
_LEAST_PIVOT = 1e-7
_STAGGER = 16  # keeps the same output of all the transforms from sharing one set of the cache


class Workspace(NamedTuple):
    """Scratch for one thread, one size of block and one shape of model.

    A band's sums are those of the weights at each harmonic, and then those of the signal.
    """

    plan: nufft.Plan
    used: np.ndarray  # [harmonic]: the cells reached
    footprints: nufft.Footprints  # a tile for each harmonic
    phasors: np.ndarray  # [first harmonic, current harmonic, strengths][part, point]
    grids: np.ndarray  # [band, sum, part, cell]
    sums: np.ndarray  # [band, sum]
    products: Products
    system: System


def make_workspace(rows: int, nterms: int, bands: int, own: int) -> Workspace:
    """For Python: scratch for transforms of ``rows`` vectors."""
    plan, system = nufft.make_plan(rows), make_system(nterms, bands, own)
    return Workspace(
        plan=plan,
        used=np.zeros(2 * nterms, np.int64),
        footprints=nufft.make_footprints(2 * nterms),
        phasors=simd.aligned_zeros((3, 2, TILE)),
        grids=simd.aligned_zeros((bands, 3 * nterms, 2, nufft.grid_size(plan))),
        sums=simd.aligned_zeros((bands, 3 * nterms, 2 * plan.cells + _STAGGER)),
        products=make_products(nterms, system),
        system=system,
    )


@kernel
def harmonic_power(
    model: Model, last_part: Span, first: float, step: float, work: Workspace, power: np.ndarray
) -> bool:
    """Fill whole `WIDE` vectors with the power at ``first + k * step``; true if none is `UNSURE`.

    Python spreads all but the last part of a very long curve itself, so that it can be stopped.
    """
    block, is_sure = work.plan.block, True
    for start in range(0, len(power), block):
        placed = start > 0 and len(model.curve.t) <= TILE
        spread_points(model, last_part, first + start * step, step, work, placed)
        is_sure &= _solve_block(model, work, power[start : start + block])
    for harmonic in range(len(work.used)):
        work.used[harmonic] = 0
    return is_sure


@kernel
def spread_points(
    model: Model, span: Span, first: float, step: float, work: Workspace, placed: bool
) -> None:
    """Spread a span of the points for the block that begins at ``first``.

    ``placed`` says that they are one tile, whose footprints remain from the block before.
    """
    plan, curve, nterms = work.plan, model.curve, model.nterms
    origin = curve.earliest - nufft.REACH / (step * plan.cells)
    for tile in range(span[0], span[1], TILE):
        t = curve.t[tile : min(tile + TILE, span[1])]
        _start_phasors(t, first + plan.block // 2 * step, work.phasors)
        for harmonic in range(2 * nterms):
            footprints = nufft.footprints_from(work.footprints, harmonic * TILE)
            if not placed:
                reached = nufft.place(plan, t, origin, (harmonic + 1) * step, footprints)
                work.used[harmonic] = max(work.used[harmonic], reached)
            for index in range(harmonic, 3 * nterms, 2 * nterms):
                scale = curve.weight if index == harmonic else curve.signal
                _strengths(scale[tile : tile + len(t)], work.phasors, index == harmonic)
                _spread_bands(model, tile, len(t), footprints, work, index)


@helper(inline=True)
def _load(parts: np.ndarray, at: int) -> tuple[Any, Any]:
    return simd.load(parts, at), simd.load(parts, TILE + at)


@helper(inline=True)
def _store(parts: np.ndarray, at: int, real: Any, imag: Any) -> None:
    simd.store(parts, at, real)
    simd.store(parts, TILE + at, imag)


@helper
def _start_phasors(t: np.ndarray, centre: float, phasors: np.ndarray) -> None:
    """The phasors that shift the block's central frequency to zero."""
    for at in range(0, len(t), LANES):
        versine, sine = versine_and_sine(centre, simd.load(t, at))
        _store(phasors[0], at, 1.0 - versine, sine)
        _store(phasors[1], at, simd.splat(1.0), simd.splat(0.0))


@helper
def _strengths(scale: np.ndarray, phasors: np.ndarray, next_harmonic: bool) -> None:
    for at in range(0, len(scale), LANES):
        real, imag = _load(phasors[1], at)
        if next_harmonic:
            real, imag = fft.times((real, imag), _load(phasors[0], at))
            _store(phasors[1], at, real, imag)
        _store(phasors[2], at, simd.load(scale, at) * real, simd.load(scale, at) * imag)


@helper
def _spread_bands(
    model: Model, tile: int, count: int, footprints: nufft.Footprints, work: Workspace, index: int
) -> None:
    """Add each band's part of a tile to that band's grid for one sum."""
    for band in range(len(model.weights)):
        start, stop = max(model.starts[band] - tile, 0), min(model.starts[band + 1] - tile, count)
        if start < stop:
            strengths = fft.Terms(work.phasors[2, 0][start:], work.phasors[2, 1][start:])
            own = nufft.footprints_from(footprints, start)
            nufft.spread(own, stop - start, strengths, _grid(work, band, index))


@helper(inline=True)
def _grid(work: Workspace, band: int, index: int) -> fft.Terms:
    return fft.Terms(work.grids[band, index, 0], work.grids[band, index, 1])


@helper
def _solve_block(model: Model, work: Workspace, power: np.ndarray) -> bool:
    for band in range(len(model.weights)):
        for index in range(3 * model.nterms):
            used = work.used[index % (2 * model.nterms)]
            nufft.transform(work.plan, _grid(work, band, index), used, work.sums[band, index])
    is_small = model.is_plain and FEWEST_UNROLLED <= model.nterms <= MOST_UNROLLED
    least, solved = simd.splat(0.0), simd.stack_array(WIDE, np.float64)
    for at in range(0, work.plan.block, WIDE):
        if not (is_small and _solve_small(model.nterms, work, at, solved)):
            _read_sums(model, work, at)
            _fill_matrix(work.products, work.system)
            least_pivot = eliminate(work.system, model.ridges)
            simd.store(solved, 0, _sure_power(model, work.system, least_pivot))
        for lane in range(0, WIDE, LANES):
            simd.prefetch(power, work.plan.block + at + lane)
            output = nufft.output_at(work.plan, at + lane)
            if output < len(power):
                simd.store(power, output, simd.load(solved, lane))
                least = simd.minimum(least, simd.load(solved, lane))
    return simd.smallest(least) >= 0


@helper(inline=True)
def _solve_small(nterms: int, work: Workspace, at: int, solved: np.ndarray) -> bool:
    """The quick way to `WIDE` powers. It gives up at the first that needs a closer look."""
    # A bound that is not a constant keeps this long body from being copied for every turn.
    for lane in range(0, min(WIDE, work.plan.block - at), LANES):
        start, correction = nufft.find_sum(work.plan, at + lane)
        power, least, determinant = solve_unrolled(work.sums[0], start, correction, nterms)
        if simd.count(_is_plainly_sure(nterms, power, least, determinant)) < LANES:
            return False
        simd.store(solved, lane, simd.minimum(power, 1.0))
    return True


@helper(inline=True)
def _is_plainly_sure(nterms: int, power: Any, least: Any, determinant: Any) -> Any:
    # Scaled to a mean eigenvalue of 1, the least is above determinant / e. For a lone band that
    # bounds the amplitudes, and mostly saves finding them.
    square = power * (math.e * (2 * nterms + 1))
    is_regular = (least > _LEAST_PIVOT) & (determinant > _LEAST_PIVOT)
    return is_regular & (square < _MOST_SQUARE_AMPLITUDE * determinant)


@helper
def _read_sums(model: Model, work: Workspace, at: int) -> None:
    """Put each band's sums for `WIDE` frequencies into the table, followed by their totals."""
    table, bands = work.products.table, len(model.weights)
    for band in range(bands):
        row, sums = table[band], work.sums[band]
        simd.store(row, 0, simd.splat(model.weights[band], WIDE))
        simd.store(row, len(row) - WIDE, simd.splat(model.signals[band], WIDE))
        for lane in range(0, WIDE, LANES):
            start, correction = nufft.find_sum(work.plan, at + lane)
            for index in range(3 * model.nterms):
                real, imag = fft.load_row(sums, index * sums.shape[1] + start)
                simd.store(row, slot(index) * WIDE + lane, real * correction)
                simd.store(row, (slot(index) + 1) * WIDE + lane, imag * correction)
    if bands > 1:
        for cell in range(0, table.shape[1], WIDE):
            total = simd.splat(0.0, WIDE)
            for band in range(bands):
                total += simd.load(table[band], cell, WIDE)
            simd.store(table[bands], cell, total)


@helper(fastmath=("contract",))
def _fill_matrix(products: Products, system: System) -> None:
    table, places, factors = products
    for each in range(len(places)):
        first = factors[each, 0] * simd.load(table, places[each, 1], WIDE)
        second = factors[each, 1] * simd.load(table, places[each, 2], WIDE)
        simd.store(system.matrix, places[each, 0], first + second)


@helper
def _sure_power(model: Model, system: System, least: Any) -> Any:
    """The power where the transforms' error cannot spoil it, and `UNSURE` elsewhere."""
    power = explained(system)
    if model.is_plain:
        determinant = simd.splat(0.5, WIDE)
        for column in range(system.own, system.size - 1):
            determinant *= 2.0 * pivot_of(system, column)
        if simd.count(_is_plainly_sure(model.nterms, power, least, determinant)) == WIDE:
            return power
    is_sure = (least > _LEAST_PIVOT) & (_square_amplitude(model, system) < _MOST_SQUARE_AMPLITUDE)
    return simd.where(is_sure, power, UNSURE)


@helper(fastmath=("contract",))
def _square_amplitude(model: Model, system: System) -> Any:
    """A bound on the square of the summed amplitudes, averaged over the bands by their weight."""
    own, last, square = system.own, system.size - 1, simd.splat(0.0, WIDE)
    for band in range(system.bands, -1, -1):
        is_own = band < system.bands
        substitute(system, band, 0 if is_own else own, own if is_own else last)
        for column in range(own if is_own else 0):
            value = coefficient(system, band, column) + coefficient(system, band, own + column)
            square += model.weights[band] * value * value
    for column in range(2 * own if system.bands else own, last):
        value = coefficient(system, 0, column)
        square += value * value
    return square * (model.nterms + 1.0)
