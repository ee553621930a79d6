"""`astropy.timeseries.LombScargleMultiband`."""

from typing import Any, Self

import numpy as np
from astropy.timeseries import LombScargleMultiband as Original
from astropy.timeseries.periodograms.lombscargle_multiband.implementations import mle

from fastastro._core.errors import InputError
from fastastro._core.options import one_of
from fastastro.compat._light_curves import power_at, weighted_mean
from fastastro.compat._masks import without_masked
from fastastro.compat.astropy._lomb_scargle import LombScargle
from fastastro.compat.astropy._methods import options_for
from fastastro.timeseries.design import MOST_BANDS, MOST_TERMS
from fastastro.timeseries.normalization import NORMALIZATIONS


class LombScargleMultiband(Original, LombScargle):
    """`astropy.timeseries.LombScargleMultiband`, by `fastastro.lomb_scargle`.

    Masked rows count as absent. The "fast" method weighs each band by its χ² about its mean, as in
    VanderPlas & Ivezić (2015, ApJ 812, 18), and both methods heed ``normalization``.
    """

    def __init__(
        self,
        t: Any,
        y: Any,
        bands: Any,
        dy: Any = None,
        normalization: str = "standard",
        nterms_base: int = 1,
        nterms_band: int = 1,
        reg_base: float | None = None,
        reg_band: float | None = 1e-6,
        regularize_by_trace: bool = True,
        center_data: bool = True,
        fit_mean: bool = True,
    ) -> None:
        terms, ridges = (nterms_base, nterms_band), (reg_base, reg_band, regularize_by_trace)
        columns = without_masked(t, y, bands, dy)
        Original.__init__(self, *columns, normalization, *terms, *ridges, center_data, fit_mean)

    @classmethod
    def from_timeseries(
        cls,
        timeseries: Any,
        signal_column: Any = None,
        uncertainty_column: Any = None,
        band_labels: Any = None,
        **kwargs: Any,
    ) -> Self:
        """One band for each signal column of a time series, with or without uncertainties."""
        # astropy cannot do without them, so the signals stand in while it gathers the rows.
        errors = signal_column if uncertainty_column is None else uncertainty_column
        found = super().from_timeseries(timeseries, signal_column, errors, band_labels, **kwargs)
        if uncertainty_column is None:
            found.dy = None
        return found

    def power(  # type: ignore[override]
        self,
        frequency: Any,
        method: str = "flexible",
        sb_method: str = "auto",
        normalization: str | None = "standard",
    ) -> Any:
        """The power at frequencies of any shape, sign and spacing."""
        normalization = self.normalization if normalization is None else normalization
        one_of("method", method, self.available_methods)
        one_of("normalization", normalization, NORMALIZATIONS)
        frequency = np.asarray(self._validate_frequency(frequency), float)
        flat = frequency.ravel()
        if method == "flexible":
            power = self._joint_power(flat, normalization)
        else:
            power = self._summed_power(flat, sb_method, normalization)
        return np.asanyarray(self._as_given(power, frequency, normalization))

    def model(self, t: Any, frequency: Any, bands_fit: Any = None) -> Any:
        """The best fit of this frequency at times ``t``, with one row a band."""
        design = self.design_matrix(self._validate_frequency(frequency), t)
        means, parameters = self._fit_bands(frequency)
        fits = (design @ parameters).reshape(len(means), -1) + means[:, np.newaxis]
        return self._with_unit(fits if bands_fit is None else fits[self._indices(bands_fit)])

    def offset(self, t_fit: Any = None, bands_fit: Any = None) -> Any:
        """The mean that was taken off each row, or off each band at each of the times ``t_fit``."""
        chosen = self._indices(bands_fit)
        if not self.center_data:
            return 0
        means, band = self._means()
        return self._with_unit(means[band if t_fit is None else chosen.repeat(np.size(t_fit))])

    def model_parameters(self, frequency: Any, units: bool = True) -> Any:
        """The coefficients of `design_matrix`; if the fit is singular, the smallest that serve."""
        _, found = self._fit_bands(frequency)
        return self._with_unit(found) if units else found

    def design_matrix(self, frequency: Any, t_fit: Any = None, bands_fit: Any = None) -> np.ndarray:
        """The model's columns. A frequency with a unit is converted to that of the times."""
        return Original.design_matrix(self, self._converted(frequency), t_fit, bands_fit)

    def _fit_bands(self, frequency: Any) -> tuple[np.ndarray, np.ndarray]:
        """What was taken off each band, and the coefficients of the design matrix."""
        frequency, (t, y, dy) = np.asarray(self._validate_frequency(frequency)), self._columns()
        terms, (means, band) = (self.nterms_base, self.nterms_band), self._means()
        ridges = [self.reg_base or 0.0] * (2 * terms[0] + 1)
        ridges += [self.reg_band or 0.0] * (2 * terms[1] + 1) * len(means)
        design = mle.design_matrix(t, band, frequency, dy, *terms)
        ridge = np.multiply(ridges, np.vdot(design, design) if self.regularize_by_trace else 1)
        values = np.zeros(len(y) + len(ridge))
        values[: len(y)] = (y - means[band]) / (1 if dy is None else dy)
        design = np.concatenate([design, np.diag(np.sqrt(ridge))])
        return means, self._solved(design, values, max(terms) * float(frequency))

    def _joint_power(self, frequency: np.ndarray, normalization: str) -> np.ndarray:
        (t, y, dy), bands = self._columns(), np.ascontiguousarray(self.bands)
        terms, ridges = (self.nterms_base, self.nterms_band), (self.reg_base, self.reg_band)
        if not any(terms):
            raise InputError("nterms_base and nterms_band are both 0; give either a harmonic")
        if max(terms) > MOST_TERMS or (len(t) > MOST_BANDS and len(np.unique(bands)) > MOST_BANDS):
            return self._by_original(frequency, normalization)
        trace = 1.0
        if not self.regularize_by_trace:
            trace = (sum(terms) + 2) * (len(t) if dy is None else np.nansum(dy**-2))
        shared_ridge, band_ridge = ((ridge or 0) / trace for ridge in ridges)
        return power_at(
            frequency,
            t,
            y,
            dy,
            bands,
            nterms=self.nterms_base,
            band_nterms=self.nterms_band,
            band_ridge=band_ridge,
            shared_ridge=shared_ridge,
            mean=None if self.center_data else 0.0,
            normalization=normalization,
        )

    def _by_original(self, frequency: np.ndarray, normalization: str) -> np.ndarray:
        frequency = frequency / getattr(self._trel, "unit", 1)
        power = np.asarray(Original.power(self._from_time_zero(), frequency))
        chi2 = sum(_chi2(y, dy, self.center_data) for _, y, dy in self._bands())
        return NORMALIZATIONS[normalization].from_standard(power.clip(0, 1), chi2)

    def _summed_power(self, frequency: np.ndarray, method: str, normalization: str) -> np.ndarray:
        """Each band has a fit of its own, so their falls in χ² add up."""
        fall, total = 0.0, 0.0
        for t, y, dy in self._bands():
            if chi2 := _chi2(y, dy, self.fit_mean or self.center_data):
                fall += chi2 * self._band_power(frequency, t, y, dy, method)
                total += chi2
        if not total:
            raise InputError("y is constant in each band, so it has no period; check the columns")
        return NORMALIZATIONS[normalization].from_standard(fall / total, total)

    def _band_power(self, frequency: np.ndarray, t: Any, y: Any, dy: Any, method: str) -> Any:
        nterms = self.nterms_base
        if (options := options_for(method, None, nterms, self.fit_mean, dy)) is None:
            band = LombScargle(t, y, dy, self.fit_mean, self.center_data, nterms)
            return band.power(frequency, method=method)
        return self._power(frequency, t, y, dy, nterms, "standard", options)

    def _bands(self) -> list[tuple[np.ndarray, np.ndarray, Any]]:
        (t, y, dy), bands = self._columns(), np.asarray(self.bands)
        members = (bands == label for label in sorted(set(bands.tolist())))
        return [(t[rows], y[rows], None if dy is None else dy[rows]) for rows in members]

    def _means(self) -> tuple[np.ndarray, np.ndarray]:
        """What is taken off each band, and which band each row is in."""
        (_, y, dy), bands = self._columns(), np.asarray(self.bands)
        labels = np.array(sorted(set(bands.tolist())))
        band, weight = labels.searchsorted(bands), np.ones(len(y)) if dy is None else dy**-2
        if not self.center_data:
            return np.zeros(len(labels)), band
        total = np.bincount(band, weight)
        return np.bincount(band, weight * y) / np.where(total, total, 1), band

    def _indices(self, bands: Any) -> np.ndarray:
        """Where these labels stand among the data's. None stands for them all."""
        labels = np.unique(np.asarray(self.bands))
        bands = labels if bands is None else np.atleast_1d(bands)
        if not np.isin(bands, labels).all():
            raise InputError(f"bands_fit does not match the data; choose from {labels.tolist()}")
        return labels.searchsorted(bands)


def _chi2(y: np.ndarray, dy: np.ndarray | None, centred: bool) -> float:
    if dy is not None and dy.item(dy.argmin()) <= 0:
        raise InputError("dy is zero or negative; mask such rows, or give them an error")
    residual = y - weighted_mean(y, dy) if centred else y
    residual = residual if dy is None else residual / dy
    return float(residual.dot(residual))
