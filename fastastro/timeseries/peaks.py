"""Pick the highest peaks of a periodogram."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastastro._core.parallel import run_chunks
from fastastro._core.results import Result
from fastastro._kernels.lomb_scargle.curve import Curve
from fastastro._kernels.lomb_scargle.direct import POLISH_FITS, polish
from fastastro._kernels.lomb_scargle.summits import find_summits
from fastastro.timeseries.grids import Grid
from fastastro.timeseries.spectrum import direct_spans

# At five samples a peak, the nearest one has at least cos²(π/10) = 0.905 of the height of a peak
# that many points share. The rest is a margin for those that rest on a few.
SAMPLED_SHARE = 0.8
_TIED_SHARE = 1 - 1e-9
_FEW_SUMMITS = 1024


@dataclass(frozen=True, eq=False, repr=False)
class Peaks(Result):
    """Distinct peaks of a periodogram, the highest first.

    Attributes
    ----------
    frequency, period, power, false_alarm_probability : ndarray
        One value a peak.
    """

    frequency: Any
    period: Any
    power: Any
    false_alarm_probability: np.ndarray

    def _columns(self) -> dict[str, Any]:
        return vars(self)


def highest_peaks(
    curve: Curve, grid: Grid, power: np.ndarray, workers: int | None, count: int = 1, start: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The frequency and power of the ``count`` highest peaks, or of all if there are fewer.

    ``power`` begins at index ``start`` of the grid. On an automatic grid, every peak that could be
    among the highest is polished first.
    """
    if grid.given is not None and grid.size == 1:
        return grid.given.copy(), power.copy()
    if grid.given is not None and count == 1 and len(top := summits(power, _TIED_SHARE)) == 1:
        return grid.given[start:][top], power[top]

    def climb(frequency: np.ndarray, top: np.ndarray) -> None:
        def climb_part(span: tuple[int, int]) -> None:
            part = slice(*span)
            polish(curve, grid.step, grid.lowest, grid.highest, frequency[part], top[part])

        run_chunks(climb_part, direct_spans(curve, len(top), POLISH_FITS), workers)

    return top_peaks(climb, grid, power, count, SAMPLED_SHARE, start)


def top_peaks(
    climb: Callable[[np.ndarray, np.ndarray], None],
    grid: Grid,
    power: np.ndarray,
    count: int,
    share: float,
    start: int = 0,
    floor: float = 0.0,
) -> tuple[np.ndarray, np.ndarray]:
    """`highest_peaks` for any statistic. Samples reach ``share`` of their peak above the ``floor``.

    ``climb(frequency, power)`` polishes peaks in place.
    """
    share = min(share, _TIED_SHARE) if grid.given is None else _TIED_SHARE
    indices = summits(power, share if count == 1 else 0.0)
    if count > 1 or floor:
        height = power[indices] - floor
        indices = indices[height >= share * np.sort(height)[-count:][0]]
    frequency, top = grid.at(start + indices), power[indices]
    if grid.given is None:
        climb(frequency, top)
    frequency, top = ranked(frequency, top)
    return frequency[:count], top[:count]


def summits(power: np.ndarray, share: float) -> np.ndarray:
    """The indices of the local maxima that reach ``share`` of the highest."""
    indices = np.empty(_FEW_SUMMITS, np.int64)
    if (found := find_summits(power, share, indices)) < 0:
        indices = np.empty(len(power) // 2 + 1, np.int64)
        found = find_summits(power, share, indices)
    return indices[:found]


def ranked(frequency: np.ndarray, power: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Peaks from the highest down. Of exact aliases, which tie, the lowest frequency is first."""
    if len(power) == 1:
        return frequency, power
    order = np.argsort(-power)
    frequency, power = frequency[order], power[order]
    rank = np.zeros(len(power), int)
    rank[1:] = (power[1:] < _TIED_SHARE * power[:-1]).cumsum()
    order = np.lexsort((frequency, rank))
    return frequency[order], power[order]


def period_of(frequency: np.ndarray) -> np.ndarray:
    """One over the frequency, which may be zero."""
    with np.errstate(divide="ignore"):
        return 1 / frequency
