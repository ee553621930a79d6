"""The trimmed mean, the MAD and the biweights, all read off sorted rows.

The option's value is the share trimmed from each end, the factor on the MAD, or the biweight's
tuning constant. The biweights are those of Beers, Flynn & Gebhardt 1990, AJ 100, 32.
"""

from typing import NamedTuple

import numpy as np

from fastastro._kernels import random, simd
from fastastro._kernels.bootstrap import Option, Sample
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd.padded import WIDTH, load_padded

TRIMMED_MEAN = 0
MAD = 1
BIWEIGHT_LOCATION = 2
BIWEIGHT_SCALE = 3


class _Core(NamedTuple):
    median: float
    mad: float


@kernel(allocates=True)
def resample(sample: Sample, option: Option, first: int, out: np.ndarray) -> None:
    for g, key in enumerate(sample.keys):
        x = sample.x[sample.offsets[g] : sample.offsets[g + 1]]
        counts, drawn = np.empty(len(x), np.uint8), np.empty(len(x) + WIDTH)
        for r in range(out.shape[1]):
            random.draw_counts(random.stream(key, first + r), counts)
            repeat(x, counts, drawn)
            out[g, r] = statistic_of(drawn[: len(x)], option)


@helper
def repeat(x: np.ndarray, counts: np.ndarray, drawn: np.ndarray) -> None:
    """``np.repeat``, which is the resample already sorted. Surplus copies are overwritten."""
    filled = 0
    for row in range(len(x)):
        copies = simd.splat(x[row], 4)
        simd.store(drawn, filled, copies)
        if counts[row] > 4:
            for start in range(4, counts[row], 4):
                simd.store(drawn, filled + start, copies)
        filled += counts[row]


@helper
def statistic_of(x: np.ndarray, option: Option) -> float:
    n = len(x)
    if option.kind == TRIMMED_MEAN:
        cut = int(option.value * n)
        return x[n // 2] + _sum_about(x[cut : n - cut], x[n // 2]) / (n - 2 * cut)
    core = _core(x)
    top, bottom = _biweight_sums(x, core, option)
    return _from_sums(top, bottom, n, core, option)


@helper
def _sum_about(x: np.ndarray, centre: float) -> float:
    sums = simd.splat(0.0, WIDTH)
    for start in range(0, len(x), WIDTH):
        sums += load_padded(x, start, centre) - centre
    return simd.total(sums)


@helper
def _core(x: np.ndarray) -> _Core:
    low, high = (len(x) - 1) // 2, len(x) // 2
    median = (x[low] + x[high]) / 2
    return _Core(median, (_distance(x, median, low) + _distance(x, median, high)) / 2)


@helper
def _distance(x: np.ndarray, centre: float, rank: int) -> float:
    """``np.sort(abs(x - centre))[rank]``. The nearest rows adjoin, so bisect for the first."""
    start, stop = 0, len(x) - rank - 1
    while start < stop:
        middle = (start + stop) // 2
        if centre - x[middle] > x[middle + rank + 1] - centre:
            start = middle + 1
        else:
            stop = middle
    left, right = abs(x[start] - centre), abs(x[start + rank] - centre)
    return left if left > right else right


@helper
def _biweight_sums(x: np.ndarray, core: _Core, option: Option) -> tuple[float, float]:
    """The numerator and the denominator of a biweight, in units of its reach."""
    top = bottom = simd.splat(0.0, WIDTH)
    if option.kind != MAD and core.mad > 0:
        per_reach = 1 / (option.value * core.mad)
        for start in range(0, len(x), WIDTH):
            u = (load_padded(x, start, np.inf) - core.median) * per_reach
            u = simd.maximum(simd.minimum(u, 1.0), -1.0)
            w = 1.0 - u * u
            pull = u * w * w
            if option.kind == BIWEIGHT_LOCATION:
                top, bottom = top + pull, bottom + w * w
            else:
                top, bottom = top + pull * pull, bottom + w * (1.0 - 5.0 * u * u)
    return simd.total(top), simd.total(bottom)


@helper
def _from_sums(top: float, bottom: float, n: int, core: _Core, option: Option) -> float:
    reach = option.value * core.mad
    if option.kind == BIWEIGHT_LOCATION:
        return core.median + reach * top / bottom if reach else core.median
    if option.kind == BIWEIGHT_SCALE and reach:
        return reach * np.sqrt(n * abs(top)) / abs(bottom)
    return reach


@kernel(allocates=True)
def jackknife(sample: Sample, option: Option, estimate: np.ndarray, left_out: np.ndarray) -> None:
    for g in range(len(estimate)):
        rows = slice(sample.offsets[g], sample.offsets[g + 1])
        x = sample.x[rows]
        estimate[g] = statistic_of(x, option)
        if option.kind == TRIMMED_MEAN:
            _jackknife_trimmed(x, option.value, left_out[rows])
        else:
            _jackknife_about_core(x, option, np.empty(len(x) - 1), left_out[rows])


@helper
def _jackknife_trimmed(x: np.ndarray, share: float, without: np.ndarray) -> None:
    """All the rows that can be kept are kept but one: the row left out, or the nearest to it."""
    n = len(x) - 1
    cut = int(share * n)
    for row in range(len(x)):
        nearest = cut if row < cut else n - cut if row > n - cut else row
        without[row] = (x[n // 2] - x[nearest]) / (n - 2 * cut)


@helper
def _jackknife_about_core(
    x: np.ndarray, option: Option, rest: np.ndarray, without: np.ndarray
) -> None:
    """As the row left out moves along, the median and the MAD change only a few times."""
    for row in range(len(rest)):
        rest[row] = x[row + 1]
    summed, top, bottom = _Core(np.nan, np.nan), 0.0, 0.0
    for row in range(len(x)):
        if row:
            rest[row - 1] = x[row - 1]
        core = _core(rest)
        if core.median != summed.median or core.mad != summed.mad:
            summed = core
            top, bottom = _biweight_sums(x, core, option)
        own_top, own_bottom = _biweight_sums(x[row : row + 1], core, option)
        without[row] = _from_sums(top - own_top, bottom - own_bottom, len(rest), core, option)
