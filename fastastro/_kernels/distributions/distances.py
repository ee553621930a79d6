"""Fit a family to each sorted sample, and measure how far the sample lies from its fit."""

import math

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd import elementary
from fastastro._kernels.simd.padded import WIDTH, load_padded

NORMAL = 0
EXPONENTIAL = 1
EXTREME_VALUE = 2
KOLMOGOROV_SMIRNOV = 0
CRAMER_VON_MISES = 1
ANDERSON_DARLING = 2

_LEAST_CHANCE = 1e-300


@kernel
def fitted_tails(samples: np.ndarray, family: int, cdf: np.ndarray, sf: np.ndarray) -> None:
    """The chances below and above each value, under the fit to its own ascending sample."""
    for s in range(len(samples)):
        if family == NORMAL:
            _normal(samples[s], cdf[s], sf[s])
        elif family == EXPONENTIAL:
            _exponential(samples[s], cdf[s], sf[s])
        else:
            _extreme_value(samples[s], cdf[s], sf[s])


@helper(fastmath=("reassoc",))
def _mean(y: np.ndarray) -> float:
    total = 0.0
    for i in range(len(y)):
        total += y[i]
    return total / len(y)


@helper
def _standardise(y: np.ndarray, z: np.ndarray) -> None:
    """The variance is over n - 1, as in Stephens's tables."""
    middle = y[len(y) // 2]
    for i in range(len(y)):
        z[i] = y[i] - middle
    mean, squares = _mean(z), 0.0
    for i in range(len(y)):
        squares += (z[i] - mean) ** 2
    scale = np.sqrt((len(y) - 1) / squares)
    for i in range(len(y)):
        z[i] = (z[i] - mean) * scale


@helper
def _normal(y: np.ndarray, cdf: np.ndarray, sf: np.ndarray) -> None:
    _standardise(y, cdf)
    for i in range(len(y)):
        tail = math.erfc(abs(cdf[i]) * math.sqrt(0.5)) / 2
        cdf[i], sf[i] = (tail, 1 - tail) if cdf[i] < 0 else (1 - tail, tail)


@helper(inline=True)
def _from_hazard(hazard: float) -> tuple[float, float]:
    above = math.exp(-hazard)
    return (1 - above if hazard > 1e-3 else -math.expm1(-hazard)), above


@helper
def _exponential(y: np.ndarray, cdf: np.ndarray, sf: np.ndarray) -> None:
    rate = 1 / _mean(y)
    for i in range(len(y)):
        cdf[i], sf[i] = _from_hazard(rate * y[i])


@helper
def _extreme_value(y: np.ndarray, cdf: np.ndarray, sf: np.ndarray) -> None:
    """At the peak, the mean of ``z`` under weights ``exp(shape * z)`` is one over the shape."""
    z = cdf
    _standardise(y, z)
    top, shape, total = z[-1], math.pi / math.sqrt(6), 1.0
    for _ in range(100):
        total, mean, variance = _tilted_moments(z, top, shape)
        step = (1 / shape - mean) / (variance + 1 / shape**2)
        if not abs(step) > 1e-10 * shape:
            break
        shape = max(shape + step, shape / 2)
    for i in range(len(y)):
        cdf[i], sf[i] = _from_hazard(math.exp(shape * (z[i] - top)) * len(y) / total)


@helper
def _tilted_moments(z: np.ndarray, top: float, shape: float) -> tuple[float, float, float]:
    weights = first = second = simd.splat(0.0, WIDTH)
    for start in range(0, len(z), WIDTH):
        some = load_padded(z, start, -1e9)
        weight = elementary.exp((some - top) * shape)
        weights, first, second = (
            weights + weight,
            first + weight * some,
            second + weight * some * some,
        )
    total = simd.total(weights)
    mean = simd.total(first) / total
    return total, mean, simd.total(second) / total - mean * mean


@kernel
def distances(cdf: np.ndarray, sf: np.ndarray, statistic: int, out: np.ndarray) -> None:
    """The statistic of each sample, from its ascending ``cdf`` and the complement of that."""
    n = cdf.shape[1]
    for s in range(len(out)):
        if statistic == ANDERSON_DARLING:
            out[s] = _anderson_darling(cdf[s], sf[s])
            continue
        widest = squares = 0.0
        for i in range(n):
            gap = cdf[s, i] - (i + 0.5) / n
            widest, squares = max(widest, abs(gap)), squares + gap * gap
        out[s] = widest + 0.5 / n if statistic == KOLMOGOROV_SMIRNOV else squares + 1 / (12 * n)


@helper
def _anderson_darling(cdf: np.ndarray, sf: np.ndarray) -> float:
    n, total = len(cdf), simd.splat(0.0, WIDTH)
    for start in range(0, n, WIDTH):
        rank = simd.convert(simd.lane_numbers(np.int64, WIDTH), np.float64) + (start + 0.5)
        below = elementary.log(simd.maximum(load_padded(cdf, start, 1.0), _LEAST_CHANCE))
        above = elementary.log(simd.maximum(load_padded(sf, start, 1.0), _LEAST_CHANCE))
        total = total + rank * below + (float(n) - rank) * above
    return -n - 2 * simd.total(total) / n


@kernel
def spread_levels(levels: np.ndarray, low: float, high: float) -> None:
    """Space the equal whole numbers of each sorted sample evenly over their unit cell, in place.

    Cells end at ``low`` and ``high``.
    """
    for sample in levels:
        first = 0
        for stop in range(1, len(sample) + 1):
            if stop < len(sample) and sample[stop] == sample[first]:
                continue
            left, right = max(sample[first] - 0.5, low), min(sample[first] + 0.5, high)
            if left < right:
                for i in range(first, stop):
                    sample[i] = left + (right - left) * (i - first + 0.5) / (stop - first)
            first = stop
