"""Sums over random permutations, eight for the price of one.

Each lane of a table holds the values in an order of its own, so one shuffle of the table's rows
permutes them in eight ways, and one cache line serves all eight.
"""

from typing import NamedTuple

import numpy as np

from fastastro._kernels import random, simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd.padded import WIDTH

_AT_ONCE = 256


class Places(NamedTuple):
    """Where values are dealt to: each place has a weight, and runs of places are summed apart."""

    weights: np.ndarray
    offsets: np.ndarray


@kernel
def shuffled_sums(
    table: np.ndarray,
    places: Places,
    key: np.uint64,
    first: int,
    order: np.ndarray,
    out: np.ndarray,
) -> None:
    """Deal rows of the ``(n, WIDTH)`` table out at random, by shuffling ``order`` further.

    For values v at weights w, ``out[r, run]`` gets the vectors Σ wv, Σ (wv)² and Σ wv (w² + v²).
    """
    picks, filled = simd.stack_array(_AT_ONCE, np.uint32), 0
    for r in range(len(out)):
        _shuffle(random.stream(key, first + r), order, len(places.weights), picks)
        for run in range(len(places.offsets) - 1):
            sums = squares = fourths = simd.splat(0.0, WIDTH)
            for place in range(places.offsets[run], places.offsets[run + 1]):
                values = simd.load(table, order[np.uint64(place)] * WIDTH, WIDTH)
                weight = places.weights[np.uint64(place)]
                products = values * weight
                sums += products
                squares += products * products
                fourths += products * (values * values + weight * weight)
            simd.store(out, filled, sums)
            simd.store(out, filled + WIDTH, squares)
            simd.store(out, filled + 2 * WIDTH, fourths)
            filled += 3 * WIDTH


@helper(inline=True)
def _shuffle(state: np.uint64, order: np.ndarray, count: int, picks: np.ndarray) -> None:
    """Fisher and Yates's shuffle, as far as the first ``count`` places.

    The picks are made beforehand, in vectors, so that no swap waits for a random number.
    """
    for start in range(0, count, _AT_ONCE):
        rest = order[start:]
        some = count - start if count - start < _AT_ONCE else _AT_ONCE
        for i in range(0, some, WIDTH):
            state, u = random.uniforms(state)
            places = simd.lane_numbers(np.float64, WIDTH) + i
            drawn = simd.convert(places + simd.floor(u * (len(rest) - places)), np.int32)
            simd.store(picks, i, simd.reinterpret(drawn, np.uint32))
        for i in range(some):
            here, there = np.uint64(i), picks[i]
            rest[here], rest[there] = rest[there], rest[here]
