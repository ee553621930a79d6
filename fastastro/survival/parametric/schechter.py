"""Schechter's function, on an axis of log luminosity or of magnitude."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logsumexp

from fastastro._kernels.distributions.schechter import log_masses
from fastastro.survival.location_scale import NoMaximumError
from fastastro.survival.parametric.climbing import Unseen, climb, expand
from fastastro.survival.parametric.data import Data, Model
from fastastro.survival.parametric.quantiles import concave_quantile

PER_MAGNITUDE = -0.4 * np.log(10)
_FARTHEST = 9.0  # a knee e⁹ times as bright as every source bends nothing that was seen


class Schechter(NamedTuple):
    """``exp((slope + 1) z - exp(z))``, where ``z = stretch * (y - knee)`` is ln(L / L*)."""

    slope: Any
    knee: Any
    stretch: float
    support: tuple[float, float]

    def log_density(self, y: np.ndarray) -> np.ndarray:
        z = self.stretch * (y - self.knee)
        return (self.slope + 1) * z - np.exp(z)

    def log_mass(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        ends = [self.stretch * (end - self.knee) for end in (low, high)]
        columns = np.broadcast_arrays(self.slope + 1.0, *ends[:: 1 if self.stretch > 0 else -1])
        out = np.empty(columns[0].shape)
        log_masses(*(column.flatten() for column in columns), out.ravel())
        return out - np.log(abs(self.stretch))

    def quantile(self, q: np.ndarray, low: Any, high: Any) -> np.ndarray:
        centre = self.knee + np.log(max(self.slope + 1, 0.1)) / self.stretch
        return concave_quantile(self, q, low, high, centre, 1.0)


def schechter_at(place: np.ndarray, support: tuple[float, float], stretch: float) -> Schechter:
    """The model of this slope and knee."""
    return Schechter(place[0], place[1], stretch, support)


class SchechterPeak:
    """The best slope and knee."""

    def __init__(self, data: Data, stretch: float) -> None:
        detections = data.y[data.detected]
        self._n, self._mean, self._stretch = len(detections), detections.mean(), stretch
        self._log_light = logsumexp(stretch * (detections - self._mean))
        self._unseen = Unseen(data)
        self._model_at = partial(schechter_at, support=data.support, stretch=stretch)

        knee = self._mean + (self._log_light - np.log(self._n) + 1) / stretch
        axes, self.strides = np.identity(2), np.ones(2)
        places, height, settled = climb(self._heights, np.array([[-0.8, knee]]), axes)
        information = -expand(self._heights, places, axes)[1][0]
        is_seen = (stretch * (places[0, 1] - data.y)).min() < _FARTHEST
        if not (
            settled[0] and is_seen and np.ptp(data.y) and np.linalg.eigvalsh(information)[0] > 0
        ):
            raise NoMaximumError(
                "the likelihood has no maximum: the values show no knee, or no spread; mask any "
                "placeholders, or else "
                "fit 'power-law' to luminosities, or 'exponential' to magnitudes"
            )
        self.parameters, self.log_likelihood = places[0], float(height[0])
        self.covariance = np.linalg.inv(information)
        self.model: Model = self._model_at(self.parameters)

    def profile(self, index: int, shift: float) -> float:
        """The other parameter starts where their covariance points, if that is near."""
        held, free = np.identity(2)[[index, 1 - index]]
        lead = np.clip(shift * self.covariance[0, 1] / self.covariance[index, index], -0.3, 0.3)
        start = self.parameters + shift * held + lead * free
        return float(climb(self._heights, start[np.newaxis], free[np.newaxis])[1][0])

    def _heights(self, places: np.ndarray) -> np.ndarray:
        slope, knee = places.T
        z = self._stretch * (self._mean - knee)
        seen = self._n * (slope + 1) * z - np.exp(z + self._log_light)
        return seen + self._unseen(self._model_at, places)
