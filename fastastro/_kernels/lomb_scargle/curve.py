"""A light curve in the form that the periodogram's kernels take."""

import math
from typing import NamedTuple

import numpy as np

from fastastro._kernels.jit import helper, kernel

FEWEST_TIMES = 4  # one more than the fit has parameters
USABLE = 0
BAD_ERROR = 1
TOO_FEW = 2
CONSTANT = 3
_ROUNDING = 2.0**-52


class Curve(NamedTuple):
    """Points padded to whole vectors with weight zero, free of the data's offsets and flux unit."""

    t: np.ndarray  # since a central point, so that the phases of a clump around it are precise
    weight: np.ndarray  # sums to 1
    signal: np.ndarray  # weight times value, the values having weighted mean 0 and variance 1
    earliest: float
    baseline: float
    spread: float  # the weighted standard deviation of the times
    rounding: float  # how far, in the weighted mean square sense, rounding may have moved a time
    chi: float  # the square root of χ² about the mean
    floats: bool = True  # whether a constant is fitted beside the sinusoid


@kernel
def copy_if_usable(t: np.ndarray, y: np.ndarray, dy: np.ndarray, copy: np.ndarray) -> bool:
    """Copy the columns to three rows; true if all is finite, and every error above zero."""
    usable = True
    for point in range(len(t)):
        copy[0, point], copy[1, point], copy[2, point] = t[point], y[point], dy[point]
        usable &= math.isfinite(t[point]) & math.isfinite(y[point]) & (0 < dy[point] < math.inf)
    return usable


@kernel
def diagnose(t: np.ndarray, y: np.ndarray, dy: np.ndarray) -> int:
    """`USABLE`, or why no period can be sought in these points."""
    varies = False
    for point in range(len(t)):
        if dy[point] <= 0:
            return BAD_ERROR
        varies |= y[point] != y[0]
    if not _enough_times(t):
        return TOO_FEW
    return USABLE if varies else CONSTANT


@helper
def _enough_times(t: np.ndarray) -> bool:
    seen = (math.nan, math.nan, math.nan)
    for point in range(len(t)):
        if t[point] != seen[0] and t[point] != seen[1] and t[point] != seen[2]:
            if not math.isnan(seen[2]):
                return True
            seen = (t[point], seen[0], seen[1])
    return False


@kernel
def standardise(
    t: np.ndarray, y: np.ndarray, dy: np.ndarray, out: np.ndarray
) -> tuple[float, float, float, float, float]:
    """Write the arrays of a `Curve` into the three rows of ``out``, and return its numbers."""
    count = len(t)
    since, weight, signal = out[0], out[1], out[2]
    earliest, latest, best = t[0], t[0], np.int64(0)  # a literal compiles `_centre` twice
    for point in range(count):
        earliest, latest = min(earliest, t[point]), max(latest, t[point])
        best = np.int64(point) if dy[point] < dy[best] else best
    total = 0.0
    for point in range(count):
        ratio = dy[best] / dy[point]  # not 1 / dy, whose square may overflow
        weight[point] = ratio * ratio
        total += weight[point]
    for point in range(count):
        weight[point] /= total

    spread = _centre(t, weight, best, since)
    central = _nearest_zero(since, count)
    others = 0.0
    for point in range(count):
        since[point] = t[point] - t[central]
        others += weight[point] if point != central else 0.0
    rounding = _ROUNDING * max(-earliest, latest) * math.sqrt(others)

    scatter = _centre(y, weight, best, signal)
    for point in range(count):
        signal[point] = signal[point] / scatter * weight[point]
    chi = scatter / dy[best] * math.sqrt(total)
    return earliest - t[central], latest - earliest, spread, rounding, chi


@kernel
def measure_from(mean: float, y: np.ndarray, dy: np.ndarray, out: np.ndarray) -> float:
    """After `standardise`, put a given mean in place of the values' own. Gives the new ``chi``."""
    weight, signal = out[1], out[2]
    scale = square = 0.0
    best = 0
    for point in range(len(y)):
        scale = max(scale, abs(y[point] - mean))
        best = point if weight[point] > weight[best] else best
    for point in range(len(y)):
        signal[point] = (y[point] - mean) / scale
        square += weight[point] * signal[point] * signal[point]
    for point in range(len(y)):
        signal[point] *= weight[point] / math.sqrt(square)
    return scale / dy[best] * math.sqrt(square / weight[best])


@helper
def _centre(values: np.ndarray, weight: np.ndarray, best: int, out: np.ndarray) -> float:
    """Take the weighted mean off the values, and return their standard deviation."""
    mean = scale = variance = 0.0
    for point in range(len(values)):
        out[point] = values[point] - values[best]
        mean += weight[point] * out[point]
        scale = max(scale, abs(out[point]))
    if scale == 0:
        return 0.0
    for point in range(len(values)):
        out[point] -= mean
        scaled = out[point] / scale
        variance += weight[point] * scaled * scaled
    return scale * math.sqrt(variance)


@helper
def _nearest_zero(values: np.ndarray, count: int) -> int:
    nearest = 0
    for point in range(count):
        nearest = point if abs(values[point]) < abs(values[nearest]) else nearest
    return nearest
