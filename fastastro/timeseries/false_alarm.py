"""The chance that noise alone gives a peak so high: Baluev (2008, MNRAS 385, 1279)."""

from typing import Any

import numpy as np

_LOG_RARE = -40.0  # for rarer events, the chance of one or another is the sum of their chances


def log_false_alarm(power: Any, n_points: Any, reach: Any) -> Any:
    """The natural log of the false-alarm probability of a standard-normalised ``power``.

    ``reach`` is the highest frequency searched times the weighted standard deviation of the times.
    """
    from scipy.special import poch, xlog1py

    # A power of 0 or 1 rightly has a logarithm of -inf, and a catalog's NaN passes through.
    with np.errstate(divide="ignore", invalid="ignore"):
        log_single = xlog1py((n_points - 3) / 2, -power)
        # The expected number of times that the periodogram of noise rises through this power.
        scale = poch((n_points - 2) / 2, 0.5) * reach * np.sqrt(4 * np.pi * power)
        log_crossings = np.log(scale) + xlog1py((n_points - 4) / 2, -power)
        log_bound = np.logaddexp(log_single, log_crossings)
        log_none = np.log1p(-np.exp(log_single)) - np.exp(log_crossings)
        return np.where(log_bound < _LOG_RARE, log_bound, np.log(-np.expm1(log_none)))[()]
