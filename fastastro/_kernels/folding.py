"""How orderly a light curve is when folded, at each of many frequencies."""

import math
from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd import LANES

LEVELS = 5  # the bins of value in the conditional entropy
_TILE = 256
_ROW_BITS, _PHASE_BITS = 32, 30
# Evenly spaced times fall exactly on the edges of bins. Rounding must not pick their side.
_NUDGE = 2.0**-31


class Points(NamedTuple):
    """A light curve in order of time."""

    t: np.ndarray  # since the earliest; it alone is padded to whole vectors
    pairs: np.ndarray  # (n, 2): the weight, and the weight times the standardised value
    height: np.ndarray  # the value on a scale from 0 to 1
    level: np.ndarray  # int32: which of `LEVELS` equal parts of that scale it is in


@helper(inline=True)
def _phase_bins(t: np.ndarray, start: int, frequency: float, bins: int) -> Any:
    cycles = simd.load(t, start) * frequency + _NUDGE
    return simd.convert((cycles - simd.floor(cycles)) * bins, np.int32)


@helper(inline=True)
def _fold_tile(points: Points, start: int, frequency: float, bins: int, out: np.ndarray) -> int:
    """The phase bins of the next points, in vectors and apart from the scatter that uses them."""
    count = min(_TILE, len(points.level) - start)
    for point in range(0, count, LANES):
        simd.store(out, point, _phase_bins(points.t, start + point, frequency, bins))
    return count


@kernel
def variance_explained(
    points: Points,
    frequency: np.ndarray,
    covers: int,
    sums: np.ndarray,
    explained: np.ndarray,
    filled: np.ndarray,
) -> None:
    """The share of the variance between phase bins, and how many bins hold points.

    Both are averaged over ``covers`` sets of bins, each shifted by a part of a bin. ``sums`` is
    scratch with a pair of numbers for each such part.
    """
    parts, tile = len(sums), simd.stack_array(_TILE, np.int32)
    for index in range(len(frequency)):
        for part in range(parts):
            simd.store(sums, 2 * part, simd.splat(0.0, 2))
        for start in range(0, len(points.level), _TILE):
            for point in range(_fold_tile(points, start, frequency[index], parts, tile)):
                at = 2 * tile[point]
                pair = simd.load(points.pairs, 2 * (start + point), 2)
                simd.store(sums, at, simd.load(sums, at, 2) + pair)
        between, used = 0.0, 0
        for first in range(parts):
            both = simd.splat(0.0, 2)
            for part in range(first, first + covers):
                both += simd.load(sums, 2 * (part if part < parts else part - parts), 2)
            if both[0] > 0:
                between += both[1] * both[1] / both[0]
                used += 1
        explained[index], filled[index] = between / covers, used / covers


@kernel
def conditional_entropy(
    points: Points, frequency: np.ndarray, n_log_n: np.ndarray, counts: np.ndarray, out: np.ndarray
) -> None:
    """The entropy of the level once the phase bin is known. ``counts`` is (bins, `LEVELS`)."""
    bins, tile = len(counts), simd.stack_array(_TILE, np.int32)
    for index in range(len(frequency)):
        for start in range(0, len(points.level), _TILE):
            for point in range(_fold_tile(points, start, frequency[index], bins, tile)):
                counts[np.uint32(tile[point]), np.uint32(points.level[start + point])] += 1
        entropy = 0.0
        for phase in range(bins):
            in_bin = 0
            for level in range(LEVELS):
                in_bin += counts[phase, level]
                entropy -= n_log_n[counts[phase, level]]
                counts[phase, level] = 0
            entropy += n_log_n[in_bin]
        out[index] = entropy / len(points.level)


@kernel
def phase_keys(points: Points, frequency: np.ndarray, keys: np.ndarray) -> None:
    """For each frequency, a row of integers that sort the points by phase and then by time.

    NumPy sorts such rows in vectors, several times as fast as a compiled sort with branches.
    """
    tile = simd.stack_array(_TILE, np.int32)
    for index in range(len(frequency)):
        for start in range(0, len(points.level), _TILE):
            row = keys[index, start:]
            for point in range(_fold_tile(points, start, frequency[index], 2**_PHASE_BITS, tile)):
                row[point] = (np.int64(tile[point]) << _ROW_BITS) + start + point


@kernel(fastmath=("reassoc",))
def string_lengths(height: np.ndarray, keys: np.ndarray, out: np.ndarray) -> None:
    """The length of the closed string through each row of sorted `phase_keys`."""
    for index in range(len(keys)):
        row = keys[index]
        length = _segment(height, row[-1] - (1 << (_ROW_BITS + _PHASE_BITS)), row[0])
        for point in range(len(row) - 1):
            length += _segment(height, row[point], row[point + 1])
        out[index] = length


@helper(inline=True)
def _segment(height: np.ndarray, before: int, after: int) -> float:
    across = np.int32((after >> _ROW_BITS) - (before >> _ROW_BITS)) * 2.0**-_PHASE_BITS
    # Dworetsky scales the values to a range of one half, so that both axes count alike.
    up = (height[np.uint32(after)] - height[np.uint32(before)]) / 2
    return math.sqrt(across * across + up * up)
