"""Likelihood-ratio intervals, which keep their coverage where the likelihood is lopsided."""

from functools import cache

import numpy as np
from scipy.optimize import brentq

from fastastro.survival.curves import normal_deviate
from fastastro.survival.location_scale import NoMaximumError
from fastastro.survival.parametric.data import Peak

_MOST_DOUBLINGS = 10
_CLOSE = 1e-3  # of a standard error


def profile_interval(peak: Peak, index: int, confidence_level: float) -> tuple[float, float]:
    """The values of one parameter that the likelihood allows. An open end is infinite."""
    z, error = normal_deviate(confidence_level), np.sqrt(peak.covariance[index, index])
    low, high = (step * _errors_to_end(peak, index, step, z) for step in (-error, error))
    return peak.parameters[index] + low, peak.parameters[index] + high


def _errors_to_end(peak: Peak, index: int, step: float, z: float) -> float:
    """How many steps lower the likelihood as far as ``z`` standard errors would a parabola."""

    @cache
    def excess(steps: float) -> float:
        with np.errstate(over="raise"):
            drop = peak.log_likelihood - peak.profile(index, steps * step) if steps else 0.0
        return np.sqrt(2 * max(drop, 0)) - z

    near, far = 0.0, z
    try:
        if abs(excess(z)) < 10 * _CLOSE:  # a large sample: one correction is then enough
            return z * z / (z + excess(z))
        for _ in range(_MOST_DOUBLINGS):
            if excess(far) > 0:
                return brentq(excess, near, far, xtol=_CLOSE)
            near, far = far, 2 * far
    except (NoMaximumError, FloatingPointError):
        pass  # the other parameter runs off before the likelihood has fallen that far
    return np.inf
