"""Integrals of ``exp(a z - exp(z))``: the incomplete gamma function, for ``a`` of either sign."""

import math

import numpy as np

from fastastro._kernels.jit import helper, kernel

_CLOSE = 1e-16
_MOST_TERMS = 5000


@kernel
def log_masses(a: np.ndarray, low: np.ndarray, high: np.ndarray, out: np.ndarray) -> None:
    """The log of each integral from ``low`` to ``high``. An empty range gives minus infinity."""
    turn = beyond = 0.0
    for i in range(len(out)):
        if i == 0 or a[i] != a[i - 1]:
            turn = math.log(max(a[i] + 1, 2.0))  # series suit what is below, the fraction the rest
            beyond = _tail(a[i], turn)
        below = above = -np.inf
        if low[i] < min(high[i], turn):
            if a[i] > 1:
                below = _difference(_head(a[i], min(high[i], turn)), _head(a[i], low[i]))
            else:
                below = _termwise(a[i], low[i], min(high[i], turn))
        if max(low[i], turn) < high[i]:
            above = _tail(a[i], low[i]) if low[i] > turn else beyond
            above = _difference(above, _tail(a[i], high[i]))
        out[i] = np.logaddexp(below, above)


@helper
def _difference(more: float, less: float) -> float:
    return more if less == -np.inf else more + np.log(max(-math.expm1(less - more), 0.0))


@helper
def _head(a: float, z: float) -> float:
    """All below ``z``, by a series of positive terms (DLMF 8.7.1)."""
    x = math.exp(z)
    term = total = 1 / a
    for k in range(1, _MOST_TERMS):
        term *= x / (a + k)
        total += term
        if term < _CLOSE * total:
            break
    return a * z - x + math.log(total)


@helper
def _tail(a: float, z: float) -> float:
    """All above ``z``, by Legendre's continued fraction, summed as a series (Steed's method)."""
    if z > 700:
        return -np.inf
    x = math.exp(z)
    ratio = term = total = 1 / (x + 1 - a)
    for k in range(1, _MOST_TERMS):
        lead = k * (k - a) * ratio
        ratio = 1 / (x + 2 * k + 1 - a - lead)
        term *= lead * ratio
        total += term
        if abs(term) < _CLOSE * total:
            break
    return a * z - x + math.log(total)


@helper
def _termwise(a: float, low: float, high: float) -> float:
    """Expand ``exp(-exp(z))``. Unlike the usual recurrence, this has no poles at whole ``a``."""
    top = a * (high if a >= 0 else low)
    at_low, at_high = math.exp(a * low - top), math.exp(a * high - top)
    x_low, x_high, total = math.exp(low), math.exp(high), 0.0
    for k in range(40):
        growth = (a + k) * (high - low)
        if abs(growth) > 0.1:
            term = (at_high - at_low) / (a + k)
        else:
            term = at_low * (high - low) * (math.expm1(growth) / growth if growth else 1.0)
        total += term
        if abs(term) < _CLOSE * total:
            break
        at_low, at_high = -at_low * x_low / (k + 1), -at_high * x_high / (k + 1)
    return top + math.log(total)
