"""P-values of the rank tests, as logarithms, which do not underflow."""

import math

import numpy as np
from scipy import special

_TIE = 1e-9  # statistics that differ by less, in standard deviations, differ only by rounding


def log_chi_square_tail(chi_square: float, dof: int = 1) -> float:
    """The log of the chance of a greater chi-square."""
    if (tail := special.chdtrc(dof, chi_square)) > 1e-300:
        return math.log(tail)
    # The tail is a finite sum of Poisson terms, plus a normal tail if dof is odd.
    half, powers = chi_square / 2, np.arange(dof / 2 - 1, -0.25, -1)
    terms = powers * math.log(half) - half - special.gammaln(powers + 1)
    normal = math.log(2) + special.log_ndtr(-math.sqrt(chi_square)) if dof % 2 else -math.inf
    return float(special.logsumexp([*terms, normal]))


def log_share_beyond(null: np.ndarray, observed: float, exact: bool) -> float:
    """The log of the share of ``null`` that reaches ``observed``. It is never zero."""
    own = 0 if exact else 1  # the data are one more random draw
    reached = np.count_nonzero(null >= observed - _TIE * (1 + abs(observed)))
    return math.log((reached + own) / (len(null) + own))
