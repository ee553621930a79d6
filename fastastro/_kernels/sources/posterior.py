"""The posterior of a Poisson signal under a flat prior.

If ``k`` of ``n`` counts are background, the signal has the density of a Poisson probability of
``n - k``. So the posterior is a mixture of those, weighted by the chance of each ``k``. That is
Poisson for a known background and negative binomial for a measured one. In both,
``P(k + 1) / P(k) = (offset + slope * k) / (k + 1)``.
"""

import math

import numpy as np

from fastastro._kernels.jit import helper, kernel

_NEGLIGIBLE = 1e-25


@kernel(allocates=True)
def posterior_bounds(
    counts: np.ndarray, offset: np.ndarray, slope: np.ndarray, level: float, out: np.ndarray
) -> None:
    """Fill each row of ``out`` with the shortest interval's ends, and the quantile ``level``."""
    for row in range(len(counts)):
        first, weights = _mixture(int(counts[row]), offset[row], slope[row])
        beyond = np.zeros(len(weights))
        total = 0.0
        for j in range(len(weights) - 1, -1, -1):
            total += weights[j]
            beyond[j] = total
        mixture = (first, weights, beyond)
        limit = _with_chance_above(mixture, (1 - level) * total, first + len(weights) / 2)
        out[row, 0], out[row, 1] = _shortest(mixture, level, limit)
        out[row, 2] = limit


@helper(allocates=True)
def _mixture(n: int, offset: float, slope: float) -> tuple[int, np.ndarray]:
    """The fewest source counts that matter, and the relative weights from there up."""
    mode = int(min(max((offset - slope) / (1 - slope), 0.0), float(n)))
    least, most, weight = mode, mode, 1.0
    while least > 0 and weight > _NEGLIGIBLE:
        weight *= least / (offset + slope * (least - 1))
        least -= 1
    weight = 1.0
    while most < n and weight > _NEGLIGIBLE:
        weight *= (offset + slope * most) / (most + 1)
        most += 1
    weights = np.zeros(most - least + 1)
    weights[most - mode] = 1.0
    for k in range(mode, most):
        weights[most - k - 1] = weights[most - k] * (offset + slope * k) / (k + 1)
    for k in range(mode, least, -1):
        weights[most - k + 1] = weights[most - k] * k / (offset + slope * (k - 1))
    return n - most, weights


@helper
def _at(mixture: tuple, signal: float) -> tuple[float, float]:
    """The density at a positive ``signal``, and the mass above it."""
    first, weights, beyond = mixture
    reach = 11 * math.sqrt(signal) + 20
    start = int(max(signal - reach, 0.0))
    # Dividing by the sum of the terms spares a factorial, and its rounding at large counts.
    term, total, density, above = 1.0, 0.0, 0.0, 0.0
    for j in range(start, int(signal + reach)):
        total += term
        if j < first:
            above += term * beyond[0]
        elif j - first < len(weights):
            density += term * weights[j - first]
            above += term * beyond[j - first]
        term *= signal / (j + 1)
    return density / total, above / total


@helper
def _with_chance_above(mixture: tuple, mass: float, signal: float) -> float:
    """Newton's method on the log of the mass above, which is concave, kept within a bracket."""
    end = mixture[0] + len(mixture[1])
    low, high = 0.0, end + 11 * math.sqrt(end) + 60
    for _ in range(200):
        density, above = _at(mixture, signal)
        low, high = (signal, high) if above > mass else (low, signal)
        step = math.log(above / mass) * above / density
        if abs(step) < 1e-7 * math.sqrt(signal):
            return signal + step
        signal = signal + step if low < signal + step < high else (low + high) / 2
    return signal


@helper
def _shortest(mixture: tuple, level: float, limit: float) -> tuple[float, float]:
    """Bisect the lower end until the density is the same at both."""
    first, weights, beyond = mixture
    if first == 0 and weights[0] >= _at(mixture, limit)[0]:
        return 0.0, limit
    inside = level * beyond[0]
    least, most, high = 0.0, _with_chance_above(mixture, inside, limit), limit
    while most - least > 1e-10 * math.sqrt(limit):
        low = (least + most) / 2
        density, above = _at(mixture, low)
        high = _with_chance_above(mixture, max(above - inside, _NEGLIGIBLE), high)
        least, most = (low, most) if density < _at(mixture, high)[0] else (least, low)
    return (least + most) / 2, high
