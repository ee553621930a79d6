"""The Lomb-Scargle periodogram of one light curve."""

from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import one_of
from fastastro._core.units import unit_power
from fastastro.timeseries.curves import make_curve
from fastastro.timeseries.false_alarm import log_false_alarm
from fastastro.timeseries.grids import Grid, read_search
from fastastro.timeseries.normalization import NORMALIZATIONS
from fastastro.timeseries.peaks import highest_peaks
from fastastro.timeseries.periodogram import Periodogram, make_periodogram
from fastastro.timeseries.sample import Sample, read_sample
from fastastro.timeseries.spectrum import Scratch, Spectrum
from fastastro.timeseries.statistic import Statistic


def lomb_scargle(
    t: Any,
    y: Any,
    dy: Any = None,
    *,
    frequency: Any = None,
    min_period: Any = None,
    max_period: Any = None,
    normalization: str = "standard",
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Periodogram:
    """The Lomb-Scargle periodogram, weighted and with a floating mean.

    The power is the share of the variance that a sinusoid plus a constant explains, within 1e-8
    of the exact least-squares value.

    Parameters
    ----------
    t : array_like, Quantity or Time
        Times in any order, at least four of them different.
    y : array_like
        Magnitudes, fluxes or velocities.
    dy : array_like, optional
        Their errors, above zero. By default all points weigh the same.
    frequency : array_like, optional
        Frequencies in cycles per unit of ``t``. Equal steps are much the fastest. By default a
        regular grid is chosen from the sampling, with five samples a peak.
    min_period, max_period : float, optional
        Limits for that automatic grid, which may hold up to 1e8 frequencies.
    normalization : {"standard", "model", "log", "psd"}
        For a standard power ``p``: ``p``, ``p / (1 - p)``, ``-log(1 - p)``, or half the fall in χ².
    nan_policy : {"raise", "omit"}
        Whether a NaN or an infinity is an error, or drops its row.
    workers : int, optional
        Threads; by default the cores that this process may use.

    Returns
    -------
    Periodogram

    References
    ----------
    Zechmeister & Kürster 2009, A&A 496, 577; VanderPlas 2018, ApJS 236, 16.
    """
    one_of("normalization", normalization, NORMALIZATIONS)
    sample, _ = read_sample(t, y, dy, None, nan_policy)
    search = read_search(frequency, min_period, max_period, sample.clock.unit)
    statistic = Sinusoid(sample, normalization)
    return make_periodogram(statistic, search.grid_for(sample.t, statistic.curve), workers)


class Sinusoid(Statistic):
    """The share of the variance that one sinusoid explains."""

    def __init__(self, sample: Sample, normalization: str) -> None:
        super().__init__(sample)
        self.curve, self.normalization = make_curve(sample.t, sample.y, sample.dy), normalization
        if normalization == "psd" and sample.dy is None:
            self.unit = unit_power(sample.unit, 2)

    def of(self, sample: Sample) -> Statistic:
        return Sinusoid(sample, self.normalization)

    def at(self, frequency: np.ndarray, workers: int | None, stage: str = "") -> np.ndarray:
        grid = Grid(frequency.min(), frequency.max(), len(frequency), 0.0, frequency)
        return self.spectrum(grid, workers, stage)

    def spectrum(self, grid: Grid, workers: int | None, stage: str = "") -> np.ndarray:
        return Spectrum(self.curve, grid, Scratch(), workers, stage).between(0, grid.size)

    def peaks(
        self, grid: Grid, score: np.ndarray, workers: int | None, count: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        return highest_peaks(self.curve, grid, score, workers, count)

    def log_false_alarm(self, score: Any, grid: Grid) -> Any:
        return log_false_alarm(score, len(self.sample.t), grid.searched * self.curve.spread)

    def reported(self, score: Any) -> Any:
        with np.errstate(divide="ignore"):  # a perfect fit is infinite on two of the scales
            return NORMALIZATIONS[self.normalization].from_standard(score, self._chi2)

    def scored(self, power: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):
            score = NORMALIZATIONS[self.normalization].to_standard(power, self._chi2)
        if (power < 0).any() or (score > 1).any():
            raise InputError(
                f"power is outside the range of the {self.normalization!r} normalization; "
                "give it on the scale of this periodogram"
            )
        return score

    @property
    def _chi2(self) -> float:
        return self.curve.chi * self.curve.chi
