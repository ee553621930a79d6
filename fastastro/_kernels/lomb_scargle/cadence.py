"""Recognise times that keep to a clock, and choose the top of their grid."""

import math

import numpy as np

from fastastro._kernels.jit import helper, kernel

_SPARSE_CYCLES = 100_000  # over the baseline: an hour's period in ten years of survey
_MOST_CYCLES_A_POINT = 1000
_SAME_PHASE = 0.01  # cycles
# A series is regular if this share of its gaps are up to so many steps, within this slack. The
# rule for one with lost points is strict, or a survey that observes on most nights would pass.
_REGULAR_SERIES = ((0.9, 1.0, 0.1), (0.75, 4.0, 0.02))


@kernel
def grid_tops(gaps: np.ndarray, offsets: np.ndarray, baseline: np.ndarray, out: np.ndarray) -> None:
    """For each series, from its ascending ``gaps[offsets[s] : offsets[s + 1]]`` between times."""
    for s in range(len(out)):
        out[s] = _grid_top(gaps[offsets[s] : offsets[s + 1]], baseline[s])


@helper
def _grid_top(gaps: np.ndarray, baseline: float) -> float:
    ceiling = _MOST_CYCLES_A_POINT * (len(gaps) + 1) / baseline
    gaps = gaps[_below(gaps, _SAME_PHASE / ceiling) :]  # closer times are one visit
    short_gap = gaps[len(gaps) // 4]
    highest = min(max(0.5 / short_gap, _SPARSE_CYCLES / baseline), ceiling)
    cadence = _cadence(gaps, short_gap)
    if cadence:
        return min(0.5 / cadence, ceiling)
    divisions = int(2 * highest * short_gap) + 1
    tick = _common_tick(gaps, short_gap, divisions, _SAME_PHASE, len(gaps) // 20)
    return min(0.5 / tick, highest) if tick else highest


@helper
def _cadence(gaps: np.ndarray, short_gap: float) -> float:
    """The step of a regular series, despite some jitter, lost points and breaks; otherwise 0."""
    step = gaps[(_below(gaps, 0.5 * short_gap) + _below(gaps, 1.5 * short_gap)) // 2]
    for share, steps, slack in _REGULAR_SERIES:
        low, high = _below(gaps, 0.5 * step), _below(gaps, (steps + 0.5) * step)
        strays = high - low - math.ceil(share * len(gaps))
        tick = (
            _common_tick(gaps[low:high], step, np.int64(1), slack, strays) if strays >= 0 else 0.0
        )
        if tick:
            return tick
    return 0.0


@helper
def _below(gaps: np.ndarray, length: float) -> int:
    count = 0
    for gap in gaps:
        count += gap < length
    return count


@helper
def _common_tick(
    gaps: np.ndarray, guess: float, divisions: int, slack: float, strays: int
) -> float:
    """The longest of ``guess / 1`` to ``guess / divisions`` that divides the gaps; 0 if none does.

    All but ``strays`` of the ascending gaps must be within ``slack`` ticks of a whole number of
    them. The tick is refined as the gaps grow, or its own error would grow with them.
    """
    for division in range(1, divisions + 1):
        time, ticks, missed = guess, float(division), 0
        for index in range(len(gaps)):
            multiple = gaps[index] * ticks / time
            whole = np.rint(multiple)
            if abs(multiple - whole) <= slack:
                time, ticks = time + gaps[index], ticks + whole
            else:
                missed += 1
                if missed > strays:
                    break
        if missed <= strays:
            return time / ticks
    return 0.0
