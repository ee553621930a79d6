"""A mixture of multivariate Student's t distributions, with one component in each lane."""

import math
from typing import NamedTuple

import numpy as np

from fastastro._kernels import random, simd
from fastastro._kernels.jit import helper
from fastastro._kernels.simd import elementary
from fastastro._kernels.simd.padded import WIDTH

MOST_PARAMETERS = 100
COMPONENTS = WIDTH
DEGREES_OF_FREEDOM = 8
_ROOM = MOST_PARAMETERS + 2 * WIDTH


class Mixture(NamedTuple):
    """The last axis of each array runs over the `COMPONENTS`."""

    cumulative_share: np.ndarray
    log_height: np.ndarray  # of each component at its centre, but for a common constant
    centre: np.ndarray  # (d, components)
    root: np.ndarray  # (d, d, components): the Cholesky factor of the scale matrix
    inverse_root: np.ndarray


@helper(fastmath=("contract",))
def log_density(mixture: Mixture, point: np.ndarray) -> float:
    """The log of the density at ``point``, but for a constant."""
    d = len(point)
    squared = simd.splat(0.0, WIDTH)
    for row in range(d):
        whitened = simd.splat(0.0, WIDTH)
        for column in range(row + 1):
            offset = point[column] - simd.load(mixture.centre, column * WIDTH, WIDTH)
            whitened += offset * simd.load(mixture.inverse_root, (row * d + column) * WIDTH, WIDTH)
        squared += whitened * whitened
    fall = 0.5 * (DEGREES_OF_FREEDOM + d) * elementary.log(1.0 + squared * (1 / DEGREES_OF_FREEDOM))
    terms = simd.load(mixture.log_height, 0, WIDTH) - fall
    largest = simd.largest(terms)
    return largest + math.log(simd.total(elementary.exp(terms - largest)))


@helper
def draw(mixture: Mixture, state: np.uint64, point: np.ndarray) -> None:
    """Fill ``point`` with one draw."""
    state, choice = random.uniform(state)
    component = simd.count(simd.load(mixture.cumulative_share, 0, WIDTH) < choice)
    product = 1.0
    for _ in range(DEGREES_OF_FREEDOM // 2):
        state, factor = random.uniform(state)
        product *= factor
    widening = math.sqrt(DEGREES_OF_FREEDOM / (-2 * math.log(product)))
    normals = simd.stack_array(_ROOM, np.float64)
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
