"""Phases of photons, and their trigonometric sums.

A millisecond pulsar turns 10¹² times in a mission, which leaves a float64 four digits for the
phase. So the spin polynomial is evaluated in pairs of floats, a value and its rounding error
(Dekker 1971), until the whole turns have come off. Nothing here may use ``fastmath``.
"""

import numpy as np

from fastastro._kernels import fft, simd
from fastastro._kernels.fft import ROW
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.phase import versine_and_sine

MOST_HARMONICS = 100
_ROOM = ROW * MOST_HARMONICS
_SPLITTER = 2.0**27 + 1


@helper(inline=True)
def _halves(value: float) -> tuple[float, float]:
    """Two numbers of 26 bits that add up to ``value``. Products of such numbers are exact."""
    scaled = _SPLITTER * value
    upper = scaled - (scaled - value)
    return upper, value - upper


@helper(inline=True)
def _times(left: tuple[float, float], right: tuple[float, float]) -> tuple[float, float]:
    product = left[0] * right[0]
    (a, b), (c, d) = _halves(left[0]), _halves(right[0])
    error = ((a * c - product) + a * d + b * c) + b * d
    return product, error + (left[0] * right[1] + left[1] * right[0])


@helper(inline=True)
def _plus(left: tuple[float, float], right: float) -> tuple[float, float]:
    total = left[0] + right
    part = total - left[0]
    return total, ((left[0] - (total - part)) + (right - part)) + left[1]


@kernel
def fold(
    elapsed: np.ndarray, residue: np.ndarray, spin: tuple[float, float, float], phase: np.ndarray
) -> None:
    """Fill ``phase`` with ``f t + ḟ t²/2 + f̈ t³/6`` modulo 1, at ``t = elapsed + residue``."""
    sixth = spin[2] / 6
    product, error = _times((sixth, 0.0), (6.0, 0.0))
    cubic = (sixth, ((spin[2] - product) - error) / 6)
    for photon in range(len(phase)):
        t = (elapsed[photon], residue[photon])
        turns, error = _times(_plus(_times(_plus(_times(cubic, t), spin[1] / 2), t), spin[0]), t)
        turns = (turns - np.floor(turns)) + error
        turns -= np.floor(turns)
        phase[photon] = turns if turns < 1 else 0.0  # a hair below zero rounds up to 1


@kernel
def harmonic_sums(phase: np.ndarray, weight: np.ndarray, sums: np.ndarray) -> None:
    """Fill ``sums`` with ``Σ weight exp(2πik phase)`` for ``k`` = 1, 2, ...

    The arrays are padded to whole vectors, with zero weights.
    """
    running = simd.stack_array(_ROOM, np.float64)
    for at in range(0, ROW * len(sums), LANES):
        simd.store(running, at, simd.splat(0.0))
    for start in range(0, len(phase), LANES):
        versine, sine = versine_and_sine(1.0, simd.load(phase, start))
        phasor, weights = (1.0 - versine, sine), simd.load(weight, start)
        term = (weights * phasor[0], weights * phasor[1])
        for at in range(0, ROW * len(sums), ROW):
            real, imag = fft.load_row(running, at)
            simd.store(running, at, real + term[0])
            simd.store(running, at + LANES, imag + term[1])
            term = fft.times(term, phasor)
    for k in range(len(sums)):
        real, imag = fft.load_row(running, ROW * k)
        sums[k] = complex(simd.total(real), simd.total(imag))


def padded(values: np.ndarray) -> np.ndarray:
    """For Python: ``values`` followed by zeros, up to a whole number of vectors."""
    return np.concatenate([values, np.zeros(-len(values) % LANES)])
