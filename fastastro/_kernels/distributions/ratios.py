"""The posterior of the ratio of two Poisson means, each over a background.

Each mean is tabulated by its square root, in which Jeffreys's prior is flat and the posterior is
smooth down to zero. A band is ``(n, offset, slope)``: its counts, and the law of its background
counts, in which ``k + 1`` are ``(offset + slope * k) / (k + 1)`` times as likely as ``k``. That is
Poisson's for a known background, and the negative binomial for a measured one.
"""

import math

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel

_STEPS = 128
_NODES = _STEPS + 1
_DEPTH = 22.0  # a table runs to where the log density has fallen so far


@kernel
def ratio_quantiles(first: np.ndarray, second: np.ndarray, q: np.ndarray, out: np.ndarray) -> None:
    """For each row of bands, the ``q`` quantiles of the first mean over the second."""
    p1, c1 = simd.stack_array(_NODES, np.float64), simd.stack_array(_NODES, np.float64)
    p2, c2 = simd.stack_array(_NODES, np.float64), simd.stack_array(_NODES, np.float64)
    for row in range(len(out)):
        start1, step1 = _tabulate(first[row], p1, c1)
        start2, step2 = _tabulate(second[row], p2, c2)
        for k in range(len(q)):
            low, high = -30.0, 30.0  # the log of the ratio of the roots
            for _ in range(36):
                middle = (low + high) / 2
                stretch = math.exp(middle) * step2 / step1
                if stretch < 1:  # integrate over the narrower, across which the other is smooth
                    chance = _chance_below(p1, c1, start1, p2, start2, stretch)
                else:
                    chance = 1 - _chance_below(p2, c2, start2, p1, start1, 1 / stretch)
                low, high = (middle, high) if chance < q[k] else (low, middle)
            out[row, k] = math.exp(low + high)


@helper
def _chance_below(
    pdf: np.ndarray,
    cdf: np.ndarray,
    start: float,
    other: np.ndarray,
    other_start: float,
    stretch: float,
) -> float:
    """That one root is below ``stretch`` times the other, each in its own steps (Simpson)."""
    total = 0.0
    for node in range(_NODES):
        place = min(max(stretch * (other_start + node) - start, 0.0), _STEPS - 1e-9)
        i = int(place)
        t, rise = place - i, cdf[i + 1] - cdf[i]
        bend = (1 - t) * (pdf[i] - rise) - t * (pdf[i + 1] - rise)  # Hermite's cubic
        weight = 1 if node % _STEPS == 0 else 2 + 2 * (node & 1)
        total += weight * other[node] * (cdf[i] + t * (rise + (1 - t) * bend))
    return total / 3


@helper
def _tabulate(band: np.ndarray, pdf: np.ndarray, cdf: np.ndarray) -> tuple[float, float]:
    """Zoom in until the posterior fills the table. Returns its start, in steps, and the step."""
    n = band[0]
    start, step, peak = 0.0, (math.sqrt(n) + 5) / _STEPS, 0.0
    for _ in range(20):
        peak = -np.inf
        for i in range(_NODES):
            pdf[i] = _log_likelihood(max(start + i * step, 1e-50) ** 2, n, band[1], band[2])
            peak = max(peak, pdf[i])
        first, last = 0, _STEPS
        while pdf[first + 1] < peak - _DEPTH and pdf[first] < peak:
            first += 1
        while pdf[last - 1] < peak - _DEPTH and pdf[last] < peak:
            last -= 1
        if last - first > 0.7 * _STEPS:
            break
        start, step = start + first * step, step * (last - first) / _STEPS
    for i in range(_NODES):
        pdf[i] = math.exp(pdf[i] - peak)
    cdf[0] = 0.0
    for i in range(_STEPS):  # at either end the density is negligible, or else symmetric
        outer = pdf[abs(i - 1)] + pdf[min(i + 2, _STEPS)]
        cdf[i + 1] = cdf[i] + (13 * (pdf[i] + pdf[i + 1]) - outer) / 24
    total = cdf[_STEPS]
    for i in range(_NODES):
        pdf[i], cdf[i] = pdf[i] / total, cdf[i] / total
    return start / step, step


@helper
def _log_likelihood(mean: float, n: float, offset: float, slope: float) -> float:
    """Sum over the number of counts that are background, outwards from the likeliest."""
    if offset == 0:
        return n * math.log(mean) - mean
    b, c = mean + offset - n * slope, n * offset - mean  # the peak has slope k² + b k = c
    root = math.sqrt(max(b * b + 4 * slope * c, 0.0))
    peak = np.ceil(min(max(2 * c / (b + root) if b > 0 else (root - b) / (2 * slope), 0.0), n))
    total, term, k = 1.0, 1.0, peak
    while k < n and term > 1e-12 * total:
        term *= (n - k) * (offset + slope * k) / (mean * (k + 1))
        total, k = total + term, k + 1
    term, k = 1.0, peak - 1
    while k >= 0 and term > 1e-12 * total:
        term *= mean * (k + 1) / ((n - k) * (offset + slope * k))
        total, k = total + term, k - 1
    if slope:
        log = math.lgamma(peak + offset / slope) + peak * math.log(slope)
    else:
        log = peak * math.log(offset)
    log += (n - peak) * math.log(mean) - mean - math.lgamma(n - peak + 1) - math.lgamma(peak + 1)
    return log + math.log(total)
