"""A mixture of multivariate Student's t distributions, with one component in each lane."""

import math
from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import random, simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd import elementary
from fastastro._kernels.simd.padded import WIDTH

MOST_PARAMETERS = 50
COMPONENTS = WIDTH
DEGREES_OF_FREEDOM = 12  # even, and at most 2 * WIDTH
_ROOM_FOR_OFFSETS = (MOST_PARAMETERS + 1) * WIDTH
_ROOM_FOR_NORMALS = MOST_PARAMETERS + 2 * WIDTH


class Mixture(NamedTuple):
    """The last axis of each array runs over the `COMPONENTS`.

    A component's density is ``(depth * (1 + r² / ν)) ** -((ν + d) / 2)`` at whitened radius r.
    That power is a whole or half number, so it takes neither logarithms nor exponentials.
    """

    cumulative_share: np.ndarray
    depth: np.ndarray
    centre: np.ndarray  # (d, components)
    root: np.ndarray  # (d, d, components): the Cholesky factor of the scale matrix
    inverse_root: np.ndarray


@helper(inline=True, fastmath=("contract",))
def _densities(mixture: Mixture, point: np.ndarray) -> tuple[Any, float, Any]:
    """Each component's density over the largest, the base of that power, and ``1 + r² / ν``."""
    d = len(point)
    squared = simd.splat(0.0, WIDTH)
    for row in range(d):
        whitened = simd.splat(0.0, WIDTH)
        for column in range(row + 1):
            offset = point[column] - simd.load(mixture.centre, column * WIDTH, WIDTH)
            whitened += offset * simd.load(mixture.inverse_root, (row * d + column) * WIDTH, WIDTH)
        squared += whitened * whitened
    distance = 1.0 + squared * (1 / DEGREES_OF_FREEDOM)
    base = distance * simd.load(mixture.depth, 0, WIDTH)
    least = simd.smallest(base)
    ratio, power = least / base, (DEGREES_OF_FREEDOM + d) // 2
    density = simd.sqrt(ratio) if d % 2 else simd.splat(1.0, WIDTH)
    while power:
        if power % 2:
            density *= ratio
        ratio, power = ratio * ratio, power // 2
    return density, least, distance


@helper(inline=True)
def log_density(mixture: Mixture, point: np.ndarray) -> float:
    """The log of the density at ``point``, but for a constant."""
    density, least, _ = _densities(mixture, point)
    return math.log(simd.total(density)) - 0.5 * (DEGREES_OF_FREEDOM + len(point)) * math.log(least)


@kernel(fastmath=("contract",))
def add_moments(
    mixture: Mixture, points: np.ndarray, sizes: np.ndarray, moments: np.ndarray
) -> None:
    """The expectation step of fitting the mixture (Peel & McLachlan 2000).

    ``sizes`` gets each component's members. The lower triangle of ``moments``, which is
    (d + 1, d + 1, components), gets their weighted products of the offset from its centre, with
    a 1 after the offset's last axis.
    """
    d = points.shape[1]
    offsets = simd.stack_array(_ROOM_FOR_OFFSETS, np.float64)
    simd.store(offsets, d * WIDTH, simd.splat(1.0, WIDTH))
    for index in range(len(points)):
        density, _, distance = _densities(mixture, points[index])
        membership = density / simd.total(density)
        simd.store(sizes, 0, simd.load(sizes, 0, WIDTH) + membership)
        weight = membership * (1 + d / DEGREES_OF_FREEDOM) / distance
        for row in range(d):
            centre = simd.load(mixture.centre, row * WIDTH, WIDTH)
            simd.store(offsets, row * WIDTH, points[index, row] - centre)
        for row in range(d + 1):
            weighted = weight * simd.load(offsets, row * WIDTH, WIDTH)
            for column in range(row + 1):
                at = (row * (d + 1) + column) * WIDTH
                product = weighted * simd.load(offsets, column * WIDTH, WIDTH)
                simd.store(moments, at, simd.load(moments, at, WIDTH) + product)


@helper(inline=True, fastmath=("contract",))
def draw(mixture: Mixture, state: np.uint64, point: np.ndarray) -> None:
    """Fill ``point`` with one draw."""
    state, choice = random.uniform(state)
    component = simd.count(simd.load(mixture.cumulative_share, 0, WIDTH) < choice)
    state, factors = random.uniforms(state)
    product = 1.0
    for lane in range(DEGREES_OF_FREEDOM // 2):
        product *= factors[lane]
    widening = math.sqrt(DEGREES_OF_FREEDOM / (-2 * math.log(product)))
    normals = simd.stack_array(_ROOM_FOR_NORMALS, np.float64)
    _fill_normals(state, normals, len(point))
    for row in range(len(point)):
        offset = 0.0
        for column in range(row + 1):
            offset += mixture.root[row, column, component] * normals[column]
        point[row] = mixture.centre[row, component] + widening * offset


@helper(inline=True)
def _fill_normals(state: np.uint64, normals: np.ndarray, count: int) -> None:
    """Marsaglia's polar method, a vector at a time: it may write `2 * WIDTH` past ``count``."""
    filled = 0
    while filled < count:
        state, u = random.uniforms(state)
        state, v = random.uniforms(state)
        u, v = 2.0 * u - 1.0, 2.0 * v - 1.0
        squared = u * u + v * v
        factor = simd.sqrt(-2.0 * elementary.log(squared) / squared)
        u, v = u * factor, v * factor
        for lane in range(WIDTH):
            normals[filled], normals[filled + 1] = u[lane], v[lane]
            filled += 2 * (squared[lane] < 1)
