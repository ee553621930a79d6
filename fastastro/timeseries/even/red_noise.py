"""A power law fitted to red noise."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import optimize, special

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import fraction, positive
from fastastro._core.results import PlottableResult
from fastastro._core.units import unit_of, with_unit, without_unit
from fastastro.timeseries.even.series import Series, read_series
from fastastro.timeseries.even.whittle import Cosines, cosines, least

_FEWEST_FREQUENCIES = 15
_STEEPEST = 6
_BLUEST = -2  # without a floor; with one, the power law must fall


@dataclass(frozen=True, eq=False, repr=False)
class RedNoiseFit(PlottableResult):
    """The result of `fit_red_noise`: ``amplitude * (f / pivot)**-index + floor``.

    Powers are one-sided, in variance per unit of frequency.

    Attributes
    ----------
    index, index_error : float
        The slope, positive for red noise, and its standard error.
    index_interval : tuple of float
        From the profile likelihood. Prefer it to the error when little is above the floor.
    amplitude, amplitude_error : float
        The power law at the pivot.
    pivot : float
        The frequency at which the amplitude is best known, and uncorrelated with the index.
    floor, floor_error : float
        The white noise; both 0 if none was fitted.
    confidence_level : float
        Of the interval.
    frequency, power, n_averaged : ndarray
        The periodogram that was fitted, and the degrees of freedom in each of its bins.
    n_points : int
        The epochs used.
    """

    index: float
    index_error: float
    index_interval: tuple[float, float]
    amplitude: Any
    amplitude_error: Any
    pivot: Any
    floor: Any
    floor_error: Any
    confidence_level: float
    frequency: Any = field(repr=False)
    power: Any = field(repr=False)
    n_averaged: np.ndarray = field(repr=False)
    n_points: int

    _drawn_by = "even.red_noise"

    def spectrum(self, frequency: Any) -> Any:
        """The fitted power at frequencies above zero."""
        frequency = inputs.setting("frequency", frequency, unit_of(self.pivot))
        if (frequency <= 0).any():
            raise InputError("frequency must be above zero for a power law; leave the others out")
        return self.amplitude * (frequency / without_unit(self.pivot)) ** -self.index + self.floor

    def _columns(self) -> dict[str, Any]:
        low, high = self.index_interval
        names = ("amplitude", "amplitude_error", "pivot", "floor", "floor_error", "n_points")
        slope = {"index": self.index, "index_error": self.index_error, "low": low, "high": high}
        return slope | {name: getattr(self, name) for name in names}


def fit_red_noise(
    y: Any,
    *,
    t: Any = None,
    dt: Any = None,
    white_floor: bool = True,
    min_frequency: Any = None,
    max_frequency: Any = None,
    confidence_level: float = 0.95,
    nan_policy: NanPolicy = "raise",
) -> RedNoiseFit:
    """Fit a power law and a white floor to the power spectrum, by Whittle's likelihood.

    Leakage from frequencies below those observed is taken out, so the fit holds for steep spectra
    too. A linear or quadratic trend has no effect on it.

    Parameters
    ----------
    y, t, dt, nan_policy
        As in `autocorrelation`, but the series may have no gaps.
    white_floor : bool
        Whether to fit measurement noise. The index is sought from 0 to 6, or without it from -2.
    min_frequency, max_frequency : float or Quantity, optional
        The range to fit, in cycles per unit of time. By default all of it.
    confidence_level : float
        Of the interval for the index.

    Returns
    -------
    RedNoiseFit

    References
    ----------
    Whittle 1953, Ark. Mat. 2, 423; Vaughan 2010, MNRAS 402, 307.
    """
    confidence_level = fraction("confidence_level", confidence_level)
    series = read_series(y, t, dt, nan_policy, fewest=_FEWEST_FREQUENCIES + 1)
    series.refuse_gaps("Whittle's likelihood", "fit each unbroken stretch, or bin more coarsely")
    scores, _, deviation = series.standardised()
    terms = cosines(scores, _chosen(series, min_frequency, max_frequency))
    if terms.squares.sum() < 1e-28 * terms.n_terms.sum():
        raise InputError("y is a smooth trend, with no noise to fit; check the column")

    def floor_and_deviance(index: float) -> tuple[float, float]:
        if white_floor:
            return terms.best_floor(index)
        return -math.inf, terms.fit(terms.shape(index, -math.inf))[0]

    lowest = 0 if white_floor else _BLUEST
    index, interval = _profile(lambda index: floor_and_deviance(index)[1], lowest, confidence_level)
    log_floor = floor_and_deviance(index)[0]
    _, factor, trends = terms.fit(terms.shape(index, log_floor))
    index_error, log_pivot, amplitude_error, floor_error = _errors(terms, index, log_floor)
    amplitude = factor * math.exp(-index * (log_pivot - terms.log_frequency[0]))

    def density(power: Any) -> Any:
        return with_unit(
            2 * series.clock.step * deviation * deviation * power, series.density_unit()
        )

    return RedNoiseFit(
        index=index,
        index_error=index_error,
        index_interval=interval,
        amplitude=density(amplitude),
        amplitude_error=density(amplitude * amplitude_error),
        pivot=series.clock.frequency(math.exp(log_pivot)),
        floor=density(factor * math.exp(log_floor)),
        floor_error=density(factor * floor_error),
        confidence_level=confidence_level,
        frequency=series.clock.frequency(np.exp(terms.log_frequency)),
        power=density(terms.power(trends)),
        n_averaged=terms.n_terms.astype(np.int64),
        n_points=series.n_points,
    )


def _chosen(series: Series, min_frequency: Any, max_frequency: Any) -> np.ndarray:
    """The numbers of the cosine terms within the limits."""
    n = len(series.values)

    def term(name: str, frequency: Any) -> float:
        return 2 * n * positive(name, series.clock.cycles(name, frequency)[()])

    low = 1 if min_frequency is None else term("min_frequency", min_frequency)
    high = n if max_frequency is None else term("max_frequency", max_frequency)
    terms = np.arange(1, n)
    terms = terms[(terms >= low * (1 - 1e-9)) & (terms <= high * (1 + 1e-9))]
    if len(terms) < _FEWEST_FREQUENCIES or terms[-1] < 1.1 * terms[0]:
        raise InputError(
            f"min_frequency and max_frequency must span {_FEWEST_FREQUENCIES} frequencies and a "
            f"factor of 1.1, between {series.clock.frequency(0.5 / n):.6g} and "
            f"{series.clock.frequency(0.5):.6g}; widen them"
        )
    return terms


def _profile(
    deviance: Callable[[float], float], lowest: float, confidence_level: float
) -> tuple[float, tuple[float, float]]:
    """The best index, and the outermost indices that a likelihood-ratio test accepts."""
    grid = np.arange(lowest, _STEEPEST + 0.25, 0.5)
    values = np.array([deviance(index) for index in grid])
    best, minimum = least(deviance, grid, values)
    limit = minimum + special.ndtri(0.5 + confidence_level / 2) ** 2
    accepted = np.append(grid[values <= limit], best)

    def end(inside: float, beyond: np.ndarray) -> float:
        if not len(beyond):
            return float(inside)
        return optimize.brentq(lambda index: deviance(index) - limit, inside, beyond[0], xtol=1e-6)

    low, high = accepted.min(), accepted.max()
    return best, (end(low, grid[grid < low][::-1]), end(high, grid[grid > high]))


def _errors(terms: Cosines, index: float, log_floor: float) -> tuple[float, float, float, float]:
    """The index's error, the log pivot, and the errors of the log amplitude and the floor."""
    shape, start = terms.shape(index, log_floor), terms.log_frequency[0]
    red = terms.shape(index, -math.inf) / shape
    slopes = np.array([red * (start - terms.log_frequency), red, 1 / shape])
    information = terms.information(shape, slopes[: 3 if log_floor > -math.inf else 2])
    scale = np.sqrt(np.diag(information))
    strengths, axes = np.linalg.eigh(information / np.outer(scale, scale))
    axes /= scale[:, np.newaxis] * np.sqrt(np.maximum(strengths, 1e-15))  # flat ones are unknown
    offset = np.clip(axes[0] @ axes[1] / (axes[0] @ axes[0]), 0, np.ptp(terms.log_frequency))
    errors = [float(np.linalg.norm(row)) for row in (axes[0], axes[1] - offset * axes[0], axes[2:])]
    return errors[0], float(start + offset), errors[1], errors[2]
