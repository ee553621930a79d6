"""Fit Fourier series to one band, at a vector of frequencies at once.

The columns are 1, cos φ, sin φ, cos 2φ and so on. Their products are sums of higher harmonics, so
the normal equations cost time in proportion to the harmonics, not to their square. One Cholesky
factor then gives the residual of every shorter series on the way.
"""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.lomb_scargle.curve import Curve
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.phase import cos_and_sin

MOST_HARMONICS = 32
RIDGE = 1e-10  # keeps a singular fit finite, and a perfect one above rounding error
_COLUMNS = 2 * MOST_HARMONICS + 1
_TILE = 64  # points, whose recurrences stay in the first-level cache
# A tile's rows: twice cos φ, and the cosine and sine of the last even and the last odd harmonic.
_ROW = _TILE * LANES + 2 * LANES  # padded, so that rows do not compete for the same cache sets
_EVEN, _ODD, _STATES = _ROW, 3 * _ROW, 5 * _ROW
_FOUR_VECTORS = 4 * LANES


class Scratch(NamedTuple):
    """Vectors, one lane a frequency."""

    cos: np.ndarray  # Σ w cos kφ
    sin: np.ndarray
    signal_cos: np.ndarray  # Σ w y cos kφ
    signal_sin: np.ndarray
    projection: np.ndarray  # of the values on each orthonormal column
    factor: np.ndarray  # a lower triangle by rows, with the reciprocals of its diagonal


def make_scratch() -> Scratch:
    """For Python: room for one thread's fits."""
    rows = np.empty((5, _COLUMNS * LANES))
    factor = np.empty(_COLUMNS * (_COLUMNS + 1) // 2 * LANES)
    return Scratch(rows[0], rows[1], rows[2], rows[3], rows[4], factor)


@helper(fastmath=("contract",))
def sum_harmonics(curve: Curve, frequency: Any, harmonics: int, scratch: Scratch) -> None:
    """Fill in the sums that a series of so many terms needs."""
    zero, states = simd.splat(0.0), simd.stack_array(_STATES, np.float64)
    for at in range(0, (2 * harmonics + 1) * LANES, LANES):
        simd.store(scratch.cos, at, zero)
        simd.store(scratch.sin, at, zero)
        simd.store(scratch.signal_cos, at, zero)
        simd.store(scratch.signal_sin, at, zero)
    for tile in range(0, len(curve.t), _TILE):
        count = min(_TILE, len(curve.t) - tile)
        for each in range(count):
            t = curve.t[np.uint64(tile + each)]
            simd.store(states, each * LANES, simd.fma(frequency, t, -simd.rint(frequency * t)))
        for at in range(0, count * LANES, _FOUR_VECTORS):
            cos, sin = cos_and_sin(simd.load(states, at, _FOUR_VECTORS))
            simd.store(states, at, cos + cos)
            simd.store(states, at + _ODD, cos)  # harmonics -1 and 0
            simd.store(states, at + _ODD + _ROW, -sin)
            simd.store(states, at + _EVEN, simd.splat(1.0, _FOUR_VECTORS))
            simd.store(states, at + _EVEN + _ROW, simd.splat(0.0, _FOUR_VECTORS))
        for term in range(1, harmonics + 1):
            _add_harmonic(curve, tile, count, term, states, scratch)
    # From products to sums: 2 cos a cos b = cos(a + b) + cos(a - b), and likewise for sin a.
    first_cos, first_sin = simd.load(scratch.cos, LANES), simd.load(scratch.sin, LANES)
    simd.store(scratch.cos, 0, simd.splat(1.0))  # the sum of the weights
    for odd in range(LANES, 2 * harmonics * LANES, 2 * LANES):
        even = odd + LANES
        simd.store(scratch.cos, odd, 2.0 * simd.load(scratch.cos, odd) - first_cos)
        simd.store(scratch.sin, odd, 2.0 * simd.load(scratch.sin, odd) - first_sin)
        simd.store(scratch.cos, even, 2.0 * simd.load(scratch.cos, even) - 1.0)
        simd.store(scratch.sin, even, 2.0 * simd.load(scratch.sin, even))


@helper(inline=True, fastmath=("contract",))
def _add_harmonic(
    curve: Curve, tile: int, count: int, term: int, states: np.ndarray, scratch: Scratch
) -> None:
    """Take a tile one step along Chebyshev's recurrence, with the sums kept in registers.

    The harmonics ``2 term - 1`` and ``2 term`` get the products of this one with the last cosine
    and with its own, so that the recurrence need go only half as far as they do.
    """
    new, last = (_ODD, _EVEN) if term % 2 else (_EVEN, _ODD)
    own, odd, even = term * LANES, (2 * term - 1) * LANES, 2 * term * LANES
    odd_cos, odd_sin = simd.load(scratch.cos, odd), simd.load(scratch.sin, odd)
    even_cos, even_sin = simd.load(scratch.cos, even), simd.load(scratch.sin, even)
    signal_cos, signal_sin = simd.load(scratch.signal_cos, own), simd.load(scratch.signal_sin, own)
    for each in range(count):
        point, at = np.uint64(tile + each), each * LANES
        twice = simd.load(states, at)
        last_cos, last_sin = simd.load(states, at + last), simd.load(states, at + last + _ROW)
        cos = twice * last_cos - simd.load(states, at + new)
        sin = twice * last_sin - simd.load(states, at + new + _ROW)
        simd.store(states, at + new, cos)
        simd.store(states, at + new + _ROW, sin)
        weight, signal = curve.weight[point], curve.signal[point]
        by_last, by_own = weight * last_cos, weight * cos
        odd_cos, odd_sin = odd_cos + by_last * cos, odd_sin + by_last * sin
        even_cos, even_sin = even_cos + by_own * cos, even_sin + by_own * sin
        signal_cos, signal_sin = signal_cos + signal * cos, signal_sin + signal * sin
    simd.store(scratch.cos, odd, odd_cos)
    simd.store(scratch.sin, odd, odd_sin)
    simd.store(scratch.cos, even, even_cos)
    simd.store(scratch.sin, even, even_sin)
    simd.store(scratch.signal_cos, own, signal_cos)
    simd.store(scratch.signal_sin, own, signal_sin)


@helper(inline=True)
def _product(scratch: Scratch, column: int, other: int) -> Any:
    """The weighted sum of the product of two columns, of which ``other`` is not the later."""
    high, low = (column + 1) // 2, (other + 1) // 2
    is_sine, other_is_sine = column > 0 and column % 2 == 0, other > 0 and other % 2 == 0
    sums = scratch.cos if is_sine == other_is_sine else scratch.sin
    above, below = simd.load(sums, (high + low) * LANES), simd.load(sums, (high - low) * LANES)
    if not other_is_sine:
        return 0.5 * (above + below)
    return 0.5 * (below - above if is_sine else above - below)


@helper(inline=True)
def _row(column: int) -> int:
    return column * (column + 1) // 2 * LANES


@helper(fastmath=("contract",))
def project(scratch: Scratch, columns: int) -> None:
    """Extend the factor row by row, and project the values on each new direction.

    The square of a projection is the share of the variance that it explains.
    """
    for column in range(columns):
        factor, row = scratch.factor, _row(column)
        signal = scratch.signal_cos if column % 2 else scratch.signal_sin
        projection = simd.load(signal, (column + 1) // 2 * LANES)
        diagonal = _product(scratch, column, column)
        for other in range(column):
            entry, above = _product(scratch, column, other), _row(other)
            for each in range(other):
                at = each * LANES
                entry -= simd.load(factor, row + at) * simd.load(factor, above + at)
            entry *= simd.load(factor, above + other * LANES)
            simd.store(factor, row + other * LANES, entry)
            diagonal -= entry * entry
            projection -= entry * simd.load(scratch.projection, other * LANES)
        scale = 1.0 / simd.sqrt(simd.maximum(diagonal, 0.0) + RIDGE)
        simd.store(factor, row + column * LANES, scale)
        simd.store(scratch.projection, column * LANES, projection * scale)


@helper
def solve(scratch: Scratch, columns: int) -> None:
    """Turn the projections of the first lane into coefficients."""
    coefficient = scratch.projection
    for column in range(columns - 1, -1, -1):
        coefficient[column * LANES] *= scratch.factor[_row(column) + column * LANES]
        for other in range(column):
            entry = scratch.factor[_row(column) + other * LANES]
            coefficient[other * LANES] -= entry * coefficient[column * LANES]
