"""The Lomb-Scargle power of each star, and its highest summits on a grid.

Each band has a sinusoid of its own, so a star's power is the mean of its bands', weighted by χ².
"""

import math
from typing import NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.lomb_scargle.direct import power_at
from fastastro._kernels.lomb_scargle.regular import Workspace, regular_power
from fastastro._kernels.periods.stars import Stars, curve_of
from fastastro._kernels.simd import LANES

_RUN = 32  # nearly every run of this many values is too low, and is passed over whole
_TIED_SHARE = 1 - 1e-9

# The kernel's entry point from Python unpacks some thirty arrays, and is slow to compile.
_regular_power = helper(regular_power.py_func)


class Grids(NamedTuple):
    """Ascending frequencies for each star."""

    lowest: np.ndarray
    highest: np.ndarray
    size: np.ndarray
    step: np.ndarray  # 0 if they are not regular
    given: np.ndarray  # the user's own, for all stars; or empty


class Summits(NamedTuple):
    """A row for each stretch of grid, the highest first, and then a power of -1."""

    frequency: np.ndarray
    power: np.ndarray
    share: float  # of the highest, below which a summit may be left out


@kernel
def screen(
    stars: Stars,
    grids: Grids,
    stretches: np.ndarray,
    work: Workspace,
    transform: bool,
    spectra: np.ndarray,
    summits: Summits,
) -> None:
    """Find the summits of each stretch ``(star, start, stop)``, by transforms or else directly."""
    for row in range(len(stretches)):
        star, start, stop = stretches[row, 0], stretches[row, 1], stretches[row, 2]
        first, last = max(start - 1, 0), min(stop + 1, grids.size[star])  # with both neighbours
        size, step = last - first, grids.step[star]
        total, shares = spectra[0, : size + -size % LANES], 0.0
        for band in range(stars.first_band[star], stars.first_band[star + 1]):
            curve, unsure = curve_of(stars, band), size
            power = spectra[1, : len(total)] if shares else total
            if transform:
                unsure = _regular_power(curve, _at(grids, star, first), step, work, power)
            for at in range(min(unsure, size)):
                if not transform or power[at] < 0:
                    power[at] = power_at(curve, _at(grids, star, first + at))
            if shares:
                _blend(total, power, stars.share[band] / (shares + stars.share[band]))
            shares += stars.share[band]
        found = summits.frequency[row]
        _keep_highest(total[:size], start - first, stop - first, summits, row)
        for rank in range(len(found)):
            if summits.power[row, rank] >= 0:
                found[rank] = _at(grids, star, first + int(found[rank]))


@helper(inline=True)
def _at(grids: Grids, star: int, index: int) -> float:
    return grids.given[index] if len(grids.given) else grids.lowest[star] + grids.step[star] * index


@helper
def _blend(total: np.ndarray, power: np.ndarray, part: float) -> None:
    """Move the mean of the earlier bands towards the power of one more, by its part of them all."""
    for at in range(0, len(total), LANES):
        before = simd.load(total, at)
        simd.store(total, at, simd.fma(simd.load(power, at) - before, part, before))


@helper
def _keep_highest(power: np.ndarray, start: int, stop: int, summits: Summits, row: int) -> None:
    """List local maxima by their index. A plateau counts at its start, and of ties the first."""
    indices, heights, bar = summits.frequency[row], summits.power[row], 0.0
    for run in range(start, stop, _RUN):
        if run + _RUN <= stop and simd.largest(simd.load(power, run, _RUN)) < bar:
            continue
        for index in range(run, min(run + _RUN, stop)):
            height = power[index]
            if height < bar or (index and height <= power[index - 1]):
                continue
            if height >= power[min(index + 1, len(power) - 1)]:
                rank = len(heights)
                while rank and heights[rank - 1] < _TIED_SHARE * height:
                    rank -= 1
                    if rank + 1 < len(heights):
                        indices[rank + 1], heights[rank + 1] = indices[rank], heights[rank]
                if rank < len(heights):
                    indices[rank], heights[rank] = index, height
                bar = max(heights[-1], summits.share * heights[0])


@kernel
def joint_power(stars: Stars, which: np.ndarray, frequency: np.ndarray, power: np.ndarray) -> None:
    """The power of star ``which[row]`` at each frequency of that row which is not NaN."""
    for row, star in enumerate(which):
        for at in range(frequency.shape[1]):
            if not math.isnan(frequency[row, at]):
                total = 0.0
                for band in range(stars.first_band[star], stars.first_band[star + 1]):
                    total += stars.share[band] * power_at(curve_of(stars, band), frequency[row, at])
                power[row, at] = min(total, 1.0)
