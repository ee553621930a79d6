"""Bounds on a mean that cannot be negative, from a measurement ``x`` of unit Gaussian error.

Each function returns the interval's ends and the upper limit.
"""

import math

import numpy as np
from scipy import special

from fastastro.fitting.sources.roots import root_between

Bounds = tuple[np.ndarray, np.ndarray, np.ndarray]


def flat_prior(x: np.ndarray, level: float) -> Bounds:
    """The shortest interval, and the quantile, of a Gaussian cut off at zero."""
    limit = x - special.ndtri_exp(math.log1p(-level) + special.log_ndtr(np.maximum(x, -1e3)))
    # Far below zero that difference cancels, and the posterior is exponential to 1e-5.
    limit = np.where(x > -1e3, limit, math.log1p(-level) / np.minimum(x, -1e3))
    half = -special.ndtri((1 - level * special.ndtr(x)) / 2)
    return np.maximum(x - half, 0.0), np.where(x > half, x + half, limit), limit


def feldman_cousins(x: np.ndarray, level: float) -> Bounds:
    """The means that the test ordered by likelihood ratio accepts."""

    def margin(mean: np.ndarray, x: np.ndarray) -> np.ndarray:
        ts = np.where(x >= 0, (x - mean) ** 2, mean * (mean - 2 * x))
        above = np.sqrt(ts)
        with np.errstate(divide="ignore", invalid="ignore"):
            below = np.where(above <= mean, above, (ts / mean + mean) / 2)
        return special.ndtr(-above) + special.ndtr(-below) - (1 - level)

    reach = 1 - special.ndtri((1 - level) / 2)
    near = np.minimum(x, 3 * reach)  # from here up the boundary plays no part
    best = np.maximum(near, 0.0)
    low = root_between(margin, np.zeros_like(x), best, near)
    high = root_between(margin, best, best + reach / np.maximum(-near / reach, 1), near)
    return low + (x - near), high + (x - near), high + (x - near)
