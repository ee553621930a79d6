"""How high in frequency a set of times can see.

Uneven sampling has no Nyquist limit unless the times keep to a clock (Eyer & Bartholdi 1999), and
surveys find periods far shorter than their mean gap. Every rule here is a ratio of times, so that
the answer follows their unit.
"""

import numpy as np

from fastastro._kernels.lomb_scargle.cadence import common_tick

_SPARSE_CYCLES = 100_000  # over the baseline: an hour's period in ten years of survey
_MOST_CYCLES_A_POINT = 1000
_SAME_PHASE = 0.01  # cycles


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
    low, high = gaps.searchsorted([0.5 * step, 4.5 * step])
    spare = high - low - (3 * len(gaps) + 3) // 4  # three quarters must be one to four steps
    return common_tick(gaps[low:high], step, 1, 0.1, spare) if spare >= 0 else 0.0
