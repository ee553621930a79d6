"""The periodogram in float32, with a bound on its error: enough to tell where the peaks can be.

The power is ``Yᵀ C⁻¹ Y``, for the signal's sums ``Y`` and the covariances ``C`` of the cosine and
the sine. An error ε in each of the three sums moves ``Y`` by ε, and ``C`` by less than 3ε. No
eigenvalue of ``C`` is above 1, so none is below the determinant. Where that is at least D, the root
of the power is therefore out by at most ε / √D, and then the power by the share 3ε / D. A weighted
mean of several bands' powers keeps the same bound, by Minkowski's inequality.
"""

import math
from typing import NamedTuple

import numpy as np

from fastastro._kernels import fft, nufft, simd
from fastastro._kernels.fft import Terms
from fastastro._kernels.jit import helper
from fastastro._kernels.lomb_scargle.curve import Curve
from fastastro._kernels.lomb_scargle.regular import UNSURE, power_fraction
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.phase import versine_and_sine

_TILES = 4
MOST_POINTS = _TILES * nufft.TILE
ROUGH_LANES = 2 * LANES
_LEAST_DETERMINANT = 1 / 32  # of the 1/4 that evenly spread phases give


class Workspace(NamedTuple):
    """Scratch for one thread and one size of block. The sums are signal, window and doubled."""

    plan: nufft.Plan
    error: float  # of a sum
    footprints: nufft.Footprints  # the plain ones, and from `MOST_POINTS` on the doubled
    strengths: np.ndarray  # [sum, real or imaginary, point]
    grid: Terms
    terms: Terms
    sums: np.ndarray  # [sum, output]


def make_workspace(rows: int) -> Workspace:
    """For Python: scratch for transforms of ``rows`` vectors."""
    plan = nufft.make_plan(rows, np.float32)
    return Workspace(
        plan,
        nufft.rough_error(plan),
        nufft.make_footprints(2 * _TILES, np.float32),
        simd.aligned_zeros((3, 2, MOST_POINTS + ROUGH_LANES)),
        nufft.make_grid(plan),
        Terms(*simd.aligned_zeros((2, plan.cells), np.float32)),
        simd.aligned_zeros((3, 2 * plan.cells), np.float32),
    )


@helper
def lowered(power: float, error: float) -> float:
    """The least that the exact power can be, given the rough one; and the other way about."""
    root = math.sqrt(max(power, 0.0) * max(1 - 3 * error / _LEAST_DETERMINANT, 0.0))
    root = max(root - error / math.sqrt(_LEAST_DETERMINANT), 0.0)
    return root * root


@helper
def rough_power(curve: Curve, first: float, step: float, work: Workspace, power: np.ndarray) -> int:
    """As `regular_power`, for up to `MOST_POINTS` and a floating mean."""
    plan, sure_from = work.plan, 0
    origin = curve.earliest - nufft.ROUGH_REACH / (step * plan.cells)
    plain, doubled = work.footprints, nufft.footprints_from(work.footprints, np.int64(MOST_POINTS))
    used = nufft.place(plan, curve.t, origin, step, plain)
    doubly_used = nufft.place(plan, curve.t, origin, 2 * step, doubled)
    for start in range(0, len(power), plan.block):
        _strengths(curve, first + (start + plan.block // 2) * step, work.strengths)
        for each in range(3):
            footprints, cells = (plain, used) if each < 2 else (doubled, doubly_used)
            strengths = Terms(work.strengths[each, 0], work.strengths[each, 1])
            nufft.spread(footprints, len(curve.t), strengths, work.grid)
            nufft.transform_roughly(plan, work.grid, cells, work.terms, work.sums[each])
        if not _solve_block(plan, work.sums, power[start : start + plan.block]):
            sure_from = start + plan.block
    return sure_from


@helper(inline=True)
def _strengths(curve: Curve, centre: float, strengths: np.ndarray) -> None:
    """Shift the block's central frequency to zero."""
    row = strengths.shape[2]
    for at in range(0, len(curve.t), LANES):
        versine, sine = versine_and_sine(centre, simd.load(curve.t, at))
        phasor = (1.0 - versine, sine)
        signal, weight = simd.load(curve.signal, at), simd.load(curve.weight, at)
        twice = fft.times(phasor, phasor)
        for part in range(2):
            simd.store(strengths, at + part * row, signal * phasor[part])
            simd.store(strengths, at + (2 + part) * row, weight * phasor[part])
            simd.store(strengths, at + (4 + part) * row, weight * twice[part])


@helper(inline=True)
def _solve_block(plan: nufft.Plan, sums: np.ndarray, power: np.ndarray) -> bool:
    """Turn the three transforms into power, and return whether all of it is sure."""
    least = simd.splat(np.float32(0), ROUGH_LANES)
    signal, window, doubled = sums[0], sums[1], sums[2]
    for at in range(0, plan.block, ROUGH_LANES):
        output = nufft.output_at(plan, at)
        if output < len(power):
            numerator, determinant = power_fraction(
                nufft.sum_at(plan, signal, at),
                nufft.sum_at(plan, window, at),
                nufft.sum_at(plan, doubled, at),
            )
            solved = simd.where(determinant > _LEAST_DETERMINANT, numerator / determinant, UNSURE)
            simd.store(power, output, solved)
            least = simd.minimum(least, solved)
        simd.prefetch(power, plan.block + at)  # the next block's stores are scattered
    return simd.smallest(least) >= 0
