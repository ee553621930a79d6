"""The periodogram on a regular grid, from three non-uniform transforms a block of frequencies."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import fft, nufft, simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.lomb_scargle.curve import Curve
from fastastro._kernels.nufft import TILE
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.phase import versine_and_sine

UNSURE = -1.0  # stands for a power that must be found directly
# An error ε in the sums moves the power by up to (2 a + 2.5 a²) ε, where the fitted amplitude has
# a² <= power / determinant. These limits keep a² below 16, and so that error below 1e-8.
_LEAST_DETERMINANT = 1e-5
_DETERMINANT_PER_POWER = 1 / 16
_BATCH = 128
_FRACTIONS = 2 * _BATCH


class Sum(NamedTuple):
    """Scratch for one of the three sums."""

    strengths: fft.Terms  # of one tile
    grid: fft.Terms
    out: np.ndarray


class Workspace(NamedTuple):
    """Scratch for one thread and one size of block."""

    plan: nufft.Plan
    used: np.ndarray  # the cells reached by the plain and by the doubled footprints
    footprints: nufft.Footprints
    doubled_footprints: nufft.Footprints
    signal: Sum  # Σ w y exp(iωt)
    window: Sum  # Σ w exp(iωt), which only a floating mean needs
    doubled: Sum  # Σ w exp(2iωt)


def make_workspace(rows: int) -> Workspace:
    """For Python: scratch for transforms of ``rows`` vectors."""
    plan = nufft.make_plan(rows)
    sums = [
        Sum(fft.Terms(*parts), nufft.make_grid(plan), nufft.make_sums(plan))
        for parts in simd.aligned_zeros((3, 2, TILE))
    ]
    used = np.zeros(2, np.int64)
    return Workspace(plan, used, nufft.make_footprints(), nufft.make_footprints(), *sums)


@kernel
def copy_if_regular(frequency: np.ndarray, step: float, tolerance: float, copy: np.ndarray) -> bool:
    """Whether every frequency is within ``tolerance`` of where equal steps would put it.

    It copies them as it goes: a second pass would be a twentieth of a short periodogram's time.
    """
    whole = len(frequency) - len(frequency) % LANES
    first, index, close = frequency[0], simd.lane_numbers(np.float64), 0
    for at in range(0, whole, LANES):
        given = simd.load(frequency, at)
        simd.store(copy, at, given)
        close += simd.count(abs(first + index * step - given) <= tolerance)
        index += LANES
    for at in range(whole, len(frequency)):
        copy[at] = frequency[at]
        close += abs(first + at * step - frequency[at]) <= tolerance
    return close == len(frequency)


@kernel
def regular_power(
    curve: Curve, first: float, step: float, work: Workspace, power: np.ndarray
) -> int:
    """Fill whole vectors with the power at ``first + k * step``.

    Returns an index from which on no power is `UNSURE`.
    """
    plan, sure_from = work.plan, 0
    for start in range(0, len(power), plan.block):
        # A curve of one tile keeps its footprints from block to block.
        placed = start > 0 and len(curve.t) <= TILE
        _add_points(curve, first + start * step, step, work, placed)
        nufft.transform(plan, work.signal.grid, work.used[0], work.signal.out)
        if curve.floats:
            nufft.transform(plan, work.window.grid, work.used[0], work.window.out)
        nufft.transform(plan, work.doubled.grid, work.used[1], work.doubled.out)
        if not _solve_block(work, curve.floats, power[start : start + plan.block]):
            sure_from = start + plan.block
    work.used[0] = work.used[1] = 0
    return sure_from


@kernel
def add_points(curve: Curve, first: float, step: float, work: Workspace, placed: bool) -> None:
    """Spread points for the block that begins at ``first``.

    Python calls this for all but the last part of a very long curve, so that it can be stopped.
    """
    plan, used = work.plan, work.used
    origin = curve.earliest - nufft.REACH / (step * plan.cells)
    centre = first + plan.block // 2 * step
    for tile in range(0, len(curve.t), TILE):
        t = curve.t[tile : tile + TILE]
        if not placed:
            used[0] = max(used[0], nufft.place(plan, t, origin, step, work.footprints))
            used[1] = max(used[1], nufft.place(plan, t, origin, 2 * step, work.doubled_footprints))
        _strengths(curve, tile, len(t), centre, work)
        _spread(work.footprints, len(t), work.signal)
        if curve.floats:
            _spread(work.footprints, len(t), work.window)
        _spread(work.doubled_footprints, len(t), work.doubled)


_add_points = helper(add_points.py_func)  # an entry point for Python takes long to compile


@helper(inline=True)
def _spread(footprints: nufft.Footprints, count: int, scratch: Sum) -> None:
    nufft.spread(footprints, count, scratch.strengths, scratch.grid)


@helper(inline=True)
def _strengths(curve: Curve, tile: int, count: int, centre: float, work: Workspace) -> None:
    """Shift the block's central frequency to zero."""
    for at in range(0, count, LANES):
        versine, sine = versine_and_sine(centre, simd.load(curve.t, tile + at))
        phasor = (1.0 - versine, sine)
        weight = simd.load(curve.weight, tile + at)
        _store_scaled(work.signal, at, simd.load(curve.signal, tile + at), phasor)
        _store_scaled(work.window, at, weight, phasor)
        _store_scaled(work.doubled, at, weight, fft.times(phasor, phasor))


@helper(inline=True)
def _store_scaled(scratch: Sum, at: int, scale: Any, phasor: tuple[Any, Any]) -> None:
    simd.store(scratch.strengths.real, at, scale * phasor[0])
    simd.store(scratch.strengths.imag, at, scale * phasor[1])


@helper(inline=True)
def _solve_block(work: Workspace, floats: bool, power: np.ndarray) -> bool:
    """Turn the three transforms into power, and return whether all of it is sure."""
    # Two short loops overlap their iterations much better than one long chain that ends in a
    # division.
    plan, least = work.plan, simd.splat(0.0)
    fractions = simd.stack_array(_FRACTIONS, np.float64)
    for start in range(0, plan.block, _BATCH):
        count = min(_BATCH, plan.block - start)
        for at in range(0, count, LANES):
            numerator, determinant = _fit(work, floats, start + at)
            simd.store(fractions, at, numerator)
            simd.store(fractions, _BATCH + at, determinant)
            simd.prefetch(power, plan.block + start + at)  # the next block's stores are scattered
        for at in range(0, count, LANES):
            output = nufft.output_at(plan, start + at)
            if output < len(power):
                solved = _sure_power(simd.load(fractions, at), simd.load(fractions, _BATCH + at))
                simd.store(power, output, solved)
                least = simd.minimum(least, solved)
    return simd.smallest(least) >= 0


@helper(inline=True)
def _sure_power(numerator: Any, determinant: Any) -> Any:
    power = numerator / determinant
    sure = determinant > simd.maximum(_DETERMINANT_PER_POWER * power, _LEAST_DETERMINANT)
    return simd.where(sure, simd.minimum(power, 1.0), UNSURE)


@helper(inline=True)
def _fit(work: Workspace, floats: bool, at: int) -> tuple[Any, Any]:
    signal, window = (
        nufft.sum_at(work.plan, work.signal.out, at),
        (simd.splat(0.0), simd.splat(0.0)),
    )
    if floats:
        window = nufft.sum_at(work.plan, work.window.out, at)
    return power_fraction(signal, window, nufft.sum_at(work.plan, work.doubled.out, at))


@helper(inline=True, fastmath=("contract",))
def power_fraction(signal: Any, window: Any, doubled: Any) -> tuple[Any, Any]:
    """The power's numerator, and the covariances' determinant (Zechmeister & Kürster 2009)."""
    (yc, ys), (c, s), (c2, s2) = signal, window, doubled
    cc, ss, cs = 0.5 + 0.5 * c2 - c * c, 0.5 - 0.5 * c2 - s * s, 0.5 * s2 - c * s
    return yc * (ss * yc - cs * ys) + ys * (cc * ys - cs * yc), cc * ss - cs * cs
