"""Find the level from which each point is a core point."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastastro._kernels import simd
from fastastro._kernels.dbscan.contacts import Contacts, note_contact
from fastastro._kernels.dbscan.neighbors import Reach, box_distances, start_walk
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.neighbors.descent import Space, box_squares, leaf_squares
from fastastro._kernels.tree import BUDGET, LEAF_SIZE, MAX_DEPTH, whole_leaf


class Cores(NamedTuple):
    """Where the points become core points.

    Attributes
    ----------
    limits : float64
        The squared radii.
    levels, squares : int16 and float64
        By position, padded: the level, and its squared radius, which is infinite for never.
    least : float64
        Each node's least of ``squares``.
    """

    limits: np.ndarray
    levels: np.ndarray
    squares: np.ndarray
    least: np.ndarray


@kernel
def find_levels(
    space: Space,
    min_samples: int,
    cores: Cores,
    contacts: Contacts,
    counts: np.ndarray,
    first: int,
    last: int,
) -> int:
    """Lower ``levels`` and ``squares`` from never, within the budget; give the first leaf left.

    ``counts`` is scratch, with a row for each lane and a column for each level.
    """
    tree, steps = space.tree, 0
    stack, bounds = simd.stack_array(MAX_DEPTH, np.int64), simd.stack_array(LEAF_SIZE, np.float64)
    for leaf in range(first, last):
        own, start = tree.leaves[leaf], leaf * LEAF_SIZE
        short = whole_leaf(tree, own) if min_samples <= len(tree.order) else 0
        widest = cores.limits[-1]
        counts.fill(1)
        simd.store(bounds, 0, simd.splat(widest, LEAF_SIZE))
        depth = start_walk(tree, own, stack)
        while depth >= 0 and short:
            node = stack[depth]
            depth -= 1
            steps += 1
            if least_square(space, own, node) > widest:
                continue
            to_box = box_squares(space, node, tree.coordinates, start)
            close = short & simd.at_most(to_box, simd.load(bounds, 0, LEAF_SIZE))
            if close and tree.left[node]:
                stack[depth + 1], stack[depth + 2] = tree.right[node], tree.left[node]
                depth += 2
                continue
            touching = 0
            while close:
                lane = trailing_zeros(close)
                close &= close - 1
                squares = leaf_squares(space, tree.start[node], tree.coordinates, start + lane)
                others = ~(np.int64(node == own) << lane)
                steps += 1
                if others & simd.at_most(squares, bounds[lane]) or min_samples == 1:
                    above = cores.levels[start + lane]
                    level = _count_in(
                        cores.limits[:above], squares, others, counts[lane], min_samples
                    )
                    cores.levels[start + lane], bounds[lane] = level, limit_below(cores, level)
                    touching |= 1 << lane
                    steps += above // len(space.sides)
            if touching:
                widest = simd.largest(simd.load(bounds, 0, LEAF_SIZE))
                short &= simd.bits(simd.load(bounds, 0, LEAF_SIZE) >= 0.0)
                note_contact(contacts, leaf, node, touching & short)
        for position in range(start, start + LEAF_SIZE):
            level = cores.levels[position]
            cores.squares[position] = cores.limits[level] if level < len(cores.limits) else np.inf
        if steps * len(space.sides) > BUDGET:
            return leaf + 1
    return last


@helper(inline=True)
def _count_in(
    limits: np.ndarray, squares: Any, others: int, counts: np.ndarray, needed: int
) -> int:
    """Add the lanes ``others`` to the count at each of the limits; give the first with enough."""
    if counts[0] + simd.size_of(others & simd.at_most(squares, limits[0])) >= needed:
        return 0
    enough = len(limits)
    for level in range(len(limits) - 1, -1, -1):
        within = simd.size_of(others & simd.at_most(squares, limits[np.uint64(level)]))
        if not within:
            break
        counts[np.uint64(level)] += within
        enough -= counts[np.uint64(level)] >= needed
    return enough


@helper(inline=True)
def limit_below(cores: Cores, level: int) -> float:
    """The squared radius of the level before this one; before the first, less than any square."""
    return cores.limits[level - 1] if level else -1.0


@helper(inline=True)
def least_square(space: Space, one: int, other: int) -> float:
    """The squared distance between two nodes' boxes."""
    reach = Reach(0.0, space.sides, space.periodic, 2.0, 0.0)
    return box_distances(space.tree, reach, one, other)[0]
