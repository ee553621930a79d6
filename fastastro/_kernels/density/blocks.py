"""Sums of a compact kernel over sorted points on a line, in logarithmic time a place."""

import math
from typing import NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.density.line import Line, first_from
from fastastro._kernels.density.terms import WIDE, Compact, compact
from fastastro._kernels.jit import helper, kernel

BLOCK_SIZE = 32


class Blocks(NamedTuple):
    """Summaries that fix the sum of a parabola over runs of points, as a binary heap.

    Node ``k`` joins nodes ``2 k`` and ``2 k + 1``, and the second half of the nodes hold
    `BLOCK_SIZE` points each. The mean is measured from the least point, to keep its digits.
    """

    low: np.ndarray
    weight: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray


@kernel(fastmath=("contract",))
def compact_log_sums(
    line: Line, blocks: Blocks, shape: Compact, places: np.ndarray, log_sums: np.ndarray
) -> None:
    """The log of the weighted sum of a compact kernel at each place.

    Only the blocks at the kernel's two edges and at its peak are taken point by point.
    """
    x = line.x[: 1 - WIDE]
    for row, place in enumerate(places):
        left = first_from(x, place, -shape.radius) // BLOCK_SIZE
        middle = first_from(x, place, 0.0) // BLOCK_SIZE
        right = first_from(x, place, np.nextafter(shape.radius, np.inf)) // BLOCK_SIZE
        total = _block_sum(line, shape, place, middle)
        if left < middle:
            total += _block_sum(line, shape, place, left)
            total += _slope_sum(blocks, shape, place, left + 1, middle)
        if middle < right:
            total += _block_sum(line, shape, place, right)
            total += _slope_sum(blocks, shape, place, middle + 1, right)
        log_sums[row] = math.log(max(total, 0.0))


@helper(fastmath=("contract",))
def _block_sum(line: Line, shape: Compact, place: float, block: int) -> float:
    sums = simd.splat(0.0, WIDE)
    for point in range(block * BLOCK_SIZE, min((block + 1) * BLOCK_SIZE, len(line.x) - WIDE), WIDE):
        u = (place - simd.load(line.x, point, WIDE)) / shape.radius
        sums += simd.load(line.weights, point, WIDE) * compact(shape, u * u)
    return simd.total(sums)


@helper(fastmath=("contract",))
def _slope_sum(blocks: Blocks, shape: Compact, place: float, start: int, stop: int) -> float:
    """Sum blocks that lie on one side of the kernel, by the fewest nodes that cover them."""
    start, stop = start + len(blocks.low) // 2, stop + len(blocks.low) // 2
    total = 0.0
    while start < stop:
        if start & 1:
            total += _node_sum(blocks, shape, place, start)
        if stop & 1:
            total += _node_sum(blocks, shape, place, stop - 1)
        start, stop = (start + 1) // 2, stop // 2
    return total


@helper(inline=True, fastmath=("contract",))
def _node_sum(blocks: Blocks, shape: Compact, place: float, node: int) -> float:
    scale = 1 / shape.radius
    u = abs(blocks.low[node] - place + blocks.mean[node]) * scale
    squared = u * u + (blocks.deviation[node] * scale) ** 2
    return blocks.weight[node] * (1 - shape.linear * u - shape.quadratic * squared)
