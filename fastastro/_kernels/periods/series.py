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
from fastastro._kernels.simd.phase import versine_and_sine

MOST_HARMONICS = 32
RIDGE = 1e-10  # keeps a singular fit finite, and a perfect one above rounding error
_COLUMNS = 2 * MOST_HARMONICS + 1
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
    zero = simd.splat(0.0)
    for at in range(0, (2 * harmonics + 1) * LANES, LANES):
        simd.store(scratch.cos, at, zero)
        simd.store(scratch.sin, at, zero)
        simd.store(scratch.signal_cos, at, zero)
        simd.store(scratch.signal_sin, at, zero)
    simd.store(scratch.cos, 0, simd.splat(1.0))  # the sum of the weights
    # Four points at a time, or each step of a recurrence would wait for the last.
    cos, sin = (
        simd.stack_array(_FOUR_VECTORS, np.float64),
        simd.stack_array(_FOUR_VECTORS, np.float64),
    )
    for point in range(0, len(curve.t), 4):
        for each in range(4):
            versine, sine = versine_and_sine(curve.t[np.uint64(point + each)], frequency)
            simd.store(cos, each * LANES, 1.0 - versine)
            simd.store(sin, each * LANES, sine)
        weight, signal = simd.load(curve.weight, point, 4), simd.load(curve.signal, point, 4)
        _add_series(scratch.cos, 2 * harmonics, weight, cos, cos, 1.0)
        _add_series(scratch.sin, 2 * harmonics, weight, cos, sin, 0.0)
        _add_series(scratch.signal_cos, harmonics, signal, cos, cos, 1.0)
        _add_series(scratch.signal_sin, harmonics, signal, cos, sin, 0.0)


@helper(inline=True, fastmath=("contract",))
def _add_series(
    sums: np.ndarray, terms: int, scale: Any, cos: np.ndarray, first: np.ndarray, zeroth: float
) -> None:
    """Add four points' cosines or sines from the first on, by Chebyshev's recurrence."""
    twice_a, twice_b, twice_c, twice_d = _scaled(cos, simd.splat(2.0, 4))
    a, b, c, d = _scaled(first, scale)
    before = scale * zeroth
    last_a, last_b = simd.splat(before[0]), simd.splat(before[1])
    last_c, last_d = simd.splat(before[2]), simd.splat(before[3])
    for term in range(1, terms + 1):
        simd.store(sums, term * LANES, simd.load(sums, term * LANES) + ((a + b) + (c + d)))
        a, last_a = twice_a * a - last_a, a
        b, last_b = twice_b * b - last_b, b
        c, last_c = twice_c * c - last_c, c
        d, last_d = twice_d * d - last_d, d


@helper(inline=True)
def _scaled(vectors: np.ndarray, scale: Any) -> Any:
    return (
        simd.load(vectors, 0) * scale[0],
        simd.load(vectors, LANES) * scale[1],
        simd.load(vectors, 2 * LANES) * scale[2],
        simd.load(vectors, 3 * LANES) * scale[3],
    )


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
