"""DBSCAN at many radii at once. A *level* is the number of a radius, counted upwards.

``labels`` has a row for each input row and a column for each level. It is unsigned, so that the
label of noise, -1, loses every minimum.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.neighbors.descent import (
    BUDGET,
    Space,
    Walk,
    descend,
    leaf_squares,
    start_at_root,
    top,
)
from fastastro._kernels.tree import LEAF_SIZE
from fastastro._kernels.union_find import find

_NOISE = np.uint32(2**32 - 1)
_AHEAD = 16  # rows by which memory is asked for before it is needed


class Lives(NamedTuple):
    """By row: the level at which it is first a core point, and at which it is ``joined`` under a
    lower row, ``above``. Between the two it is the first core row of a cluster."""

    core: np.ndarray
    joined: np.ndarray
    above: np.ndarray


class Cores(NamedTuple):
    """The squared radii; and the least at which each position, or any in a node, is a core point.

    ``levels`` is by position too. It and ``squares`` are padded.
    """

    limits: np.ndarray
    levels: np.ndarray
    squares: np.ndarray
    least: np.ndarray


@kernel
def join_by_level(ends: np.ndarray, levels: np.ndarray, parent: np.ndarray, lives: Lives) -> None:
    """Take the edges of a spanning forest, in the order of their levels."""
    for edge, level in enumerate(levels):
        one, other = find(parent, ends[edge, 0]), find(parent, ends[edge, 1])
        low, high = min(one, other), max(one, other)
        parent[high], lives.above[high], lives.joined[high] = low, low, level


@kernel
def number_cores(
    lives: Lives, counts: np.ndarray, labels: np.ndarray, first: int, last: int
) -> None:
    """Label rows where they are core points, counting the clusters. Lower rows must be done."""
    for row in range(first, last):
        simd.prefetch(labels, (lives.above[min(row + _AHEAD, last - 1)] + 1) * len(counts) - 1)
        own, above = labels[row], labels[lives.above[row]]
        for level in range(lives.core[row]):
            own[level] = _NOISE
        for level in range(lives.core[row], lives.joined[row]):
            own[level] = counts[level]
            counts[level] += 1
        for level in range(lives.joined[row], len(counts)):
            own[level] = above[level]


@kernel
def spread_labels(
    space: Space, cores: Cores, labels: np.ndarray, walk: Walk, first: int, last: int
) -> int:
    """Label the border points, as far as the budget goes, and give the first leaf not done.

    A point looks only as far as the last radius at which it is not a core point, and so finds few.
    """
    tree, steps = space.tree, 0
    limits = simd.stack_array(LEAF_SIZE, np.float64)
    for leaf in range(first, last):
        start, depth = leaf * LEAF_SIZE, 0
        for lane in range(LEAF_SIZE):
            level = cores.levels[start + lane]
            limits[lane] = cores.limits[level - 1] if level else -1.0
        start_at_root(walk, (1 << LEAF_SIZE) - 1)
        while depth >= 0:
            node, lanes, least = top(walk, depth)
            least = simd.maximum(least, cores.least[node])
            lanes &= simd.bits(least <= simd.load(limits, 0, LEAF_SIZE))
            depth -= 1
            steps += 1
            if lanes and tree.left[node]:
                depth = descend(space, tree.coordinates, start, walk, depth, node, lanes, 0)
                continue
            while lanes:
                lane = trailing_zeros(lanes)
                lanes &= lanes - 1
                steps += _border_on(space, cores, labels, start + lane, tree.start[node])
        if steps * len(space.sides) > BUDGET:
            return leaf + 1
    return last


@helper(inline=True)
def _border_on(space: Space, cores: Cores, labels: np.ndarray, position: int, start: int) -> int:
    """Lower a point's labels to those of the core points that it reaches in one leaf."""
    tree, last, steps = space.tree, cores.levels[position] - 1, 1
    squares = leaf_squares(space, start, tree.coordinates, position)
    needed = simd.maximum(squares, simd.load(cores.squares, start, LEAF_SIZE))
    close = simd.bits(needed <= cores.limits[last])
    while close:
        lane = trailing_zeros(close)
        close &= close - 1
        own, other = labels[tree.order[position]], labels[tree.order[start + lane]]
        level, square = last, needed[lane]
        while level >= 0 and square <= cores.limits[level]:
            own[level] = min(own[level], other[level])
            level -= 1
        steps += 1 + last - level
    return steps
