"""How high in frequency a set of times can see.

Uneven sampling has no Nyquist limit unless the times keep to a clock (Eyer & Bartholdi 1999), and
surveys find periods far shorter than their mean gap. Every rule here is a ratio of times, so that
the answer follows their unit.
"""

import numpy as np

from fastastro._core.sorting import sort_segments
from fastastro._kernels.lomb_scargle.cadence import grid_tops


def highest_frequency(t: np.ndarray) -> float:
    """The top of the automatic grid."""
    t, top = np.sort(t), np.empty(1)
    grid_tops(np.sort(t[1:] - t[:-1]), np.array([0, len(t) - 1]), t[-1:] - t[0], top)
    return top.item()


def highest_frequencies(t: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The same for each series ``t[offsets[s] : offsets[s + 1]]``. This sorts them in place."""
    sort_segments(t, offsets, 1)
    with np.errstate(over="ignore"):  # only from one series to the next
        gaps = np.delete(np.diff(t), offsets[1:-1] - 1)
    first_gap, tops = offsets - np.arange(len(offsets)), np.empty(len(offsets) - 1)
    sort_segments(gaps, first_gap, 1)
    grid_tops(gaps, first_gap, t[offsets[1:] - 1] - t[offsets[:-1]], tops)
    return tops
