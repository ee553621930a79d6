"""The sums of a local polynomial fit, in a time that grows as the log of the points in a window.

Sorted points are the leaves of a binary tree of blocks, `SIZE` to a leaf. Every larger block holds
`SIZE` stand-ins at its Chebyshev nodes, loaded so that any polynomial of a degree below `SIZE` sums
over them as it does over the block's own points. A compact kernel times a power is such a
polynomial on each side of its centre, and a Gaussian is one to rounding across two bandwidths.
Unlike running sums, this never subtracts one part of the data from another, so a wild value
spoils only the windows that hold it.
"""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd.elementary import exp

SIZE = 32
MOST_POWERS = 9  # for a quartic; with the square of a tricube, the degree is then 26
GAUSSIAN = 0
EPANECHNIKOV = 1
TRIANGULAR = 2
BOXCAR = 3
TRICUBE = 4
GAUSSIAN_RADIUS = 8.0  # standard deviations, where it is cut off

_ANGLES = np.pi * (np.arange(SIZE) + 0.5) / SIZE
_NODES = (1 - np.cos(_ANGLES)) / 2  # from 0 to 1
_BARYCENTRIC = np.sin(_ANGLES) * (-1.0) ** np.arange(SIZE)
_GAUSSIAN_BLOCK = 2 / GAUSSIAN_RADIUS  # in radii
_N_SUMS = 2 * MOST_POWERS * SIZE
_MOST_DEPTH = 64


class Blocks(NamedTuple):
    """Block 1 is the root, and block ``b`` joins ``2b`` and ``2b + 1``. The last half are leaves.

    ``offsets`` are ``(blocks, SIZE)`` distances from each block's ``low`` end, which keep their
    digits beside Julian dates. ``first`` and ``second`` are the two loads on each of those points.
    """

    low: np.ndarray
    high: np.ndarray
    offsets: np.ndarray
    first: np.ndarray
    second: np.ndarray


@kernel(fastmath=("contract",))
def join_blocks(blocks: Blocks, start: int, stop: int) -> None:
    """Fill these blocks from their children, by the barycentric form of Lagrange's polynomials."""
    nodes, barycentric = simd.load(_NODES, 0, SIZE), simd.load(_BARYCENTRIC, 0, SIZE)
    for block in range(start, stop):
        low, high = blocks.low[2 * block], blocks.high[2 * block + 1]
        first = second = simd.splat(0.0, SIZE)
        for child in range(2 * block, 2 * block + 2):
            for point in range(SIZE):
                offset = (blocks.low[child] - low) + blocks.offsets[child, point]
                apart = nodes - (offset / (high - low) if high > low else 0.0)
                shares = barycentric / simd.where(apart == 0.0, 1e-100, apart)
                shares *= 1 / simd.total(shares)
                first += shares * blocks.first[child, point]
                second += shares * blocks.second[child, point]
        blocks.low[block], blocks.high[block] = low, high
        simd.store(blocks.offsets, block * SIZE, nodes * (high - low))
        simd.store(blocks.first, block * SIZE, first)
        simd.store(blocks.second, block * SIZE, second)


@kernel(fastmath=("contract",))
def power_sums(
    blocks: Blocks,
    form: int,
    squared: bool,
    places: np.ndarray,
    radii: np.ndarray,
    sums: np.ndarray,
) -> None:
    """``sums[row, load, k]`` adds up the load times ``K(u) u**k``, or ``K(u)**2 u**k``.

    ``u`` is a point's distance from the row's place, with its sign, over the row's radius.
    """
    stack = simd.stack_array(_MOST_DEPTH, np.int64)
    lanes = simd.stack_array(_N_SUMS, np.float64)
    n_powers, first_leaf = sums.shape[2], len(blocks.low) // 2
    for row in range(len(places)):
        place, scale = places[row], 1 / radii[row]
        for k in range(2 * n_powers):
            simd.store(lanes, k * SIZE, simd.splat(0.0, SIZE))
        stack[0], depth = 1, 1
        while depth:
            depth -= 1
            block = stack[depth]
            low, high = (blocks.low[block] - place) * scale, (blocks.high[block] - place) * scale
            if low > 1.0 or high < -1.0:
                continue
            if block >= first_leaf or _is_smooth(form, low, high):
                offsets = simd.load(blocks.offsets, block * SIZE, SIZE)
                u = ((blocks.low[block] - place) + offsets) * scale
                u = simd.maximum(simd.minimum(u, 2.0), -2.0)  # so that no power overflows
                height = simd.where(abs(u) <= 1.0, _height(form, abs(u)), 0.0)
                _add_powers(
                    blocks, block, u, height * height if squared else height, lanes, n_powers
                )
            else:
                stack[depth], stack[depth + 1] = 2 * block + 1, 2 * block
                depth += 2
        for k in range(2 * n_powers):
            sums[row, k & 1, k >> 1] = simd.total(simd.load(lanes, k * SIZE, SIZE))


@helper(inline=True)
def _is_smooth(form: int, low: float, high: float) -> bool:
    """Whether the kernel is one polynomial from ``u = low`` to ``high``."""
    if low < -1.0 or high > 1.0:
        return False
    if form == GAUSSIAN:
        return high - low <= _GAUSSIAN_BLOCK
    return form in (EPANECHNIKOV, BOXCAR) or low >= 0.0 or high <= 0.0


@helper(inline=True, fastmath=("contract",))
def _height(form: int, u: Any) -> Any:
    if form == TRICUBE:
        root = 1.0 - u * u * u
        return root * root * root
    if form == GAUSSIAN:
        return exp(u * u * (-(GAUSSIAN_RADIUS**2) / 2))
    if form == BOXCAR:
        return simd.splat(1.0, SIZE)
    return 1.0 - (u * u if form == EPANECHNIKOV else u)


@helper(inline=True, fastmath=("contract",))
def _add_powers(
    blocks: Blocks, block: int, u: Any, term: Any, lanes: np.ndarray, n_powers: int
) -> None:
    first = simd.load(blocks.first, block * SIZE, SIZE)
    second = simd.load(blocks.second, block * SIZE, SIZE)
    for at in range(0, 2 * SIZE * n_powers, 2 * SIZE):
        simd.store(lanes, at, simd.load(lanes, at, SIZE) + term * first)
        simd.store(lanes, at + SIZE, simd.load(lanes, at + SIZE, SIZE) + term * second)
        term *= u
