"""How high in frequency a set of times can see.

Uneven sampling has no Nyquist limit unless the times keep to a clock (Eyer & Bartholdi 1999), and
surveys find periods far shorter than their mean gap. Every rule here is a ratio of times, so that
the answer follows their unit.
"""

import math

import numpy as np

from fastastro._kernels.lomb_scargle.cadence import common_tick

_SPARSE_CYCLES = 100_000  # over the baseline: an hour's period in ten years of survey
_MOST_CYCLES_A_POINT = 1000
_SAME_PHASE = 0.01  # cycles
# A series is regular if this share of its gaps are up to so many steps, within this slack. The
# rule for one with lost points is strict, or a survey that observes on most nights would pass.
_REGULAR_SERIES = ((0.9, 1, 0.1), (0.75, 4, 0.02))


def highest_frequency(t: np.ndarray) -> float:
    """The top of the automatic grid."""
    t = np.sort(t)
    gaps, baseline = np.sort(t[1:] - t[:-1]), t[-1] - t[0]
    ceiling = _MOST_CYCLES_A_POINT * len(t) / baseline
    gaps = gaps[gaps.searchsorted(_SAME_PHASE / ceiling) :]  # closer times are one visit
    short_gap = gaps[len(gaps) // 4]
    highest = min(max(0.5 / short_gap, _SPARSE_CYCLES / baseline), ceiling)
    if cadence := _cadence(gaps, short_gap):
        return float(min(0.5 / cadence, ceiling))
    divisions = int(2 * highest * short_gap) + 1
    tick = common_tick(gaps, short_gap, divisions, _SAME_PHASE, len(gaps) // 20)
    return float(min(0.5 / tick, highest) if tick else highest)


def _cadence(gaps: np.ndarray, short_gap: float) -> float:
    """The step of a regular series, despite some jitter, lost points and breaks; otherwise 0."""
    low, high = gaps.searchsorted([0.5 * short_gap, 1.5 * short_gap])
    step = gaps[(low + high) // 2]
    for share, steps, slack in _REGULAR_SERIES:
        low, high = gaps.searchsorted([0.5 * step, (steps + 0.5) * step])
        strays = high - low - math.ceil(share * len(gaps))
        if strays >= 0 and (tick := common_tick(gaps[low:high], step, 1, slack, strays)):
            return tick
    return 0.0
