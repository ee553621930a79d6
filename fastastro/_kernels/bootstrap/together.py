"""Resample many groups of one size together: each resample takes the same rows from all.

A resample is a count for each row, so one table of counts serves every group, and the lanes of a
vector hold successive resamples. Each statistic's kernel fills ``out[g, r]`` as the `resample`
kernel of its family does. All but the robust statistics leave NaN out, as `numpy.nanmean` does.
"""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import random, simd
from fastastro._kernels.bootstrap import Option
from fastastro._kernels.bootstrap.moments import VARIANCE
from fastastro._kernels.bootstrap.robust import repeat, statistic_of
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd.padded import WIDTH

BLOCK = 32  # resamples
# So many rows are drawn more than _MOST_DRAWS times with a chance below 1e-30, so a byte will do.
_STRETCH, _MOST_DRAWS = 32, 120


class Table(NamedTuple):
    """``counts[b, order[g, j], r]`` is how often ``x[g, j]`` is in resample ``BLOCK * b + r``."""

    x: np.ndarray  # each group's values, sorted, with any NaN last
    order: np.ndarray  # the rows that they came from
    counts: np.ndarray  # int8


@kernel(allocates=True)
def draw(key: np.uint64, first: int, counts: np.ndarray) -> None:
    """Fill a `Table`'s counts, from resample ``first`` on."""
    one = np.empty(counts.shape[1], np.uint8)
    for b in range(len(counts)):
        for r in range(BLOCK):
            random.draw_counts(random.stream(key, first + BLOCK * b + r), one)
            for row in range(len(one)):
                counts[b, row, r] = one[row]


@kernel
def means(table: Table, option: Option, out: np.ndarray) -> None:
    for g in range(len(out)):
        x, order, gaps = _group(table, g)
        for b in range(len(table.counts)):
            counts = table.counts[b]
            mean = _sums(x, order, counts) / _sizes(gaps, counts)
            _keep(mean + x[len(x) // 2], out[g, BLOCK * b :])


@kernel
def variances(table: Table, option: Option, out: np.ndarray) -> None:
    for g in range(len(out)):
        x, order, gaps = _group(table, g)
        for b in range(len(table.counts)):
            counts = table.counts[b]
            sizes = _sizes(gaps, counts)
            mean, squares = _sums(x, order, counts) / sizes, simd.splat(0.0, BLOCK)
            for j, row in enumerate(order):
                deviation = (x[j] - x[len(x) // 2]) - mean
                squares += _times(counts, row) * deviation * deviation
            variance = squares / (sizes - option.value)
            _keep(variance if option.kind == VARIANCE else simd.sqrt(variance), out[g, BLOCK * b :])


@helper(inline=True)
def _group(table: Table, g: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A group's numbers, the rows that they came from, and the rows that hold NaN."""
    n = table.x.shape[1]
    while np.isnan(table.x[g, n - 1]):
        n -= 1
    return table.x[g, :n], table.order[g, :n], table.order[g, n:]


@helper(inline=True)
def _sizes(gaps: np.ndarray, counts: np.ndarray) -> Any:
    """How many numbers each resample holds."""
    sizes = simd.splat(float(len(counts)), BLOCK)
    for row in gaps:
        sizes -= _times(counts, row)
    return sizes


@helper(inline=True)
def _times(counts: np.ndarray, row: int) -> Any:
    return simd.convert(simd.load(counts, BLOCK * row, BLOCK), np.float64)


@helper(inline=True)
def _sums(x: np.ndarray, order: np.ndarray, counts: np.ndarray) -> Any:
    """The sum of each resample's deviations from the middle value."""
    sums = simd.splat(0.0, BLOCK)
    for j, row in enumerate(order):
        sums += _times(counts, row) * (x[j] - x[len(x) // 2])
    return sums


@helper(inline=True)
def _keep(values: Any, out: np.ndarray) -> None:
    """Store as many of a block's values as there is room for."""
    if len(out) >= BLOCK:
        simd.store(out, 0, values)
    else:
        for r in range(len(out)):
            out[r] = values[r]


@kernel
def quantiles(table: Table, option: Option, out: np.ndarray) -> None:
    for g in range(len(out)):
        x, order, gaps = _group(table, g)
        for b in range(len(table.counts)):
            counts = table.counts[b]
            sizes = _sizes(gaps, counts)
            place = option.value * (sizes - 1.0)
            rank = simd.floor(place)
            fraction = place - rank
            below, above = _places(order, counts, simd.convert(rank, np.int32))
            low, high = simd.gather(x, below), simd.gather(x, above)
            # As `quantile.interpolate` rounds.
            values = simd.where(fraction == 0.5, (low + high) / 2, low + (high - low) * fraction)
            _keep(simd.where(sizes > 0.0, values, np.nan), out[g, BLOCK * b :])


@helper(inline=True)
def _places(order: np.ndarray, counts: np.ndarray, ahead: Any) -> tuple[Any, Any]:
    """Where in the sorted values each resample has the rank ``ahead``, and the next.

    That is the number of values that are passed before the draws run out. Stretch by stretch it
    is counted in bytes, of which a register holds four times as many as of the totals.
    """
    low = high = simd.splat(np.int32(0), BLOCK)
    for start in range(0, len(order), _STRETCH):
        before = left = simd.convert(simd.maximum(simd.minimum(ahead, _MOST_DRAWS), -2), np.int8)
        below_low = below_high = simd.splat(np.int8(0), BLOCK)
        for row in order[start : start + _STRETCH]:
            left -= simd.load(counts, BLOCK * row, BLOCK)
            below_low += simd.convert(left > -1, np.int8)
            below_high += simd.convert(left > -2, np.int8)
        ahead -= simd.convert(before - left, np.int32)
        low += simd.convert(below_low, np.int32)
        high += simd.convert(below_high, np.int32)
        if not simd.bits(left > -2):
            break
    high = simd.minimum(high, len(order) - 1)  # a resample of one number has no next
    return simd.reinterpret(low, np.uint32), simd.reinterpret(high, np.uint32)


@kernel(allocates=True)
def robust_statistics(table: Table, option: Option, out: np.ndarray) -> None:
    n = table.x.shape[1]
    counts, drawn = np.empty(n, np.uint8), np.empty(n + WIDTH)
    for g in range(len(out)):
        x, order = table.x[g], table.order[g]
        for r in range(out.shape[1]):
            for j, row in enumerate(order):
                counts[j] = table.counts[r // BLOCK, row, r % BLOCK]
            repeat(x, counts, drawn)
            out[g, r] = statistic_of(drawn[:n], option)
