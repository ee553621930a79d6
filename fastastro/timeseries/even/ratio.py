"""The two tails of a ratio of quadratic forms in Gaussian noise, as logs."""

import math

import numpy as np
from scipy import optimize, special

_STEP = 0.05
_NODES = np.arange(0, 60, _STEP)


def log_chance_negative(weights: np.ndarray) -> float:
    """The log of the chance that ``Σ weights * z²`` is below zero, for standard normal ``z``.

    The moment generating function is inverted along a line through its saddle point, where the
    integrand hardly oscillates, so a tiny chance keeps its relative accuracy.
    """
    if weights.min() >= 0:
        return -math.inf
    weights = weights / -weights.min()  # the function is now finite for 0 < s < 1

    def slope(s: float) -> float:
        return float(-0.5 * np.sum(weights / (1 + s * weights)) - 1 / s)

    saddle = optimize.brentq(slope, 1e-300, 1 - 1e-12, rtol=1e-6, maxiter=2000)
    tilted = weights / (1 + saddle * weights)
    width = 1 / math.sqrt(0.5 * np.sum(tilted**2) + 1 / saddle**2)
    height = width * np.sinh(_NODES)  # the trapezoid rule converges geometrically in this variable
    turns = np.outer(height, tilted)
    exponent = -0.25 * np.log1p(turns**2).sum(axis=1) - 0.5j * np.arctan(turns).sum(axis=1)
    integrand = (np.exp(exponent) / (saddle + 1j * height)).real * width * np.cosh(_NODES)
    integral = np.trapezoid(integrand, dx=_STEP) / math.pi
    return min(float(math.log(integral) - 0.5 * np.log1p(saddle * weights).sum()), 0.0)


def log_beta_below(a: float, b: float, x: float) -> float:
    """The log of the Beta(a, b) distribution function, which stays finite in the far tail."""
    chance = special.betainc(a, b, np.clip(x, 0, 1))
    if chance > 1e-300 or x <= 0:
        return math.log(chance) if chance else -math.inf
    # Each term of the hypergeometric series is below the last by at least this first ratio.
    terms = np.arange(int(40 / -math.log(x * (a + b) / (a + 1))) + 1)
    series = 1 + np.cumprod(x * (a + b + terms) / (a + 1 + terms)).sum()
    return float(a * math.log(x) + b * math.log1p(-x) - special.betaln(a, b) + math.log(series / a))
