"""Statistics of second moments. For the variance and its root, the option's value is ddof."""

from typing import NamedTuple

import numpy as np

from fastastro._kernels import random, simd
from fastastro._kernels.bootstrap import Option, Sample
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd.padded import WIDTH, load_padded

VARIANCE = 0
STD = 1
PEARSON = 2
SLOPE = 3


class Moments(NamedTuple):
    """The means, and the sums of products of deviations from them."""

    x: float
    y: float
    xx: float
    yy: float
    xy: float


@helper
def moments(x: np.ndarray, y: np.ndarray, counts: np.ndarray) -> Moments:
    """The moments of the rows, each taken ``counts`` times."""
    # Deviations from a row that is taken keep the digits of data with an offset, and are exactly
    # zero for a constant column.
    pivot = len(x) // 2
    while counts[pivot] == 0:
        pivot = pivot + 1 if pivot + 1 < len(x) else 0
    x0, y0 = x[pivot], y[pivot]
    taken = sum_x = sum_y = sum_xx = sum_yy = sum_xy = simd.splat(0.0, WIDTH)
    for start in range(0, len(x), WIDTH):
        count = simd.convert(load_padded(counts, start, 0), np.float64)
        dx, dy = load_padded(x, start, x0) - x0, load_padded(y, start, y0) - y0
        taken += count
        sum_x += count * dx
        sum_y += count * dy
        sum_xx += count * dx * dx
        sum_yy += count * dy * dy
        sum_xy += count * dx * dy
    n, total_x, total_y = simd.total(taken), simd.total(sum_x), simd.total(sum_y)
    return Moments(
        x0 + total_x / n,
        y0 + total_y / n,
        simd.total(sum_xx) - total_x / n * total_x,
        simd.total(sum_yy) - total_y / n * total_y,
        simd.total(sum_xy) - total_x / n * total_y,
    )


@helper
def correlation(xx: float, yy: float, xy: float) -> float:
    """Pearson's coefficient, which rounding does not carry past ±1; NaN for a constant column."""
    r = xy / (np.sqrt(xx) * np.sqrt(yy))
    return r / abs(r) if abs(r) > 1 else r


@helper
def _statistic(option: Option, n: int, sums: Moments) -> float:
    if option.kind == PEARSON:
        return correlation(sums.xx, sums.yy, sums.xy)
    if option.kind == SLOPE:
        return sums.xy / sums.xx
    variance = sums.xx / (n - option.value)
    return variance if option.kind == VARIANCE else np.sqrt(variance)


@kernel(allocates=True)
def resample(sample: Sample, option: Option, first: int, out: np.ndarray) -> None:
    for g, key in enumerate(sample.keys):
        rows = slice(sample.offsets[g], sample.offsets[g + 1])
        x, y = sample.x[rows], sample.y[rows]
        counts = np.empty(len(x), np.uint8)
        for r in range(out.shape[1]):
            random.draw_counts(random.stream(key, first + r), counts)
            out[g, r] = _statistic(option, len(x), moments(x, y, counts))


@kernel(allocates=True)
def jackknife(sample: Sample, option: Option, estimate: np.ndarray, left_out: np.ndarray) -> None:
    for g in range(len(estimate)):
        rows = slice(sample.offsets[g], sample.offsets[g + 1])
        x, y, without = sample.x[rows], sample.y[rows], left_out[rows]
        n = len(x)
        counts = np.empty(n, np.uint8)
        for row in range(n):
            counts[row] = 1
        whole = moments(x, y, counts)
        estimate[g] = _statistic(option, n, whole)
        for row in range(n):
            rest = _less_one_row(whole, n, x[row], y[row])
            # Where a row holds most of a sum, subtraction loses digits. At most four rows can.
            if rest.xx < whole.xx / 4 or rest.yy < whole.yy / 4:
                counts[row] = 0
                rest = moments(x, y, counts)
                counts[row] = 1
            without[row] = _statistic(option, n - 1, rest)


@helper
def _less_one_row(whole: Moments, n: int, x: float, y: float) -> Moments:
    dx, dy, share = x - whole.x, y - whole.y, n / (n - 1)
    return Moments(
        whole.x - dx / (n - 1),
        whole.y - dy / (n - 1),
        whole.xx - share * dx * dx,
        whole.yy - share * dy * dy,
        whole.xy - share * dx * dy,
    )
