"""Sines and cosines of a vector of phases."""

import math
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from fastastro._kernels import simd
from fastastro._kernels.jit import helper


def _taylor(powers: range) -> tuple[float, ...]:
    return tuple((-1) ** ((p - 1) // 2) * math.pi**p / math.factorial(p) for p in powers)


# Series of sin(πx) and 1 - cos(πx), highest power first, exact to rounding for |x| <= 1/2.
_SINE = _taylor(range(21, 0, -2))
_VERSINE = _taylor(range(22, 0, -2))
_TERMS = len(_SINE)
_LOW_BITS = 2**27 - 1
_SHORT_TERMS = 8


def _economised(series: tuple[float, ...]) -> tuple[float, ...]:
    """Fewer terms in x² for |x| <= 1/2, by dropping the highest of Chebyshev's polynomials."""
    short = Polynomial(series[::-1]).convert([0, 1 / 4], Chebyshev).truncate(_SHORT_TERMS)
    return tuple(short.convert(kind=Polynomial).coef[::-1].tolist())


_SHORT_SINE, _SHORT_COSINE = _economised(_SINE), _economised((*(-c for c in _VERSINE), 1.0))


@helper(inline=True)
def _upper_half(value: Any) -> Any:
    """The leading 26 bits of each lane. The product of two such numbers is exact."""
    return simd.reinterpret(simd.reinterpret(value, np.int64) & ~_LOW_BITS, np.float64)


@helper(inline=True, fastmath=("contract",))
def versine_and_sine(frequency: float, t: Any) -> tuple[Any, Any]:
    """``1 - cos(2π frequency t)`` and ``sin(2π frequency t)`` for a vector of times.

    Both keep their relative precision near their zeros, however many cycles have passed: whole
    half turns come off the exact product, and the versine does not round to 1 as a cosine would.
    """
    rate = simd.splat(2 * frequency)
    upper_rate, upper_t = _upper_half(rate), _upper_half(t)
    half_turns = simd.rint(rate * t)
    x = (upper_rate * upper_t - half_turns) + (upper_rate * (t - upper_t) + (rate - upper_rate) * t)
    square = x * x
    sine, versine = simd.splat(_SINE[0]), simd.splat(_VERSINE[0])
    for term in range(1, _TERMS):
        sine = sine * square + _SINE[term]
        versine = versine * square + _VERSINE[term]
    odd = abs(half_turns - 2.0 * simd.rint(0.5 * half_turns))
    sign = 1.0 - 2.0 * odd
    return versine * (square * sign) + 2.0 * odd, sine * (x * sign)


@helper(inline=True, fastmath=("contract",))
def cos_and_sin(turn: Any) -> tuple[Any, Any]:
    """Of up to half a turn either way, within 1e-14, by way of the half angle.

    The series are long chains. In a vector of several registers they advance side by side.
    """
    square = turn * turn
    sine = square * _SHORT_SINE[0] + _SHORT_SINE[1]
    cosine = square * _SHORT_COSINE[0] + _SHORT_COSINE[1]
    for term in range(2, _SHORT_TERMS):
        sine = sine * square + _SHORT_SINE[term]
        cosine = cosine * square + _SHORT_COSINE[term]
    sine = sine * turn
    return 1.0 - (sine + sine) * sine, (sine + sine) * cosine
