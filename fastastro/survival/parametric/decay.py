"""A density proportional to ``exp(-rate * y)``: the exponential, or on a log axis the power law.

Between finite bounds the rate may have either sign. The likelihood has one peak, where the mean of
the rows equals the mean that the model expects of them.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import exprel, logsumexp

from fastastro.survival.location_scale import NoMaximumError
from fastastro.survival.parametric.data import Data, Model

_REACH = 25.0  # the natural logarithm of the steepest slope tried, in units of the data's spread
_NEARLY_FLAT = 0.01


class Decay(NamedTuple):
    """The density, taken as 1 at ``origin``."""

    rate: float
    origin: float
    support: tuple[float, float]

    def log_density(self, y: np.ndarray) -> np.ndarray:
        return -self.rate * (y - self.origin)

    def log_mass(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        if self.rate == 0:
            return np.log(high - low)
        at_top = self.log_density(low if self.rate > 0 else high)
        return at_top + np.log(-np.expm1(-abs(self.rate) * (high - low)) / abs(self.rate))

    def quantile(self, q: np.ndarray, low: Any, high: Any) -> np.ndarray:
        if self.rate == 0:
            return low + q * (high - low)
        top, part = (low, q) if self.rate > 0 else (high, 1 - q)
        with np.errstate(divide="ignore"):
            fall = np.log1p(part * np.expm1(-abs(self.rate) * (high - low)))
        return np.clip(top - fall / self.rate, low, high)

    def moments(self, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean, from ``origin``, and the variance of what lies in each range."""
        width = high - low
        fall = np.clip(self.rate * width, -500, 500)
        is_flat = np.abs(fall) < _NEARLY_FLAT  # the exact forms then cancel, and series take over
        mean, variance = np.empty((2, len(width)))
        w, f = width[is_flat], fall[is_flat]
        mean[is_flat] = w * (1 / 2 - f / 12 + f**3 / 720)
        variance[is_flat] = w * w * (1 / 12 - f * f / 240)
        w, f = width[~is_flat], fall[~is_flat]
        mean[~is_flat] = np.where(f > -500, (1 - 1 / exprel(f)) / self.rate, w + 1 / self.rate)
        variance[~is_flat] = (1 - 1 / (exprel(f) * exprel(-f))) / self.rate**2
        return low - self.origin + mean, variance


def decay_at(place: np.ndarray, support: tuple[float, float]) -> Decay:
    """The model of this rate, or of its logarithm, as `DecayPeak` has it."""
    return Decay(np.exp(place[0]) if support[1] == np.inf else place[0], support[0], support)


class DecayPeak:
    """The best rate or, if some row has no high bound and it must be positive, its logarithm."""

    def __init__(self, data: Data) -> None:
        detections = data.y[data.detected]
        self._support, self._origin = data.support, float(detections.mean())
        self._offset = float((detections - self._origin).sum())
        self._grid, self._n = data.grid, len(data.y)
        self._ranges = [(*data.limit_ranges(), 1)]
        if data.grid is None:
            low, high, rows_each = data.windows()
            self._ranges.append((low, high, -rows_each))
        self._is_positive = self._support[1] == np.inf

        rate = self._solve(
            np.mean((data.y - data.low)[data.detected]) or np.mean(data.y - data.low)
        )
        self.model: Model = self._model(rate)
        self.parameters = np.array([np.log(rate) if self._is_positive else rate])
        information = self._derivatives(rate)[1] * (rate**2 if self._is_positive else 1)
        self.covariance = np.array([[1 / information]])
        self.strides = np.array([1.0 if self._is_positive else np.inf])
        self.log_likelihood = self.profile(0, 0.0)

    def profile(self, index: int, shift: float) -> float:
        """The log-likelihood, there being no other parameter."""
        place = self.parameters[index] + shift
        model = self._model(np.exp(place) if self._is_positive else place)
        total = sum(weight * model.log_mass(low, high).sum() for low, high, weight in self._ranges)
        if self._grid is not None:
            total -= self._n * logsumexp(model.log_density(self._grid.y), b=self._grid.weight)
        return float(total - model.rate * self._offset)

    def _model(self, rate: float) -> Decay:
        return Decay(np.float64(rate), self._origin, self._support)

    def _derivatives(self, rate: float) -> tuple[float, float]:
        """The slope of the log-likelihood by the rate, and the information."""
        model, slope, information = self._model(rate), -self._offset, 0.0
        for low, high, weight in self._ranges:
            with np.errstate(divide="ignore"):  # a rate of zero takes the series
                mean, variance = model.moments(low, high)
            slope, information = slope - weight * mean.sum(), information - weight * variance.sum()
        if self._grid is not None:
            log, y = model.log_density(self._grid.y), self._grid.y - self._origin
            share = self._grid.weight * np.exp(log - log.max())
            centre = np.average(y, weights=share)
            slope += self._n * centre
            information += self._n * np.average((y - centre) ** 2, weights=share)
        return slope, information

    def _solve(self, spread: float) -> float:
        def rate_at(t: float) -> float:
            return (np.exp(t) if self._is_positive else np.sinh(t)) / spread

        def slope_at(t: float) -> float:
            return self._derivatives(rate_at(t))[0]

        if not (spread > 0 and slope_at(-_REACH) > 0 > slope_at(_REACH)):
            raise NoMaximumError(
                "the likelihood has no maximum: the values crowd against a bound, or do not thin "
                "out towards an open one; check truncation, or give it a high end"
            )
        return rate_at(brentq(slope_at, -_REACH, _REACH, xtol=1e-14))
