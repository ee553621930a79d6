"""Pick the highest peaks of a periodogram."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastastro._core.parallel import run_chunks
from fastastro._core.results import Result
from fastastro._kernels.lomb_scargle.curve import Curve
from fastastro._kernels.lomb_scargle.direct import POLISH_ROUNDS, polish
from fastastro.timeseries.grids import Grid
from fastastro.timeseries.spectrum import direct_spans

# At five samples a peak, the nearest one has at least cos²(π/10) = 0.905 of a peak's height.
_SAMPLED_SHARE = 0.85
_TIED_SHARE = 1 - 1e-9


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


def summits(power: np.ndarray, floor: float) -> np.ndarray:
    """The indices of the local maxima that reach ``floor``. An end of the grid can be one."""
    high = np.flatnonzero(power >= floor)
    height = power[high]
    rises = (height > power[high - 1]) | (high == 0)
    return high[rises & (height >= power.take(high + 1, mode="clip"))]


def rivals(
    curve: Curve, grid: Grid, power: np.ndarray, height: float, start: int, workers: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """The frequency and power of each peak that may be as high as one sampled at ``height``.

    ``power`` begins at index ``start`` of the grid. An automatic grid's peaks are polished.
    """
    indices = summits(power, height * (_SAMPLED_SHARE if grid.given is None else _TIED_SHARE))
    frequency, top = grid.at(start + indices), power[indices]

    def climb(span: tuple[int, int]) -> None:
        part = slice(*span)
        polish(curve, grid.step, grid.lowest, grid.highest, frequency[part], top[part])

    if grid.given is None:
        run_chunks(climb, direct_spans(curve, len(indices), 3 * POLISH_ROUNDS), workers)
    return frequency, top


def ranked(frequency: np.ndarray, power: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Peaks from the highest down. Of exact aliases, which tie, the lowest frequency is first."""
    if len(power) == 1:
        return frequency, power
    order = np.argsort(-power)
    frequency, power = frequency[order], power[order]
    rank = np.cumsum(power < _TIED_SHARE * np.roll(power, 1))
    order = np.lexsort((frequency, rank))
    return frequency[order], power[order]


def period_of(frequency: np.ndarray) -> np.ndarray:
    """One over the frequency, which may be zero."""
    with np.errstate(divide="ignore"):
        return 1 / frequency
