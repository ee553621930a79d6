"""`astropy.timeseries.LombScargle`."""

import math
from typing import Any, Self

import numpy as np
from astropy.timeseries import LombScargle as Original
from astropy.units import Quantity
from scipy.linalg.lapack import dgelss

from fastastro._core.options import one_of, whole_number
from fastastro.compat._light_curves import power_at, weighted_mean
from fastastro.compat._masks import without_masked
from fastastro.compat.astropy._methods import OUR_METHODS, as_regular, options_for
from fastastro.timeseries.curves import CurveError
from fastastro.timeseries.normalization import NORMALIZATIONS

_BOOTSTRAPS = ("bootstrap", *OUR_METHODS)
_ROUNDING = 4 * np.finfo(float).eps


class LombScargle(Original):
    """`astropy.timeseries.LombScargle`, by `fastastro.lomb_scargle`.

    Every ``method`` of astropy's gives the least-squares power within 1e-8, at singular
    frequencies too. Masked rows count as absent. ``method_kwds`` may also hold ``workers``.
    """

    def __init__(
        self,
        t: Any,
        y: Any,
        dy: Any = None,
        fit_mean: bool = True,
        center_data: bool = True,
        nterms: int = 1,
        normalization: str = "standard",
    ) -> None:
        super().__init__(*without_masked(t, y, dy), fit_mean, center_data, nterms, normalization)

    def power(
        self,
        frequency: Any,
        normalization: str | None = None,
        method: str = "auto",
        assume_regular_frequency: bool = False,
        method_kwds: dict | None = None,
    ) -> Any:
        """The power at frequencies of any shape, sign and spacing."""
        t, y, dy = self._columns()
        options = options_for(method, method_kwds, self.nterms, self.fit_mean, dy)
        if options is None:
            asked = frequency, normalization, method, assume_regular_frequency, method_kwds
            return Original.power(self._from_time_zero(), *asked)
        normalization = self.normalization if normalization is None else normalization
        frequency = np.asarray(self._validate_frequency(frequency), float)
        flat = frequency.ravel()
        flat = as_regular(flat, method) if assume_regular_frequency else flat
        power = self._power(flat, t, y, dy, self.nterms, normalization, options)
        return self._as_given(power, frequency, normalization)

    def model(self, t: Any, frequency: Any) -> Any:
        """The best fit of this frequency, at times ``t``."""
        frequency = np.asarray(self._validate_frequency(frequency))
        design = super().design_matrix(frequency, t)
        offset, parameters = self._fit(frequency)
        return self._with_unit(offset + design @ parameters)

    def model_parameters(self, frequency: Any, units: bool = True) -> Any:
        """The coefficients of `design_matrix`; if the fit is singular, the smallest that serve."""
        _, found = self._fit(np.asarray(self._validate_frequency(frequency)))
        return self._with_unit(found) if units else found

    def design_matrix(self, frequency: Any, t: Any = None) -> np.ndarray:
        """The model's columns. A frequency with a unit is converted to that of the times."""
        return super().design_matrix(self._converted(frequency), t)

    def false_alarm_probability(
        self,
        power: Any,
        method: str = "baluev",
        samples_per_peak: float = 5,
        nyquist_factor: float = 5,
        minimum_frequency: Any = None,
        maximum_frequency: Any = None,
        method_kwds: dict | None = None,
    ) -> Any:
        """As astropy's, but a bootstrap counts the data as one more resample, so is never 0."""
        grid = samples_per_peak, nyquist_factor, minimum_frequency, maximum_frequency
        if not self._is_bootstrap(method):
            shifted = self._from_time_zero()
            return Original.false_alarm_probability(shifted, power, method, *grid, method_kwds)
        best = self._best_of_resamples(grid, **(method_kwds or {}))
        return (len(best) + 1 - np.searchsorted(best, power)) / (len(best) + 1)

    def false_alarm_level(
        self,
        false_alarm_probability: Any,
        method: str = "baluev",
        samples_per_peak: float = 5,
        nyquist_factor: float = 5,
        minimum_frequency: Any = None,
        maximum_frequency: Any = None,
        method_kwds: dict | None = None,
    ) -> Any:
        """The inverse of `false_alarm_probability`. A bootstrap stops at its highest resample."""
        grid = samples_per_peak, nyquist_factor, minimum_frequency, maximum_frequency
        if not self._is_bootstrap(method):
            asked = false_alarm_probability, method, *grid, method_kwds
            return Original.false_alarm_level(self._from_time_zero(), *asked)
        best = self._best_of_resamples(grid, **(method_kwds or {}))
        rank = np.floor(np.asarray(false_alarm_probability) * (len(best) + 1)).astype(int)
        return np.nextafter(best.value[-np.clip(rank, 1, len(best))], np.inf) * best.unit

    def _validate_inputs(self, t: Any, y: Any, dy: Any) -> tuple:
        """Astropy's hook, which takes a fifth of a short call to pass plain columns through."""
        errors = y if dy is None else dy
        is_plain = type(t) is type(y) is type(errors) is np.ndarray
        if is_plain and t.shape == y.shape == errors.shape == (t.size,):
            return t, y, dy
        return super()._validate_inputs(t, y, dy)

    def _is_bootstrap(self, method: str) -> bool:
        """Whether it is one, of a model that astropy does not refuse."""
        return method in _BOOTSTRAPS and self.nterms == 1 and (self.fit_mean or self.center_data)

    def _best_of_resamples(
        self, grid: tuple, n_bootstraps: int = 1000, random_seed: Any = None
    ) -> Quantity:
        """The highest power of each, ascending. A seed draws the rows that it draws in astropy."""
        frequency, (t, y, dy) = self._validate_frequency(self.autofrequency(*grid)), self._columns()
        frequency, rng = np.asarray(frequency), np.random.default_rng(random_seed)
        best = np.zeros(whole_number("n_bootstraps", n_bootstraps))
        self._power(frequency[:1], t, y, dy, 1, self.normalization, {})  # refuses a faulty curve
        for resample in range(len(best)):
            rows = rng.integers(0, len(y), len(y))
            curve = t, y[rows], None if dy is None else dy[rows]
            try:
                best[resample] = self._power(frequency, *curve, 1, self.normalization, {}).max()
            except CurveError as error:
                if error.status != "constant values":
                    raise
        return Quantity(np.sort(best) * self._power_unit(self.normalization))

    def _power(
        self, frequency: np.ndarray, t: Any, y: Any, dy: Any, nterms: int, scale: str, options: dict
    ) -> np.ndarray:
        """The power of one band, in the normalization that ``scale`` names."""
        if not nterms:  # the mean alone explains nothing
            one_of("normalization", scale, NORMALIZATIONS)
            return np.zeros(len(frequency))
        mean = None if self.fit_mean or self.center_data else 0.0
        model = {"nterms": nterms, "fit_mean": self.fit_mean, "mean": mean, "normalization": scale}
        return power_at(frequency, t, y, dy, **model, **options)

    def _fit(self, frequency: np.ndarray) -> tuple[float, np.ndarray]:
        """The offset, and the coefficients of the design matrix."""
        _, y, dy = self._columns()
        offset = weighted_mean(y, dy) if self.center_data else 0.0
        values = y - offset if dy is None else (y - offset) / dy
        design = super().design_matrix(frequency)
        return offset, self._solved(design, values, self.nterms * float(frequency))

    def _solved(self, design: np.ndarray, values: np.ndarray, highest: float) -> np.ndarray:
        """Least squares, without the directions that only the rounding of the phases opens."""
        rows, size = design.shape
        if not math.isfinite(values.dot(design).sum()):
            return np.full(size, np.nan)
        phase = 2 * math.pi * abs(highest) * abs(_floats(self._trel)).max()
        if rows < size:  # LAPACK leaves the solution in place of the values
            values = np.pad(values, (0, size - rows))
        # This is `np.linalg.lstsq`, in a fifth of its time for a short curve.
        return dgelss(design, values, _ROUNDING * (1 + phase))[1][:size]

    def _columns(self) -> tuple[np.ndarray, np.ndarray, Any]:
        dy = None if self.dy is None else _floats(self.dy)
        return _floats(self._trel), _floats(self.y), dy

    def _from_time_zero(self) -> Self:
        """A twin for astropy's own code, whose sums lose their digits to a large offset in time."""
        twin, t = object.__new__(type(self)), self._trel.astype(float, copy=False)
        # The size of astropy's grid rounds a tie, which the shift could tip the other way.
        twin.__dict__ = {**vars(self), "_trel": t - t[:1], "autofrequency": self.autofrequency}
        return twin

    def _converted(self, frequency: Any) -> Any:
        has_units = hasattr(frequency, "unit") and hasattr(self._trel, "unit")
        return self._validate_frequency(frequency) if has_units else frequency

    def _with_unit(self, values: np.ndarray) -> Any:
        return values * getattr(self.y, "unit", 1)

    def _as_given(self, power: np.ndarray, frequency: np.ndarray, normalization: str) -> Any:
        power = power if frequency.ndim == 1 else power.reshape(frequency.shape)[()]
        return power << self._power_unit(normalization) if hasattr(self.y, "unit") else power


def _floats(column: Any) -> np.ndarray:
    """Narrow types widened, and a scalar that was broadcast written out."""
    if column.dtype.kind in "cMm":
        raise TypeError(f"t, y and dy cannot be {column.dtype}; give numbers, or a Time")
    return np.ascontiguousarray(column, float)
