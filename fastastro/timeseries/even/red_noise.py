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
from fastastro.timeseries.even.whittle import STEEPEST, Cosines, cosines, least

_FEWEST_FREQUENCIES = 15
_BAND_WIDTH = 0.25  # in log frequency, for the test of the fit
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
    goodness_of_fit : float
        The chance of so poor a fit. If it is tiny, the model is wrong and the errors mean little.
    confidence_level : float
        Of the interval.
    frequency, power, n_averaged : ndarray
        The periodogram that was fitted, and the degrees of freedom in each of its bins.
    n : int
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
    goodness_of_fit: float
    confidence_level: float
    frequency: Any = field(repr=False)
    power: Any = field(repr=False)
    n_averaged: np.ndarray = field(repr=False)
    n: int

    _drawn_by = "even.red_noise"

    def spectrum(self, frequency: Any) -> Any:
        """The fitted power at frequencies above zero."""
        frequency = inputs.setting("frequency", frequency, unit_of(self.pivot))
        if (frequency <= 0).any():
            raise InputError("frequency must be above zero for a power law; leave the others out")
        return self.amplitude * (frequency / without_unit(self.pivot)) ** -self.index + self.floor

    def _columns(self) -> dict[str, Any]:
        low, high = self.index_interval
        names = ("amplitude", "amplitude_error", "pivot", "floor", "floor_error", "goodness_of_fit")
        slope = {"index": self.index, "index_error": self.index_error, "low": low, "high": high}
        return slope | self._named(*names)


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

    def floor_and_deviance(index: float) -> tuple[float, float]:
        red = terms.power_law(index)
        return terms.best_floor(red) if white_floor else (0.0, terms.fit(red)[0])

    lowest = 0 if white_floor else _BLUEST
    index, interval = _profile(lambda index: floor_and_deviance(index)[1], lowest, confidence_level)
    floor, n_parameters = floor_and_deviance(index)[0], 3 if white_floor else 2
    shape = terms.power_law(index) + floor
    _, factor, trends = terms.fit(shape)
    index_error, log_pivot, amplitude_error, floor_error = _errors(
        terms, index, shape, n_parameters
    )
    power = terms.power(trends)
    amplitude = factor * math.exp(-index * (log_pivot - terms.log_frequency[0]))

    def density(share: Any) -> Any:
        white = 2 * series.clock.step * deviation * deviation
        return with_unit(white * share, series.density_unit())

    return RedNoiseFit(
        index=index,
        index_error=index_error,
        index_interval=interval,
        amplitude=density(amplitude),
        amplitude_error=density(amplitude * amplitude_error),
        pivot=series.clock.frequency(math.exp(log_pivot)),
        floor=density(factor * floor),
        floor_error=density(factor * floor_error),
        goodness_of_fit=_goodness(terms, power, shape, n_parameters),
        confidence_level=confidence_level,
        frequency=series.clock.frequency(np.exp(terms.log_frequency)),
        power=density(power),
        n_averaged=terms.n_terms.astype(np.int64),
        n=series.n,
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
    grid = np.arange(lowest, STEEPEST + 0.25, 0.5)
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


def _goodness(terms: Cosines, power: np.ndarray, shape: np.ndarray, n_parameters: int) -> float:
    """Bartlett's test that the ratio of power to model is the same in every wide band."""
    before = np.cumsum(terms.n_terms) - terms.n_terms
    band = np.log(before // min(8, terms.n_terms.sum() // 5) + 1) // _BAND_WIDTH
    starts = np.flatnonzero(np.diff(band, prepend=-1))
    sizes = np.add.reduceat(terms.n_terms - terms.trend_shares(shape).sum(axis=1), starts)
    means = np.maximum(np.add.reduceat(terms.n_terms * power / shape, starts) / sizes, 1e-300)
    statistic = sizes @ np.log(np.average(means, weights=sizes) / means)
    statistic /= 1 + np.mean(1 / sizes) / 3
    return float(special.chdtrc(max(len(sizes) - n_parameters, 1), max(statistic, 0)))


def _errors(
    terms: Cosines, index: float, shape: np.ndarray, n_parameters: int
) -> tuple[float, float, float, float]:
    """The index's error, the log pivot, and the errors of the log amplitude and the floor."""
    red, start = terms.power_law(index) / shape, terms.log_frequency[0]
    slopes = np.array([red * (start - terms.log_frequency), red, 1 / shape])
    information = terms.information(shape, slopes[:n_parameters])
    scale = np.sqrt(np.diag(information))
    strengths, axes = np.linalg.eigh(information / np.outer(scale, scale))
    axes /= scale[:, np.newaxis] * np.sqrt(np.maximum(strengths, 1e-15))  # flat ones are unknown
    offset = np.clip(axes[0] @ axes[1] / (axes[0] @ axes[0]), 0, np.ptp(terms.log_frequency))
    errors = [float(np.linalg.norm(row)) for row in (axes[0], axes[1] - offset * axes[0], axes[2:])]
    return errors[0], float(start + offset), errors[1], errors[2]
