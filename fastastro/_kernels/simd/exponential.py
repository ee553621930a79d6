"""The exponential of a vector."""

from typing import Any

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper

# 2**f on [-1/2, 1/2], interpolated at Chebyshev nodes; highest power first.
_POLYNOMIAL = (
    1.5303699001378845e-05,
    0.00015469729140704658,
    0.0013333478480888061,
    0.009618025613598036,
    0.055504109063177154,
    0.24022651213495422,
    0.6931471805568341,
    1.0,
)
# Adding this rounds to a whole number, and leaves that number in the lowest bits.
_ROUNDER = 1.5 * 2.0**52


@helper(inline=True)
def exp2(power: Any) -> Any:
    """``2**power`` to a relative 2e-10, for powers up to 1000. Those below -1000 count as -1000."""
    power = simd.maximum(power, -1000.0)
    rounded = power + _ROUNDER
    fraction = power - (rounded - _ROUNDER)
    # Estrin's scheme: its chain of dependent operations is less than half as long as Horner's.
    c7, c6, c5, c4, c3, c2, c1, c0 = _POLYNOMIAL
    squared = fraction * fraction
    high = simd.fma(simd.fma(fraction, c7, c6), squared, simd.fma(fraction, c5, c4))
    low = simd.fma(simd.fma(fraction, c3, c2), squared, simd.fma(fraction, c1, c0))
    value = simd.fma(high, squared * squared, low)
    exponent = simd.reinterpret(rounded, np.int64) << 52
    return simd.reinterpret(simd.reinterpret(value, np.int64) + exponent, np.float64)
