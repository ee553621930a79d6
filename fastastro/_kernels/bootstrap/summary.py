"""What an interval needs to know of the resamples and of the jackknife."""

from typing import NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd.padded import WIDTH, load_padded

_EPSILON = float(np.finfo(float).eps)


class Spread(NamedTuple):
    """One entry a group."""

    defined: np.ndarray  # how many resamples have a value
    standard_error: np.ndarray
    rounding: np.ndarray  # values closer than this are tied
    share_below: np.ndarray  # of the estimate, a tie counting as half


@kernel
def describe(ordered: np.ndarray, estimate: np.ndarray, spread: Spread) -> None:
    """Fill ``spread`` from each group's resampled statistics, which are sorted with NaN last."""
    for g in range(len(ordered)):
        values = ordered[g, : _count_up_to(ordered[g], np.inf)]
        n = spread.defined[g] = len(values)
        if n < 2:
            continue
        spread.standard_error[g] = _standard_deviation(values)
        # Counting a tie as half makes a generous margin harmless, but a missed tie is not.
        width = values[n - 1 - n // 40] - values[n // 40]
        margin = spread.rounding[g] = 1e-6 * width + 2 * _EPSILON * abs(estimate[g])
        below = _count_up_to(values, estimate[g] - margin)
        spread.share_below[g] = (below + _count_up_to(values, estimate[g] + margin)) / (2 * n)


@helper
def _count_up_to(ordered: np.ndarray, limit: float) -> int:
    start, stop = 0, len(ordered)
    while start < stop:
        middle = (start + stop) // 2
        if ordered[middle] <= limit:
            start = middle + 1
        else:
            stop = middle
    return start


@helper
def _standard_deviation(ordered: np.ndarray) -> float:
    """In units of the range, so that squares neither overflow nor vanish."""
    n = len(ordered)
    median, extent = ordered[n // 2], ordered[n - 1] - ordered[0]
    if extent == 0:
        return 0.0
    sums = squares = simd.splat(0.0, WIDTH)
    for start in range(0, n, WIDTH):
        deviation = (load_padded(ordered, start, median) - median) * (1 / extent)
        sums += deviation
        squares += deviation * deviation
    total = simd.total(sums)
    return extent * np.sqrt((simd.total(squares) - total * total / n) / (n - 1))


@kernel
def influence_norms(left_out: np.ndarray, offsets: np.ndarray, norms: np.ndarray) -> None:
    """The square root of Σl², and the cube root of Σl³, in ``norms[:, g]``.

    The influence l of a row is how far it pulls the statistic. Undefined rows count for nothing.
    """
    for g in range(len(offsets) - 1):
        values = left_out[offsets[g] : offsets[g + 1]]
        n, origin, total, extent = 0, 0.0, 0.0, 0.0
        for value in values:
            if np.isfinite(value):
                origin = origin if n else value
                n, total = n + 1, total + (value - origin)
                extent = abs(value - origin) if abs(value - origin) > extent else extent
        squares = cubes = 0.0
        for value in values:
            if extent and np.isfinite(value):
                pull = (total / n - (value - origin)) / extent
                squares += pull * pull
                cubes += pull * pull * pull
        scale = extent * (n - 1) / n if n else 0.0
        norms[0, g], norms[1, g] = scale * np.sqrt(squares), scale * np.cbrt(cubes)
