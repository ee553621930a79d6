"""One harmonic's sums over a block of evenly spaced frequencies, by a non-uniform transform."""

from typing import NamedTuple

import numpy as np

from fastastro._kernels import fft, nufft, simd
from fastastro._kernels.jit import kernel
from fastastro._kernels.nufft import TILE
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.phase import versine_and_sine


class Workspace(NamedTuple):
    """Scratch for one thread."""

    plan: nufft.Plan
    footprints: nufft.Footprints
    strengths: fft.Terms  # of one tile
    grid: fft.Terms
    out: np.ndarray


def make_workspace(rows: int) -> Workspace:
    """For Python: scratch for transforms of ``rows`` vectors."""
    plan, strengths = nufft.make_plan(rows), fft.Terms(*simd.aligned_zeros((2, TILE)))
    grid, out = nufft.make_grid(plan), nufft.make_sums(plan)
    return Workspace(plan, nufft.make_footprints(), strengths, grid, out)


@kernel
def add_photons(
    t: np.ndarray,
    phase: np.ndarray,
    weight: np.ndarray,
    harmonic: float,
    step: float,
    work: Workspace,
) -> int:
    """Spread photons on the grid, and return how many cells they reach.

    ``t`` is zero or more, ``phase`` is at the block's central frequency, and both it and
    ``weight`` are padded to whole vectors.
    """
    step *= harmonic
    origin, used = -nufft.REACH / (step * work.plan.cells), 0
    for tile in range(0, len(t), TILE):
        times = t[tile : tile + TILE]
        used = max(used, nufft.place(work.plan, times, origin, step, work.footprints))
        for at in range(0, len(times), LANES):
            versine, sine = versine_and_sine(harmonic, simd.load(phase, tile + at))
            weights = simd.load(weight, tile + at)
            simd.store(work.strengths.real, at, weights * (1.0 - versine))
            simd.store(work.strengths.imag, at, weights * sine)
        nufft.spread(work.footprints, len(times), work.strengths, work.grid)
    return used


@kernel
def take_sums(work: Workspace, used: int, sums: np.ndarray) -> None:
    """Transform and clear the grid, and fill two rows with the block's real and imaginary parts.

    Each sum comes turned by an angle that depends on its frequency, but not on the photons.
    """
    nufft.transform(work.plan, work.grid, used, work.out)
    for at in range(0, work.plan.block, LANES):
        real, imag = nufft.sum_at(work.plan, work.out, at)
        output = nufft.output_at(work.plan, at)
        simd.store(sums, output, real)
        simd.store(sums, work.plan.block + output, imag)
