"""Tell a pulsar's frequency from a fraction of it.

A sinusoid is also the second harmonic of half its frequency, where Z²₂ is as high. So the highest
peak gives way to one at a multiple, if the harmonics that they do not share are only noise.
"""

import numpy as np

from fastastro._core.tails import log_chi_square_tail
from fastastro.timeseries.events.folding import Folded
from fastastro.timeseries.events.scan import Search
from fastastro.timeseries.events.statistics import Statistic

_LOG_REAL = np.log(1e-3)  # harmonics less likely than this belong to the pulse
_KEPT = 0.8  # of the shared harmonics' power, which a coarse grid may lose some of


def fundamental(
    search: Search, power: np.ndarray, peak: tuple[int, int], folded: Folded, harmonics: int
) -> tuple[int, int]:
    """The row and column of the true frequency, given a ``peak`` of so many ``harmonics``."""
    phase, weight = folded.exposure.below(folded.phase), folded.weights.relative
    whole, _ = Statistic("z2", harmonics).of(phase, weight)
    for multiple in range(harmonics, 1, -1):
        if (trial := _highest_near(search, power, peak, multiple)) is None:
            continue
        count = harmonics // multiple
        shared, _ = Statistic("z2", count).of(multiple * phase, weight)
        log_chance = log_chi_square_tail(max(whole - shared, 0), 2 * (harmonics - count))
        if log_chance > _LOG_REAL and power[trial] > _KEPT * (power[peak] - (whole - shared)):
            return trial
    return peak


def _highest_near(
    search: Search, power: np.ndarray, peak: tuple[int, int], multiple: int
) -> tuple[int, int] | None:
    """The best trial within a turn, across the data, of a multiple of the peak's rotation."""
    length = np.ptp(search.photons.span)
    rows = _within(search.grid.fdot, multiple * search.grid.fdot[peak[0]], 8 / length / length)
    columns = _within(search.grid.frequency, multiple * search.grid.frequency[peak[1]], 1 / length)
    near = power[np.ix_(rows, columns)]
    if not near.size:
        return None
    row, column = divmod(int(near.argmax()), len(columns))
    return rows[row], columns[column]


def _within(axis: np.ndarray, centre: float, reach: float) -> np.ndarray:
    return np.flatnonzero((axis >= centre - reach) & (axis <= centre + reach))
