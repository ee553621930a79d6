"""The quantile given by the option's value, interpolated as by ``np.quantile``.

No resample is made. Row ``floor(n * U)`` is drawn for a uniform U, so on sorted rows the k-th
smallest of a resample is at the k-th smallest of n uniforms. That and the next one are G / S and
(G + E) / S, where G, E and S - G - E are gamma variates of shapes k, 1 and n - k.
"""

from typing import NamedTuple

import numpy as np

from fastastro._kernels import random, simd
from fastastro._kernels.bootstrap import Option, Sample
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd.elementary import log
from fastastro._kernels.simd.padded import WIDTH

_PROPOSALS = 128


class _Place(NamedTuple):
    """A quantile lies this ``fraction`` of the way from the sorted ``row`` to the next."""

    row: int
    fraction: float


@helper(inline=True)
def _place(n: int, q: float) -> _Place:
    row = int(q * (n - 1))
    return _Place(row, q * (n - 1) - row)


@helper(inline=True)
def _between(low: float, high: float, fraction: float) -> float:
    return low + (high - low) * fraction


@kernel
def resample(sample: Sample, option: Option, first: int, out: np.ndarray) -> None:
    """Unlike the other families', these resamples share one stream, which ``first`` picks."""
    lows = simd.stack_array(_PROPOSALS, np.int32)
    highs = simd.stack_array(_PROPOSALS, np.int32)
    accepted = simd.stack_array(_PROPOSALS, np.int32)
    values = simd.stack_array(_PROPOSALS, np.float64)
    for g, key in enumerate(sample.keys):
        x = sample.x[sample.offsets[g] : sample.offsets[g + 1]]
        place = _place(len(x), option.value)
        state, empty = random.stream(key, first), out[g]
        while len(empty):
            state = _propose_rows(state, len(x), place.row + 1, lows, highs, accepted)
            count = 0
            for k in range(_PROPOSALS):
                low, high = x[np.uint32(lows[k])], x[np.uint32(highs[k])]
                values[np.uint64(count)] = _between(low, high, place.fraction)
                count += accepted[k]
            count = count if count < len(empty) else len(empty)
            for k in range(count):
                empty[k] = values[k]
            empty = empty[count:]


@helper
def _propose_rows(
    state: np.uint64, n: int, k: int, lows: np.ndarray, highs: np.ndarray, accepted: np.ndarray
) -> np.uint64:
    """Propose the rows of the k-th and next smallest draws. The ``accepted`` ones are exact.

    The two large gamma variates are Marsaglia & Tsang's (2000, ACM TOMS 26, 363), from one polar
    pair of normals and under one test. By how much that test is passed is exponential: that is E.
    Each stage is a short loop of its own, so that the CPU overlaps successive vectors.
    """
    below = simd.stack_array(_PROPOSALS, np.float64)
    above = simd.stack_array(_PROPOSALS, np.float64)
    margin = simd.stack_array(_PROPOSALS, np.float64)
    radius = simd.stack_array(_PROPOSALS, np.float64)
    for i in range(0, _PROPOSALS, WIDTH):
        state, u = random.uniforms(state)
        state, v = random.uniforms(state)
        state, test = random.uniforms(state)
        u, v = 2.0 * u - 1.0, 2.0 * v - 1.0
        simd.store(below, i, u)
        simd.store(above, i, v)
        simd.store(radius, i, u * u + v * v)
        simd.store(margin, i, test * (u * u + v * v))
    for i in range(0, _PROPOSALS, WIDTH):
        squared = simd.load(radius, i, WIDTH)
        simd.store(radius, i, simd.sqrt(-2.0 * log(squared) / squared))  # NaN outside the disc
    for i in range(0, _PROPOSALS, WIDTH):
        simd.store(margin, i, -log(simd.load(margin, i, WIDTH)))
    _to_gamma(below, radius, k, margin)
    _to_gamma(above, radius, n - k, margin)
    for i in range(0, _PROPOSALS, WIDTH):
        low, gap = simd.load(below, i, WIDTH), simd.load(margin, i, WIDTH)
        rows = n / (low + gap + simd.load(above, i, WIDTH))
        good = gap > 0.0
        low_row = simd.where(good, simd.minimum(low * rows, n - 1), 0.0)
        high_row = simd.where(good, simd.minimum((low + gap) * rows, n - 1), 0.0)
        simd.store(lows, i, simd.convert(low_row, np.int32))
        simd.store(highs, i, simd.convert(high_row, np.int32))
        simd.store(accepted, i, simd.convert(good, np.int32))
    return state


@helper
def _to_gamma(draws: np.ndarray, radius: np.ndarray, shape: int, margin: np.ndarray) -> None:
    """Turn the normals ``draws * radius`` into proposals, and add their part of the test."""
    d = shape - 1 / 3
    c = 1 / np.sqrt(9 * d)
    for i in range(0, _PROPOSALS, WIDTH):
        root = 1.0 + c * simd.load(draws, i, WIDTH) * simd.load(radius, i, WIDTH)
        cube = root * root * root
        passed_by = simd.load(margin, i, WIDTH) + d * (1.0 - cube + log(cube))
        simd.store(margin, i, simd.where(root > 0.0, passed_by, np.nan))
        simd.store(draws, i, d * cube)


@kernel
def jackknife(sample: Sample, option: Option, estimate: np.ndarray, left_out: np.ndarray) -> None:
    for g in range(len(estimate)):
        rows = slice(sample.offsets[g], sample.offsets[g + 1])
        x, without = sample.x[rows], left_out[rows]
        k, fraction = _place(len(x), option.value)
        estimate[g] = _between(x[k], x[k + 1], fraction)
        k, fraction = _place(len(x) - 1, option.value)
        after = k + 1 if fraction else k
        for row in range(len(x)):
            low, high = x[k + (row <= k)], x[after + (row <= after)]
            without[row] = _between(low - x[k], high - x[k], fraction)
