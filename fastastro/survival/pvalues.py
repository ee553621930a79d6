"""P-values of the rank tests, as logarithms, which do not underflow."""

import math

import numpy as np

_TIE = 1e-9  # statistics that differ by less, in standard deviations, differ only by rounding


def log_share_beyond(null: np.ndarray, observed: float, exact: bool) -> float:
    """The log of the share of ``null`` that reaches ``observed``. It is never zero."""
    own = 0 if exact else 1  # the data are one more random draw
    reached = np.count_nonzero(null >= observed - _TIE * (1 + abs(observed)))
    return math.log((reached + own) / (len(null) + own))


def is_floor(log_pvalue: float, n_resamples: int) -> bool:
    """Whether a p-value is the least that so many random draws can give."""
    return n_resamples > 0 and log_pvalue <= math.log(1 / (n_resamples + 1))
