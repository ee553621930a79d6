"""The Lomb-Scargle periodogram of one light curve."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import one_of, whole_number
from fastastro._core.results import PlottableResult
from fastastro._core.units import Unit, unit_of, unit_power, with_unit
from fastastro._kernels.lomb_scargle.curve import Curve
from fastastro.timeseries.curves import make_curve, read_columns
from fastastro.timeseries.false_alarm import log_false_alarm
from fastastro.timeseries.grids import Grid, read_search
from fastastro.timeseries.normalization import NORMALIZATIONS
from fastastro.timeseries.peaks import Peaks, highest_peaks, period_of
from fastastro.timeseries.spectrum import Scratch, Spectrum


class _Fit(NamedTuple):
    """What later questions need. Powers are in the standard normalisation."""

    curve: Curve
    grid: Grid
    power: np.ndarray
    best_power: float


@dataclass(frozen=True, eq=False, repr=False)
class Periodogram(PlottableResult):
    """The result of `lomb_scargle`.

    Attributes
    ----------
    frequency, power : ndarray
        The grid, in cycles per unit of time, and the power there.
    best_period, best_power : float
        The highest peak. On an automatic grid it is polished, so it lies between grid points.
    normalization : str
        The scale of every power in the result.
    n_points : int
        The rows used.
    """

    frequency: Any
    power: Any
    best_period: Any
    best_power: Any
    normalization: str
    n_points: int
    _fit: _Fit = field(repr=False)

    _drawn_by = "timeseries.periodogram"

    def peaks(self, n: int = 5) -> Peaks:
        """The ``n`` highest local maxima, or all if there are fewer."""
        n = whole_number("n", n)
        curve, grid, power, _ = self._fit
        if grid.given is not None and not grid.step:  # neighbours must be neighbours in frequency
            ascending, order = np.unique(grid.given, return_index=True)
            grid, power = grid._replace(given=ascending), power[order]
        frequency, top = highest_peaks(curve, grid, power, None, count=n)
        return Peaks(
            with_unit(frequency, unit_of(self.frequency)),
            with_unit(period_of(frequency), unit_of(self.best_period)),
            _normalised(top, self.normalization, curve, unit_of(self.power)),
            np.exp(self._log_false_alarm(top)),
        )

    def false_alarm_probability(self, power: Any = None) -> Any:
        """The chance that white noise reaches ``power`` (by default the best) on this grid.

        This is Baluev's (2008) estimate for all frequencies up to the grid's highest. It errs on
        the high side, and depends neither on the normalisation nor on the scale of the errors.
        """
        return np.exp(self.log_false_alarm_probability(power))

    def log_false_alarm_probability(self, power: Any = None) -> Any:
        """The natural log of `false_alarm_probability`, which stays finite when that underflows."""
        if power is None:
            return self._log_false_alarm(self._fit.best_power)
        power = inputs.setting("power", power, unit_of(self.power))
        with np.errstate(divide="ignore"):
            standard = NORMALIZATIONS[self.normalization].to_standard(power, _chi2(self._fit.curve))
        if (power < 0).any() or (standard > 1).any():
            raise InputError(
                f"power is outside the range of the {self.normalization!r} normalization; "
                "give it on the scale of this periodogram"
            )
        return self._log_false_alarm(standard)

    def _log_false_alarm(self, power: Any) -> Any:
        return log_false_alarm(
            power, self.n_points, self._fit.grid.highest * self._fit.curve.spread
        )

    def _columns(self) -> dict[str, Any]:
        return {"frequency": self.frequency, "power": self.power}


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
    times, values, errors = read_columns(t, y, dy)
    search = read_search(frequency, min_period, max_period, times.unit)
    rows = inputs.usable_rows(times, values, errors, nan_policy=nan_policy)
    if errors is not None:
        bad = (errors.values <= 0) & (True if rows.keep is None else rows.keep)
        errors.refuse(bad, "is zero or negative", "mask such rows, or give them an error")
    t = rows.take(times)
    curve = make_curve(t, rows.take(values), rows.take(errors))
    grid = search.grid_for(t, curve)

    power = Spectrum(curve, grid, Scratch(), workers, "Periodogram").between(0, grid.size)
    best, top = highest_peaks(curve, grid, power, workers)
    frequency = grid.at(np.arange(grid.size)) if grid.given is None else grid.given
    unit = unit_power(values.unit, 2) if normalization == "psd" and errors is None else None
    return Periodogram(
        frequency=with_unit(frequency, unit_power(times.unit, -1)),
        power=_normalised(power, normalization, curve, unit),
        best_period=with_unit(period_of(best)[0], times.unit),
        best_power=_normalised(top[0], normalization, curve, unit),
        normalization=normalization,
        n_points=len(t),
        _fit=_Fit(curve, grid, power, top[0]),
    )


def _normalised(power: Any, normalization: str, curve: Curve, unit: Unit | None) -> Any:
    with np.errstate(divide="ignore"):  # a perfect fit is infinite on two of the scales
        return with_unit(NORMALIZATIONS[normalization].from_standard(power, _chi2(curve)), unit)


def _chi2(curve: Curve) -> float:
    return curve.chi * curve.chi
