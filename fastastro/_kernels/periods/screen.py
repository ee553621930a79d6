"""The highest summits of each star's Lomb-Scargle power on a grid.

Each band has a sinusoid of its own, so a star's power is the mean of its bands', weighted by χ².
It is first found roughly. Every frequency that could be one of those summits, for all that the
rough power's error can hide, is then fitted directly, so that the answer is exact.
"""

import math
from typing import NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.lomb_scargle.direct import power_at
from fastastro._kernels.lomb_scargle.regular import UNSURE
from fastastro._kernels.lomb_scargle.rough import ROUGH_LANES, Workspace, lowered, rough_power
from fastastro._kernels.periods.stars import Stars, curve_of
from fastastro._kernels.periods.suspects import enter, list_suspects, list_unsure

_PHASE_ERROR = 2.0**-44  # in a sum, for each cycle: a grid is regular only to its last digits
# Direct fits give way to transforms in float64 once they would take longer than those. Their cost
# is counted in points.
_POINTS_A_FREQUENCY = 5
_FIT_OVERHEAD = 10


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
    settled: np.ndarray  # if not, the rough power left too much in doubt, and the row is void


class Room(NamedTuple):
    """Scratch for the longest stretch."""

    spectra: np.ndarray  # two rows of float32, in whole vectors
    indices: np.ndarray


@kernel
def screen(
    stars: Stars,
    grids: Grids,
    stretches: np.ndarray,
    work: Workspace,
    transform: bool,
    room: Room,
    summits: Summits,
) -> None:
    """Find the summits of each stretch ``(star, start, stop)``, by transforms or else directly."""
    for row in range(len(stretches)):
        star, start, stop = stretches[row, 0], stretches[row, 1], stretches[row, 2]
        first, last = max(start - 1, 0), min(stop + 1, grids.size[star])  # with both neighbours
        size, step = last - first, grids.step[star]
        found, heights = summits.frequency[row], summits.power[row]
        total = room.spectra[0, : size + -size % ROUGH_LANES]
        shares = cycles = 0.0
        spare = fit_cost = 0
        for band in range(stars.first_band[star], stars.first_band[star + 1]):
            curve, unsure, cost = curve_of(stars, band), size, stars.n_points[band] + _FIT_OVERHEAD
            power = room.spectra[1, : len(total)] if shares else total
            if transform:
                unsure = min(rough_power(curve, _at(grids, star, first), step, work, power), size)
                cycles = max(cycles, grids.highest[star] * curve.baseline)
            else:
                for at in range(size):
                    power[at] = UNSURE
                spare += cost * size
            doubts, fit_cost = list_unsure(power[:unsure], room.indices), fit_cost + cost
            spare += _POINTS_A_FREQUENCY * size + cost * (2 * len(heights) - doubts)
            if spare < 0:
                break
            for each in range(doubts):
                at = room.indices[each]
                power[at] = power_at(curve, _at(grids, star, first + at))
            if shares:
                _blend(total, power, stars.share[band] / (shares + stars.share[band]))
            shares += stars.share[band]
        if spare < 0:
            continue
        rough, error = total[:size], work.error + _PHASE_ERROR * cycles
        own = start - first, stop - first
        level, doubts = list_suspects(
            rough, own, error, summits.share, found, heights, room.indices
        )
        if doubts * fit_cost > spare:
            continue
        for each in range(doubts):
            at = room.indices[each]
            height = _joint_power(stars, star, _at(grids, star, first + at))
            is_summit = height >= level
            for beside in range(at - 1, at + 2, 2):
                if is_summit and 0 <= beside < size and rough[beside] >= lowered(height, error):
                    other = _joint_power(stars, star, _at(grids, star, first + beside))
                    # A plateau counts at its start.
                    is_summit = height > other if beside < at else height >= other
            if is_summit:
                enter(found, heights, _at(grids, star, first + at), height)
        # All summits above the level are known. That is enough, unless rough ones proved false.
        summits.settled[row] = not level or max(heights[-1], summits.share * heights[0]) >= level


@helper(inline=True)
def _at(grids: Grids, star: int, index: int) -> float:
    return grids.given[index] if len(grids.given) else grids.lowest[star] + grids.step[star] * index


@helper
def _blend(total: np.ndarray, power: np.ndarray, part: float) -> None:
    """Move the mean of the earlier bands towards the power of one more, by its part of them all."""
    for at in range(0, len(total), ROUGH_LANES):
        before, added = simd.load(total, at, ROUGH_LANES), simd.load(power, at, ROUGH_LANES)
        simd.store(total, at, simd.fma(added, part, before * (1 - part)))


@helper
def _joint_power(stars: Stars, star: int, frequency: float) -> float:
    total = 0.0
    for band in range(stars.first_band[star], stars.first_band[star + 1]):
        total += stars.share[band] * power_at(curve_of(stars, band), frequency)
    return min(total, 1.0)


@kernel
def joint_power(stars: Stars, which: np.ndarray, frequency: np.ndarray, power: np.ndarray) -> None:
    """The power of star ``which[row]`` at each frequency of that row which is not NaN."""
    for row in range(len(which)):
        for at in range(frequency.shape[1]):
            if not math.isnan(frequency[row, at]):
                power[row, at] = _joint_power(stars, which[row], frequency[row, at])
