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


class Sum(NamedTuple):
    """Scratch for one of the three sums."""

    strengths: fft.Terms  # of one tile
    grid: fft.Terms
    out: np.ndarray


class Workspace(NamedTuple):
    """Scratch for one thread and one size of block."""

    plan: nufft.Plan
    footprints: nufft.Footprints
    doubled_footprints: nufft.Footprints
    signal: Sum  # Σ w y exp(iωt)
    window: Sum  # Σ w exp(iωt)
    doubled: Sum  # Σ w exp(2iωt)


def make_workspace(rows: int) -> Workspace:
    """For Python: scratch for transforms of ``rows`` vectors."""
    plan = nufft.make_plan(rows)
    sums = [
        Sum(fft.Terms(*parts), nufft.make_grid(plan), nufft.make_sums(plan))
        for parts in simd.aligned_zeros((3, 2, TILE + LANES))
    ]
    return Workspace(plan, nufft.make_footprints(), nufft.make_footprints(), *sums)


@kernel
def is_regular(frequency: np.ndarray, step: float, tolerance: float) -> bool:
    """Whether every frequency is within ``tolerance`` of where equal steps would put it."""
    whole = len(frequency) - len(frequency) % LANES
    first, index, worst = frequency[0], simd.lane_numbers(np.float64), simd.splat(0.0)
    for at in range(0, whole, LANES):
        worst = simd.maximum(worst, abs(first + (index + at) * step - simd.load(frequency, at)))
    furthest = simd.largest(worst)
    for at in range(whole, len(frequency)):
        furthest = max(furthest, abs(first + at * step - frequency[at]))
    return furthest <= tolerance


@kernel
def regular_power(
    curve: Curve, first: float, step: float, work: Workspace, power: np.ndarray
) -> bool:
    """Fill whole vectors with the power at ``first + k * step``; return whether any is `UNSURE`."""
    plan, points = work.plan, len(curve.t)
    origin = curve.earliest - nufft.REACH / (step * plan.cells)
    used, doubled_used, least = 0, 0, simd.splat(0.0)
    for start in range(0, len(power), plan.block):
        centre = first + (start + plan.block // 2) * step
        for tile in range(0, points, TILE):
            count = min(TILE, points - tile)
            if start == 0 or points > TILE:  # a short curve is placed once for all blocks
                t = curve.t[tile:]
                reached = nufft.place(plan, t, count, origin, step, work.footprints)
                used = max(used, reached)
                reached = nufft.place(plan, t, count, origin, 2 * step, work.doubled_footprints)
                doubled_used = max(doubled_used, reached)
            _strengths(curve, tile, count, centre, work)
            _spread(work.footprints, count, work.signal)
            _spread(work.footprints, count, work.window)
            _spread(work.doubled_footprints, count, work.doubled)
        nufft.transform(plan, work.signal.grid, used, work.signal.out)
        nufft.transform(plan, work.window.grid, used, work.window.out)
        nufft.transform(plan, work.doubled.grid, doubled_used, work.doubled.out)
        for vector in range(min(plan.block, len(power) - start) // LANES):
            signal = nufft.sum_at(plan, work.signal.out, vector)
            window = nufft.sum_at(plan, work.window.out, vector)
            doubled = nufft.sum_at(plan, work.doubled.out, vector)
            solved = _solve(signal, window, doubled)
            simd.store(power, start + vector * LANES, solved)
            least = simd.minimum(least, solved)
    return simd.smallest(least) < 0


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


@helper(inline=True, fastmath=("contract",))
def _solve(signal: tuple[Any, Any], window: tuple[Any, Any], doubled: tuple[Any, Any]) -> Any:
    """The power from the covariances of cosine and sine (Zechmeister & Kürster 2009)."""
    (yc, ys), (c, s) = signal, window
    cc = 0.5 + 0.5 * doubled[0] - c * c
    ss = 0.5 - 0.5 * doubled[0] - s * s
    cs = 0.5 * doubled[1] - c * s
    determinant = cc * ss - cs * cs
    power = (yc * (ss * yc - cs * ys) + ys * (cc * ys - cs * yc)) / determinant
    sure = determinant > simd.maximum(_DETERMINANT_PER_POWER * power, _LEAST_DETERMINANT)
    return simd.where(sure, simd.minimum(power, 1.0), UNSURE)
