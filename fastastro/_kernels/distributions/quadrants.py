"""Fasano and Franceschini's distance between two samples in a plane, for many labellings.

A row of the first sample weighs the size of the second, and a row of the second minus the size of
the first. The weight in a quadrant is then the difference of the two shares, as an exact whole
number. The path through a Fenwick tree does not depend on the labels, so each lane of a vector
carries a labelling of its own.
"""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import random, simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd.padded import WIDTH


class Plane(NamedTuple):
    """Rows in order of x."""

    blocks: np.ndarray  # where each distinct x starts, and the end
    ranks: np.ndarray  # the place of each row's y among the distinct ones


@kernel
def deal(key: np.uint64, number: int, n_first: int, weights: np.ndarray) -> None:
    """Fill ``weights``, `WIDTH` a row, with random labellings."""
    n = len(weights) // WIDTH
    state, wanted = random.stream(key, number), simd.splat(float(n_first), WIDTH)
    for row in range(n):
        state, u = random.uniforms(state)
        chosen = simd.convert(u * float(n - row) < wanted, np.float64)
        wanted = wanted - chosen
        simd.store(weights, row * WIDTH, chosen * float(n) - float(n_first))


@kernel
def quadrant_distances(
    plane: Plane, weights: np.ndarray, tree: np.ndarray, out: np.ndarray
) -> None:
    """The greatest weight of an open quadrant about a row of each sample, summed over the two."""
    first = second = simd.splat(0.0, WIDTH)
    n_blocks = len(plane.blocks) - 1
    for leftwards in range(2):
        for i in range(len(tree)):
            tree[i] = 0.0
        passed = simd.splat(0.0, WIDTH)
        for step in range(n_blocks):
            block = n_blocks - 1 - step if leftwards else step
            for row in range(plane.blocks[block], plane.blocks[block + 1]):
                below = _below(tree, plane.ranks[row])
                above = passed - _below(tree, plane.ranks[row] + 1)
                gap = simd.maximum(simd.maximum(below, -below), simd.maximum(above, -above))
                is_first = simd.load(weights, row * WIDTH, WIDTH) > 0.0
                first = simd.maximum(first, simd.where(is_first, gap, 0.0))
                second = simd.maximum(second, simd.where(is_first, 0.0, gap))
            for row in range(plane.blocks[block], plane.blocks[block + 1]):
                weight = simd.load(weights, row * WIDTH, WIDTH)
                passed = passed + weight
                _add(tree, plane.ranks[row], weight)
    simd.store(out, 0, first + second)


@helper(inline=True)
def _add(tree: np.ndarray, rank: int, weight: Any) -> None:
    while rank * WIDTH < len(tree):
        simd.store(tree, rank * WIDTH, simd.load(tree, rank * WIDTH, WIDTH) + weight)
        rank |= rank + 1


@helper(inline=True)
def _below(tree: np.ndarray, rank: int) -> Any:
    total = simd.splat(0.0, WIDTH)
    while rank > 0:
        total = total + simd.load(tree, (rank - 1) * WIDTH, WIDTH)
        rank &= rank - 1
    return total
