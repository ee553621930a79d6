"""Number the clusters at every level, and label the points.

A *head* is a point that is the first core row of its cluster at some level. Only the heads need to
be labelled in order; all others copy from them. Labels have a column for each level, and are
unsigned, so that the label of noise, -1, loses every minimum.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastastro._kernels import simd
from fastastro._kernels.dbscan.contacts import (
    STACK_SIZE,
    Contacts,
    contact,
    parts_of,
    stack_contacts,
)
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.neighbors.descent import Space, box_squares, leaf_squares
from fastastro._kernels.sweep.levels import Cores, limit_below
from fastastro._kernels.sweep.links import Basins, basin_of, least_of
from fastastro._kernels.sweep.merges import LEVEL_SHIFT, root_at
from fastastro._kernels.tree import BUDGET, LEAF_SIZE

_NOISE = np.uint32(2**32 - 1)


class Labels(NamedTuple):
    """The labels ``of_row`` and ``of_head``; and at each head's position, its ``number``."""

    of_row: np.ndarray
    of_head: np.ndarray
    number: np.ndarray


@kernel
def label_heads(
    heads: np.ndarray, cores: Cores, links: np.ndarray, labels: Labels, counts: np.ndarray
) -> None:
    """Label heads, in the order of their rows, and count the clusters. Lower rows must be done."""
    for head in heads:
        own = labels.of_head[labels.number[head]]
        joined = min(links[head] >> LEVEL_SHIFT, len(counts))
        for level in range(cores.levels[head], joined):
            own[level] = counts[level]
            counts[level] += 1
        above = labels.of_head[_head(labels, links, head, joined)]
        for level in range(joined, len(counts)):
            own[level] = above[level]


@kernel
def label_points(
    space: Space,
    cores: Cores,
    basins: Basins,
    contacts: Contacts,
    labels: Labels,
    first: int,
    last: int,
) -> int:
    """Label the points of leaves, as far as the budget goes, and give the first leaf not done."""
    tree, n_levels, steps = space.tree, len(cores.limits), 0
    stack, bounds = simd.stack_array(STACK_SIZE, np.int64), simd.stack_array(LEAF_SIZE, np.float64)
    bounds.fill(-1.0)
    for leaf in range(first, last):
        start = leaf * LEAF_SIZE
        for position in range(start, tree.stop[tree.leaves[leaf]]):
            ahead = tree.order[min(position + LEAF_SIZE, len(tree.order) - 1)] * n_levels
            simd.prefetch(labels.of_row, ahead)
            simd.prefetch(labels.of_row, ahead + n_levels - 1)
            _label_as_core(labels.of_row[tree.order[position]], cores, basins, labels, position)
            bounds[position - start] = limit_below(cores, cores.levels[position])
            steps += 1 + n_levels // 16
        depth = stack_contacts(tree, contacts, leaf, stack)
        while depth >= 0:
            node, close = parts_of(stack[depth])
            depth -= 1
            steps += 1
            close &= simd.bits(simd.load(bounds, 0, LEAF_SIZE) >= cores.least[node])
            if close:
                least = box_squares(space, node, tree.coordinates, start)
                close &= simd.at_most(least, simd.load(bounds, 0, LEAF_SIZE))
            if close and tree.left[node]:
                stack[depth + 1] = contact(tree.right[node], close)
                stack[depth + 2] = contact(tree.left[node], close)
                depth += 2
                continue
            while close:
                position = start + trailing_zeros(close)
                close &= close - 1
                steps += _border_on(space, cores, basins, labels, position, tree.start[node])
        if steps * len(space.sides) > BUDGET:
            return leaf + 1
    return last


@helper(inline=True)
def _head(labels: Labels, links: np.ndarray, position: int, level: int) -> int:
    """The number of the head whose labels a core point has from this level on."""
    return labels.number[root_at(links, position, level)]


@helper(inline=True)
def _label_as_core(
    own: np.ndarray, cores: Cores, basins: Basins, labels: Labels, position: int
) -> None:
    """Label a point at the levels where it is a core point, and call it noise at the others."""
    level = np.int64(cores.levels[position])
    own.fill(_NOISE)
    if level < len(own):
        theirs = labels.of_head[_head(labels, basins.links, position, level)]
        for each in range(np.uint64(level), np.uint64(len(own))):
            own[each] = theirs[each]


@helper(inline=True)
def _border_on(
    space: Space, cores: Cores, basins: Basins, labels: Labels, position: int, start: int
) -> int:
    """Lower a point's labels to those of the core points that it reaches in one leaf."""
    tree, last, steps = space.tree, cores.levels[position] - 1, 1
    squares = leaf_squares(space, start, tree.coordinates, position)
    needed = simd.maximum(squares, simd.load(cores.squares, start, LEAF_SIZE))
    close, own = simd.at_most(needed, cores.limits[last]), labels.of_row[tree.order[position]]
    while close:
        bottom, members = basin_of(basins, start, close)
        close &= ~members
        theirs = labels.of_head[_head(labels, basins.links, bottom, np.int64(cores.levels[bottom]))]
        level, square = last, least_of(needed, members)
        while level >= 0 and square <= cores.limits[level]:
            own[level] = min(own[level], theirs[level])
            level -= 1
        steps += 1 + last - level
    return steps
