"""The quantile given by the option's value, interpolated as by ``np.quantile``.

No resample is made: the two rows that the quantile lies between are drawn from their joint law.
"""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import random, simd
from fastastro._kernels.bootstrap import Option, Sample
from fastastro._kernels.bootstrap.order_statistics import PairTable, pair_table
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd.padded import WIDTH

_AT_ONCE = 256


class _Place(NamedTuple):
    """A quantile lies this ``fraction`` of the way from the sorted ``row`` to the next."""

    row: int
    fraction: float


@helper(inline=True)
def place_of(n: int, q: float) -> _Place:
    row = int(q * (n - 1))
    return _Place(row, q * (n - 1) - row)


@helper(inline=True)
def interpolate(low: Any, high: Any, fraction: float) -> Any:
    # The first form rounds as np.median does, and the second keeps a tie exact.
    return (low + high) / 2 if fraction == 0.5 else low + (high - low) * fraction


@kernel(allocates=True)
def resample(sample: Sample, option: Option, first: int, out: np.ndarray) -> None:
    g = 0
    while g < len(out):
        n = sample.offsets[g + 1] - sample.offsets[g]
        place = place_of(n, option.value)
        table = pair_table(n, place.row + 1)  # serves a run of groups of this size
        while g < len(out) and sample.offsets[g + 1] - sample.offsets[g] == n:
            state = random.skip(random.stream(sample.keys[g], 0), first)
            _draw(state, table, sample.x[sample.offsets[g] :], place.fraction, out[g])
            g += 1


@helper
def _draw(
    state: np.uint64, table: PairTable, x: np.ndarray, fraction: float, out: np.ndarray
) -> None:
    """One random number a resample: its whole part picks the slot, and the rest the entry."""
    slots = simd.stack_array(_AT_ONCE, np.uint32)
    rests = simd.stack_array(_AT_ONCE, np.float64)
    while len(out):
        count = len(out) if len(out) < _AT_ONCE else _AT_ONCE
        for i in range(0, count, WIDTH):
            state, u = random.uniforms(state)
            u *= len(table.chance)
            slot = simd.convert(u, np.int32)
            simd.store(slots, i, simd.reinterpret(slot, np.uint32))
            simd.store(rests, i, u - simd.convert(slot, np.float64))
        for i in range(count):
            entry = np.uint64(2 * slots[i] + (rests[i] >= table.chance[slots[i]]))
            out[i] = interpolate(x[table.low[entry]], x[table.high[entry]], fraction)
        out = out[count:]


@kernel
def jackknife(sample: Sample, option: Option, estimate: np.ndarray, left_out: np.ndarray) -> None:
    for g in range(len(estimate)):
        rows = slice(sample.offsets[g], sample.offsets[g + 1])
        x, without = sample.x[rows], left_out[rows]
        k, fraction = place_of(len(x), option.value)
        estimate[g] = interpolate(x[k], x[k + 1], fraction)
        k, fraction = place_of(len(x) - 1, option.value)
        after = k + 1 if fraction else k
        for row in range(len(x)):
            low, high = x[k + (row <= k)], x[after + (row <= after)]
            without[row] = interpolate(low - x[k], high - x[k], fraction)
