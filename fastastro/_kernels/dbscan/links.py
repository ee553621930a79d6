"""Join the core points that reach each other.

Those that are connected within one leaf form a *clump*, and from then on count as one. A node
whose core points are all known to be joined has an *anchor*, which stands for them: that lets a
walk pass over a dense cluster in one step.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastastro._kernels import simd
from fastastro._kernels.dbscan.neighbors import (
    Reach,
    as_plain,
    box_distances,
    is_plain,
    near_box,
    near_point,
    start_walk,
)
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.tree import BUDGET, LEAF_SIZE, MAX_DEPTH, Tree
from fastastro._kernels.union_find import ROOT, find, read, unite, write

UNKNOWN, NO_CORE = -1, -2


class Links(NamedTuple):
    """What is known of the clusters.

    Attributes
    ----------
    cores : (leaves,) int64
        The set of each leaf's core points.
    clump : (n,) uint32
        The set that is the clump of the core point at each position.
    parent : (n,) int64
        Disjoint sets of the core points' positions. A set's root is its lowest input row.
    anchor : (nodes,) int64
        A position that all of a node's core points are joined to, `NO_CORE` or `UNKNOWN`.
    """

    cores: np.ndarray
    clump: np.ndarray
    parent: np.ndarray
    anchor: np.ndarray


@kernel
def find_clumps(tree: Tree, reach: Reach, links: Links, first: int, last: int) -> int:
    """Make each clump a set, as far as the budget goes, and give the first leaf not done."""
    steps = 0
    for leaf in range(first, last):
        start, left_over = leaf * LEAF_SIZE, links.cores[leaf]
        while left_over:
            clump = frontier = left_over & -left_over
            while frontier and clump != left_over:
                near = near_point(tree, reach, start, start + trailing_zeros(frontier))
                frontier = (frontier & (frontier - 1)) | (near & left_over & ~clump)
                clump |= frontier
                steps += 1
            _make_set(tree.order, links, start, clump)
            left_over &= ~clump
        if steps * len(reach.sides) > BUDGET:
            return leaf + 1
    return last


@helper(inline=True)
def _make_set(rows: np.ndarray, links: Links, start: int, clump: int) -> None:
    root, members = start + trailing_zeros(clump), clump
    while members:
        position = start + trailing_zeros(members)
        root = position if rows[position] < rows[root] else root
        members &= members - 1
    members = clump
    while members:
        position = start + trailing_zeros(members)
        links.clump[position] = clump
        links.parent[position] = ROOT if position == root else root
        members &= members - 1


@kernel
def join_clumps(tree: Tree, reach: Reach, links: Links, first: int, last: int) -> int:
    """Join leaves to earlier ones, as far as the budget goes, and give the first leaf not done."""
    if is_plain(reach):
        return _join_clumps(tree, as_plain(reach), links, first, last)
    return _join_clumps(tree, reach, links, first, last)


@helper(inline=True)
def _join_clumps(tree: Tree, reach: Reach, links: Links, first: int, last: int) -> int:
    stack = simd.stack_array(MAX_DEPTH, np.int64)
    steps = 0
    for leaf in range(first, last):
        if not links.cores[leaf]:
            continue
        own, start = tree.leaves[leaf], leaf * LEAF_SIZE
        depth = start_walk(tree, own, stack) - 1
        while depth >= 0:
            node = stack[depth]
            depth -= 1
            steps += 1
            if node > own or box_distances(tree, reach, own, node)[0] > reach.limit:
                continue
            anchor = _anchor(tree, links, node)
            apart = _apart_from(links, leaf, anchor)
            if apart and tree.left[node]:
                stack[depth + 1], stack[depth + 2] = tree.left[node], tree.right[node]
                depth += 2
            elif apart:
                close = apart & near_box(tree, reach, start, node)
                steps += _join_leaves(tree, reach, links, start, close, node)
        if steps * len(reach.sides) > BUDGET:
            return leaf + 1
    return last


@helper(inline=True)
def _anchor(tree: Tree, links: Links, node: int) -> int:
    """A node's anchor, brought up to date. Sets only ever grow, so one that is found stays true."""
    anchor = read(links.anchor, node)
    if anchor != UNKNOWN:
        return anchor
    if tree.left[node]:
        one, other = read(links.anchor, tree.left[node]), read(links.anchor, tree.right[node])
        if one == UNKNOWN or other == UNKNOWN:
            return UNKNOWN
        if one >= 0 and other >= 0 and find(links.parent, one) != find(links.parent, other):
            return UNKNOWN
        anchor = max(one, other)
    else:
        leaf = tree.start[node] // LEAF_SIZE
        cores = links.cores[leaf]
        anchor = tree.start[node] + trailing_zeros(cores) if cores else NO_CORE
        if _apart_from(links, leaf, anchor):
            return UNKNOWN
    write(links.anchor, node, anchor)
    return anchor


@helper
def _apart_from(links: Links, leaf: int, anchor: int) -> int:
    """The core points of a leaf that may yet have to be joined to a node with this anchor."""
    left_over = links.cores[leaf]
    if anchor < 0:
        return left_over if anchor == UNKNOWN else 0
    apart, root = 0, find(links.parent, anchor)
    while left_over:
        position = leaf * LEAF_SIZE + trailing_zeros(left_over)
        if find(links.parent, position) != root:
            apart |= links.clump[position]
        left_over &= ~np.int64(links.clump[position])
    return apart


@helper(inline=True)
def _join_leaves(tree: Tree, reach: Reach, links: Links, start: int, close: int, node: int) -> int:
    """Join the points ``close`` of the leaf at ``start`` to another leaf; give the steps taken."""
    other, steps = tree.start[node], 0
    while close:
        position = start + trailing_zeros(close)
        members = close & links.clump[position]
        close &= ~members
        unjoined = links.cores[other // LEAF_SIZE]
        while members and unjoined:
            near = near_point(tree, reach, other, start + trailing_zeros(members))
            while near & unjoined:
                neighbor = other + trailing_zeros(near & unjoined)
                unite(links.parent, tree.order, position, neighbor)
                unjoined &= ~np.int64(links.clump[neighbor])
            members &= members - 1
            steps += 1
    return steps
