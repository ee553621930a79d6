"""The chance that noise alone gives a peak so high (Baluev 2008, MNRAS 385, 1279; 2009, 395, 1541).

Gaussian noise points in a random direction, and the power is its squared projection on the model's
columns, so at one frequency it has a beta distribution. A search adds the expected number of times
that the power rises through a level, which Rice's formula gives from how fast the columns turn.
"""

from typing import Any

import numpy as np

_LOG_RARE = -40.0  # for rarer events, the chance of one or another is the sum of their chances


def log_false_alarm(power: Any, n_points: Any, reach: Any, fitted: Any = 2, means: Any = 1) -> Any:
    """The natural log of the false-alarm probability of a standard-normalised ``power``.

    The model has ``fitted`` parameters beyond its ``means``. ``reach`` is the highest frequency
    searched times the weighted standard deviation of the times; with harmonics, times the root
    mean square of their numbers too.
    """
    from scipy.special import betaincc, betaln, poch, xlog1py, xlogy

    a, b = fitted / 2, (n_points - means - fitted) / 2
    # A power of 0 or 1 rightly has a logarithm of -inf, and a catalog's NaN passes through.
    with np.errstate(divide="ignore", invalid="ignore"):
        # The tail's leading term is all of it for a sinusoid, and takes over where it underflows.
        log_leading = xlogy(a - 1, power) + xlog1py(b, -power) - np.log(b) - betaln(a, b)
        log_single = np.minimum(np.maximum(np.log(betaincc(a, b, power)), log_leading), 0)
        log_crossings = (
            np.log(2 * np.sqrt(np.pi) * reach / poch(b, 0.5))
            + xlogy(a - 0.5, power)
            + xlog1py(b - 0.5, -power)
            - betaln(a, b)
        )
        log_bound = np.logaddexp(log_single, log_crossings)
        log_none = np.log1p(-np.exp(log_single)) - np.exp(log_crossings)
        return np.where(log_bound < _LOG_RARE, log_bound, np.log(-np.expm1(log_none)))[()]
