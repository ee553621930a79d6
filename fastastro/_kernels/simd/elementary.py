"""Logarithms and exponentials of float64 vectors. `log` and `exp` are good to a few last bits."""

import math
from typing import Any

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper

# log 2 in two parts, the first short enough that its product with an exponent is exact.
_LOG2_HEAD = 0.693359375
_LOG2_TAIL = -2.1219444005469057e-4
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
# A float of 1.5 * 2**52 holds small integers in its low bits. That converts them both ways
# without the instructions that only AVX-512 has.
_CARRIER = 1.5 * 2.0**52
_CARRIER_BITS = int(np.float64(_CARRIER).view(np.int64))
_ATANH_SERIES = tuple(2 / (2 * k + 1) for k in reversed(range(10)))
_EXP_SERIES = tuple(1 / math.factorial(k) for k in reversed(range(14)))
# 2**f on [-1/2, 1/2], interpolated at Chebyshev nodes; highest power first.
_EXP2_FIT = (
    1.5303699001378845e-05,
    0.00015469729140704658,
    0.0013333478480888061,
    0.009618025613598036,
    0.055504109063177154,
    0.24022651213495422,
    0.6931471805568341,
    1.0,
)


@helper(inline=True)
def _polynomial(coefficients: tuple, x: Any) -> Any:
    """Horner's rule on odd and even terms apart, which halves the chain of dependent steps."""
    square = x * x
    odd = simd.fma(square, coefficients[0], coefficients[2])
    even = simd.fma(square, coefficients[1], coefficients[3])
    for k in range(4, len(coefficients), 2):
        odd = simd.fma(odd, square, coefficients[k])
        even = simd.fma(even, square, coefficients[k + 1])
    return simd.fma(odd, x, even)


@helper(inline=True)
def log(x: Any) -> Any:
    """The natural logarithm of positive, normal numbers. Other lanes give a meaningless number."""
    bits = simd.reinterpret(x, np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    mantissa = simd.reinterpret(bits - (exponent << 52), np.float64)  # from √½ to √2
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    doublings = simd.reinterpret(exponent + _CARRIER_BITS, np.float64) - _CARRIER
    return simd.fma(doublings, math.log(2.0), ratio * _polynomial(_ATANH_SERIES, ratio * ratio))


@helper(inline=True)
def exp(x: Any) -> Any:
    """The exponential, which stops growing and falling at ``x = ±708``."""
    x = simd.maximum(-708.0, simd.minimum(708.0, x))
    carried = simd.fma(x, 1 / math.log(2.0), _CARRIER)
    doublings = carried - _CARRIER
    rest = simd.fma(doublings, -_LOG2_TAIL, simd.fma(doublings, -_LOG2_HEAD, x))
    power_of_two = simd.reinterpret((simd.reinterpret(carried, np.int64) + 1023) << 52, np.float64)
    return _polynomial(_EXP_SERIES, rest) * power_of_two


@helper(inline=True)
def rough_exp2(power: Any) -> Any:
    """``2**power`` to a relative 2e-10, for powers up to 1000. Those below -1000 count as -1000.

    It takes half the terms of `exp`, for long sums that need only eight digits.
    """
    power = simd.maximum(power, -1000.0)
    carried = power + _CARRIER
    fraction = power - (carried - _CARRIER)
    # Estrin's scheme: its chain of dependent operations is less than half as long as Horner's.
    c7, c6, c5, c4, c3, c2, c1, c0 = _EXP2_FIT
    squared = fraction * fraction
    high = simd.fma(simd.fma(fraction, c7, c6), squared, simd.fma(fraction, c5, c4))
    low = simd.fma(simd.fma(fraction, c3, c2), squared, simd.fma(fraction, c1, c0))
    value = simd.fma(high, squared * squared, low)
    exponent = simd.reinterpret(carried, np.int64) << 52
    return simd.reinterpret(simd.reinterpret(value, np.int64) + exponent, np.float64)
