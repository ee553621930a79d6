"""The terms of a location-scale log-likelihood, with their derivatives."""

from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from fastastro.survival.families import Family, between

# A log-likelihood with its gradient and Hessian, by the `shift` and `stretch` of `Term.moved`.
Expansion: TypeAlias = tuple[float, np.ndarray, np.ndarray]


class Term(Protocol):
    """Some rows' part of the log-likelihood, held as standardised values."""

    def moved(self, shift: np.ndarray, stretch: float) -> "Term":
        """The term with each value ``z`` replaced by ``stretch * z - design @ shift``."""

    def expand(self, family: Family) -> Expansion:
        """Its log-likelihood, but for the Jacobian of the scale, and the derivatives of all."""


class Detections(NamedTuple):
    """Rows whose values are known."""

    design: np.ndarray
    z: np.ndarray

    def moved(self, shift: np.ndarray, stretch: float) -> "Detections":
        return self._replace(z=stretch * self.z - self.design @ shift)

    def expand(self, family: Family) -> Expansion:
        log, slope, curvature = family.density(self.z)
        rates = _rates(self.design, self.z)
        gradient, hessian = rates @ slope, rates * curvature @ rates.T
        gradient[-1] += len(self.z)
        hessian[-1, -1] -= len(self.z)
        return log.sum(), gradient, hessian


class Intervals(NamedTuple):
    """Rows known to lie between two ends. A negative ``weight`` conditions on that instead."""

    design: np.ndarray
    low: np.ndarray
    high: np.ndarray
    weight: float = 1.0

    def moved(self, shift: np.ndarray, stretch: float) -> "Intervals":
        centre = self.design @ shift
        return self._replace(low=stretch * self.low - centre, high=stretch * self.high - centre)

    def expand(self, family: Family) -> Expansion:
        by = between(family, self.low, self.high)
        a, b = _rates(self.design, self.low), _rates(self.design, self.high)
        cross = a * by.ab @ b.T
        hessian = a * by.aa @ a.T + b * by.bb @ b.T + cross + cross.T
        gradient = a @ by.a + b @ by.b
        return self.weight * by.log.sum(), self.weight * gradient, self.weight * hessian


def _rates(design: np.ndarray, z: np.ndarray) -> np.ndarray:
    """How each ``z`` moves with each parameter. An infinite end stays where it is."""
    return np.vstack([-design.T, np.where(np.isinf(z), 0, z)])
