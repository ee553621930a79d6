"""Counter-based random numbers, and the distributions that resampling needs.

A stream is the SplitMix64 sequence (Steele, Lea & Flood 2014): word ``i`` is a hash of
``state + i * γ``. So any stream starts anywhere at no cost, words come a vector at a time, and
nothing depends on threads. A function that draws takes a state, and returns the next one first.
"""

import math
from typing import Any

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.simd.padded import WIDTH

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_VECTOR_STEP = np.uint64(int(_GAMMA) * WIDTH % 2**64)
_BITS_OF_ONE = np.float64(1).view(np.uint64)

BLOCK = 1024
# A block expects under 2 * BLOCK draws; the chance of more than twice that is below 1e-300.
_MOST_DRAWS = 4 * BLOCK
PICKS = _MOST_DRAWS + 6 * WIDTH
_FIELDS = np.uint64((BLOCK - 1) << 32 | (BLOCK - 1))
_LOW_HALF = np.uint64(2**32 - 1)


@helper(inline=True)
def _hash(word: Any) -> Any:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@helper(inline=True)
def stream(key: np.uint64, number: int) -> np.uint64:
    """The first state of one of a key's streams."""
    return _hash(skip(_hash(key), number))


@helper(inline=True)
def skip(state: np.uint64, count: int) -> np.uint64:
    """The state ``count`` words later."""
    return state + np.uint64(count) * _GAMMA


@helper(inline=True)
def words(state: np.uint64) -> tuple[np.uint64, Any]:
    """A vector of `WIDTH` random 64-bit words."""
    return state + _VECTOR_STEP, _hash(simd.lane_numbers(np.uint64, WIDTH) * _GAMMA + state)


@helper(inline=True)
def uniform(state: np.uint64) -> tuple[np.uint64, float]:
    """A number strictly between 0 and 1."""
    return state + _GAMMA, (np.int64(_hash(state) >> np.uint64(12)) + 0.5) * 2.0**-52


@helper(inline=True)
def uniforms(state: np.uint64) -> tuple[np.uint64, Any]:
    """A vector of `WIDTH` numbers strictly between 0 and 1."""
    state, bits = words(state)
    one_to_two = simd.reinterpret(bits >> 12 | _BITS_OF_ONE, np.float64)
    return state, one_to_two - (1 - 2.0**-53)


@helper
def binomial(state: np.uint64, trials: int, p: float) -> tuple[np.uint64, int]:
    """A binomial count, for ``p <= 1/2`` and a mean of 10 or more.

    This is the transformed rejection of Hörmann 1993, J. Stat. Comput. Simul. 46, 101.
    """
    sigma = math.sqrt(trials * p * (1 - p))
    b = 1.15 + 2.53 * sigma
    a = -0.0873 + 0.0248 * b + 0.01 * p
    while True:
        state, u = uniform(state)
        state, v = uniform(state)
        from_edge = 0.5 - abs(u - 0.5)
        k = np.floor((2 * a / from_edge + b) * (u - 0.5) + trials * p + 0.5)
        if not 0 <= k <= trials:
            continue
        if from_edge >= 0.07 and v <= 0.92 - 4.2 / b:
            return state, int(k)
        height = v * (2.83 + 5.1 / b) * sigma / (a / (from_edge * from_edge) + b)
        mode = np.floor((trials + 1) * p)
        if math.log(height) <= _log_binomial(k, trials, p) - _log_binomial(mode, trials, p):
            return state, int(k)


@helper(inline=True)
def _log_binomial(k: float, trials: int, p: float) -> float:
    """The log of the probability of ``k``, but for a constant."""
    return k * math.log(p / (1 - p)) - math.lgamma(k + 1) - math.lgamma(trials - k + 1)


@helper
def draw_block(
    state: np.uint64, rows: int, draws: int, picks: np.ndarray
) -> tuple[np.uint64, int, int]:
    """Of ``draws`` with replacement from ``rows`` rows, make those that hit the first block.

    Returns the size of the block and the number of hits, whose rows open ``picks``, a uint32
    array of length `PICKS`. Call again for the rows and the draws that are left.

    Going block by block keeps the rows in the fastest cache, however many there are. It also
    makes an index ten plain bits, six to a word and without bias. Only the last block, of fewer
    than 2,048 rows, scales 32 bits to its size, which favours no row by more than 5e-7.
    """
    if rows >= 2 * BLOCK:
        state, hits = binomial(state, draws, BLOCK / rows)
        hits = min(hits, _MOST_DRAWS)
        for start in range(0, hits, 6 * WIDTH):
            state, bits = words(state)
            for field in range(3):
                pairs = bits >> 10 * field & _FIELDS
                simd.store(picks, start + 2 * WIDTH * field, simd.reinterpret(pairs, np.uint32))
        return state, BLOCK, hits
    hits, size = min(draws, _MOST_DRAWS), np.uint64(rows) & _LOW_HALF
    for start in range(0, hits, 2 * WIDTH):
        state, bits = words(state)
        pairs = (bits & _LOW_HALF) * size >> 32 | (bits >> 32) * size & ~_LOW_HALF
        simd.store(picks, start, simd.reinterpret(pairs, np.uint32))
    return state, rows, hits


@helper
def draw_counts(state: np.uint64, counts: np.ndarray) -> None:
    """How often each row is drawn in one resample."""
    picks = simd.stack_array(PICKS, np.uint32)
    for row in range(len(counts)):
        counts[row] = 0
    start, draws = 0, len(counts)
    while start < len(counts):
        state, size, hits = draw_block(state, len(counts) - start, draws, picks)
        block = counts[start:]
        for hit in range(hits):
            block[picks[hit]] += 1
        start, draws = start + size, draws - hits
