"""Distributions with a location and a scale: normal, and on a log axis lognormal and Weibull."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import logsumexp

from fastastro.survival.families import Family, between
from fastastro.survival.likelihood import Detections, Expansion, Intervals, Term
from fastastro.survival.location_scale import climb, first_guess, maximise
from fastastro.survival.parametric.data import Data, Model
from fastastro.survival.parametric.quantiles import concave_quantile

_WIDEST = 10.0  # a scale e¹⁰ times the best is as flat across the data as any wider one
_ROUGHLY = 1e-3  # the height of a peak is wrong by only the fourth power of the last step


class Located(NamedTuple):
    """A member of a family."""

    family: Family
    location: float
    scale: float
    support: tuple[float, float] = (-np.inf, np.inf)

    def log_density(self, y: np.ndarray) -> np.ndarray:
        return self.family.density((y - self.location) / self.scale)[0] - np.log(self.scale)

    def log_mass(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return between(
            self.family, *((end - self.location) / self.scale for end in (low, high))
        ).log

    def quantile(self, q: np.ndarray, low: Any, high: Any) -> np.ndarray:
        return concave_quantile(self, q, low, high, self.location, self.scale)


def located_at(place: np.ndarray, support: tuple[float, float], family: Family) -> Located:
    """The model of this location and log scale. It extends beyond any ``support``."""
    return Located(family, place[0], np.exp(place[1]))


class Selection(NamedTuple):
    """Conditions all ``rows`` on passing the completeness, which `Grid` integrates."""

    z: np.ndarray
    log_weight: np.ndarray
    rows: int

    def moved(self, shift: np.ndarray, stretch: float) -> "Selection":
        return Selection(stretch * self.z - shift[0], self.log_weight + np.log(stretch), self.rows)

    def expand(self, family: Family) -> Expansion:
        log, slope, curvature = family.density(self.z)
        log_total = logsumexp(log + self.log_weight)
        share = np.exp(log + self.log_weight - log_total)
        rates = np.array([-np.ones_like(self.z), self.z])
        mean = rates @ (share * slope)
        hessian = rates * (share * (curvature + slope**2)) @ rates.T - np.outer(mean, mean)
        mean[1] += 1
        hessian[1, 1] -= 1
        return -self.rows * log_total, -self.rows * mean, -self.rows * hessian


class LocatedPeak:
    """The best location, and the logarithm of the best scale."""

    def __init__(self, data: Data, family: Family) -> None:
        self._terms, self._family = _terms(data), family
        guess = first_guess(data.y, _ones(data.y), data.upper, data.lower)
        fit = maximise(self._terms, family, *guess)
        self.model: Model = Located(family, fit.coefficients[0], fit.scale)
        self.parameters = np.append(fit.coefficients, np.log(fit.scale))
        self.strides = np.array([fit.scale, 1.0])
        self.covariance, self.log_likelihood = fit.covariance, fit.log_likelihood

    def profile(self, index: int, shift: float) -> float:
        """The other parameter starts where their covariance points, if that is near."""
        location, log_scale = self.parameters
        slope = self.covariance[0, 1] / self.covariance[index, index]
        lead = np.clip(slope * shift / self.strides[1 - index], -1, 1)
        if index == 0:
            start = location + shift, max(np.exp(log_scale + lead), abs(shift) / 3)
        else:
            start = location + lead * self.strides[0], np.exp(log_scale + min(shift, _WIDEST))
        return climb(
            self._terms, self._family, np.array(start[:1]), start[1], hold=index, tolerance=_ROUGHLY
        ).log_likelihood


def _terms(data: Data) -> list[Term]:
    detections = data.y[data.detected]
    terms: list[Term] = [Detections(_ones(detections), detections)]
    if not data.detected.all():
        low, high = data.limit_ranges()
        terms.append(Intervals(_ones(low), low, high))
    if data.grid is not None:
        terms.append(Selection(data.grid.y, np.log(data.grid.weight), len(data.y)))
    elif np.isfinite(data.low).any() or np.isfinite(data.high).any():
        low, high, rows_each = data.windows()
        terms.append(Intervals(_ones(low), low, high, -rows_each))
    return terms


def _ones(rows: np.ndarray) -> np.ndarray:
    return np.ones((len(rows), 1))
