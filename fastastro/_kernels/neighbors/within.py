"""All the points within a distance of each query."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastastro._kernels import simd
from fastastro._kernels.jit import kernel
from fastastro._kernels.neighbors.descent import (
    Space,
    Walk,
    descend,
    leaf_squares,
    start_at_root,
    top,
)
from fastastro._kernels.tree import BUDGET, LEAF_SIZE, Tree, whole_leaf


class Listing(NamedTuple):
    """Each query row's next place in ``rows`` and ``squares``. If they are empty, it counts."""

    places: np.ndarray
    rows: np.ndarray
    squares: np.ndarray


@kernel
def list_within(
    space: Space, queries: Tree, limit: float, listing: Listing, walk: Walk, first: int, last: int
) -> tuple[int, int]:
    """List squares of at most ``limit``; give the first leaf not done, and the number of pairs."""
    tree, steps, n_pairs = space.tree, 0, 0
    for leaf in range(first, last):
        start, depth = leaf * LEAF_SIZE, 0
        start_at_root(walk, whole_leaf(queries, queries.leaves[leaf]))
        while depth >= 0:
            node, lanes, least = top(walk, depth)
            lanes &= simd.bits(least <= limit)
            depth -= 1
            steps += 1
            if lanes and tree.left[node]:
                depth = descend(space, queries.coordinates, start, walk, depth, node, lanes, 0)
                continue
            while lanes:
                position = start + trailing_zeros(lanes)
                lanes &= lanes - 1
                found = leaf_squares(space, tree.start[node], queries.coordinates, position)
                query, close = queries.order[position], found <= limit
                place, unlisted = (
                    listing.places[query],
                    simd.bits(close) if len(listing.rows) else 0,
                )
                while unlisted:
                    lane = trailing_zeros(unlisted)
                    listing.rows[place] = tree.order[tree.start[node] + lane]
                    listing.squares[place] = found[lane]
                    place, unlisted = place + 1, unlisted & (unlisted - 1)
                listing.places[query] += simd.count(close)
                n_pairs += simd.count(close)
                steps += 1
        if steps * len(space.sides) > BUDGET:
            return leaf + 1, n_pairs
    return last, n_pairs
