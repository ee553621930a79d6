"""Discount a correlation that a few flares or counts could make by coinciding."""

import math

import numpy as np
from scipy import optimize

_BINS = 64
_STRONGEST_TILT = 2.0  # well above the 0.62 that Gaussian values need for a correlation of 1


def as_if_gaussian(correlation: float, x: np.ndarray, y: np.ndarray) -> float:
    """The size of correlation that is as rare for Gaussian values as this is for ``x`` and ``y``.

    A mean of n independent products exceeds r with a chance near ``exp(-n rate(r))`` (Cramér's
    theorem), so equal rates are equally rare at any n. The result is never above the size given.
    """
    size = abs(correlation)
    (x, x_shares), (y, y_shares) = _binned(math.copysign(1, correlation) * x), _binned(y)
    products, shares = np.outer(x, y).ravel(), np.outer(x_shares, y_shares).ravel()
    top = products.max()

    def cost(tilt: float) -> float:
        return math.log(shares @ np.exp(tilt * (products - top))) + tilt * (top - size)

    bounds = 0, _STRONGEST_TILT
    rate = max(-optimize.minimize_scalar(cost, bounds=bounds, method="bounded").fun, 0)
    if rate >= _gaussian_rate(size):
        return size
    return optimize.brentq(lambda trial: _gaussian_rate(trial) - rate, 0, size)


def _gaussian_rate(correlation: float) -> float:
    tilt = 2 * correlation / (1 + math.hypot(1, 2 * correlation))
    return tilt * correlation + math.log1p(-(tilt**2)) / 2


def _binned(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A short table of values and their shares, still of zero mean and unit variance."""
    bins = ((scores - scores.min()) * (_BINS / np.ptp(scores))).astype(np.intp)
    counts = np.bincount(bins)
    means = np.bincount(bins, scores)[counts > 0] / counts[counts > 0]
    shares = counts[counts > 0] / len(scores)
    return means / math.sqrt(shares @ means**2), shares
