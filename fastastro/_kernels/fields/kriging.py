"""Factor the covariance of many small neighbourhoods, one in each lane of a vector."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd.elementary import exp

WIDTH = 16  # two registers or more, so that a dot product does not wait on its own last step


class Correlation(NamedTuple):
    """``(1 + a h + b h² + c h³) exp(-decay h - gaussian h²)`` at ``h`` ranges, and 0 past ``end``.

    That one form covers every model, so one kernel does too.
    """

    a: float = 0.0
    b: float = 0.0
    c: float = 0.0
    decay: float = 0.0
    gaussian: float = 0.0
    end: float = 700.0


@kernel(fastmath=("contract",))
def whiten(
    form: Correlation,
    sill: float,
    offsets: np.ndarray,
    noise: np.ndarray,
    columns: np.ndarray,
    factor: np.ndarray,
) -> None:
    """Multiply ``columns`` by the inverse of each neighbourhood's Cholesky factor.

    The last axis runs over a multiple of `WIDTH` targets: ``offsets`` from the target, in ranges,
    are ``(d, k, m)``, ``noise`` is ``(k, m)`` and ``columns`` are ``(r, k, m)``. The first column
    is made here, from the covariance with the target. ``factor`` is ``(k, k, WIDTH)`` scratch.
    """
    k, m = noise.shape
    for first in range(0, m, WIDTH):
        for i in range(k):
            here = i * m + first
            for j in range(i):
                rest = sill * _correlation(form, _squared(offsets, here, j * m + first))
                rest -= _dot(factor, i * k * WIDTH, factor, j * k * WIDTH, WIDTH, j)
                inverse = simd.load(factor, (j * k + j) * WIDTH, WIDTH)
                simd.store(factor, (i * k + j) * WIDTH, rest * inverse)
            pivot = sill + simd.load(noise, here, WIDTH)
            pivot -= _dot(factor, i * k * WIDTH, factor, i * k * WIDTH, WIDTH, i)
            inverse = 1.0 / simd.sqrt(pivot)
            simd.store(factor, (i * k + i) * WIDTH, inverse)
            simd.store(columns, here, sill * _correlation(form, _squared(offsets, here, -1)))
            for top in range(first, columns.size, k * m):
                rest = simd.load(columns, top + i * m, WIDTH)
                rest -= _dot(factor, i * k * WIDTH, columns, top, m, i)
                simd.store(columns, top + i * m, rest * inverse)


@helper(fastmath=("contract",), inline=True)
def _squared(offsets: np.ndarray, one: int, other: int) -> Any:
    """The squared distances between two neighbours, or for ``other=-1`` to the target."""
    total = simd.splat(0.0, WIDTH)
    for top in range(0, offsets.size, offsets.shape[1] * offsets.shape[2]):
        step = simd.load(offsets, top + one, WIDTH)
        if other >= 0:
            step -= simd.load(offsets, top + other, WIDTH)
        total += step * step
    return total


@helper(fastmath=("contract",))
def _correlation(form: Correlation, squared: Any) -> Any:
    h = simd.sqrt(squared)
    polynomial = 1.0 + h * (form.a + h * (form.b + h * form.c))
    return simd.where(h < form.end, polynomial * exp(-h * (form.decay + h * form.gaussian)), 0.0)


@helper(fastmath=("contract",), inline=True)
def _dot(factor: np.ndarray, row: int, other: np.ndarray, top: int, step: int, count: int) -> Any:
    total = simd.splat(0.0, WIDTH)
    for t in range(count):
        total += simd.load(factor, row + t * WIDTH, WIDTH) * simd.load(other, top + t * step, WIDTH)
    return total
