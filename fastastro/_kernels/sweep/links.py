"""Join the core points at every level.

A *basin* is a set of a leaf's points in which, at any level, those that are core points are
connected. Its *bottom* is the first to be one. Two basins need only the one best link between them.

Links are sought for a *band* of levels at a time, once the lower levels are done. A node has an
*anchor* if its core points are known to be joined to that one, from the band's first level or as
soon as they are core points. That lets a walk pass over a dense cluster in one step.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastastro._kernels import simd
from fastastro._kernels.dbscan.links import NO_CORE, UNKNOWN
from fastastro._kernels.dbscan.neighbors import start_walk
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.neighbors.descent import Space, box_squares, leaf_squares
from fastastro._kernels.sweep.levels import Cores, least_square
from fastastro._kernels.sweep.merges import meeting_level, merge
from fastastro._kernels.tree import BUDGET, LEAF_SIZE, MAX_DEPTH, Tree
from fastastro._kernels.union_find import read, write


class Basins(NamedTuple):
    """By position: its basin as a set (uint32), the lane of the bottom (int8), and its link."""

    members: np.ndarray
    bottom: np.ndarray
    links: np.ndarray


class Band(NamedTuple):
    """The levels ``low`` to ``high``; and by node a position, `NO_CORE` or `UNKNOWN`."""

    low: int
    high: int
    anchors: np.ndarray


@kernel
def find_basins(space: Space, cores: Cores, basins: Basins, first: int, last: int) -> int:
    """Make each basin a set, as far as the budget goes, and give the first leaf not done."""
    steps = 0
    for leaf in range(first, last):
        start = leaf * LEAF_SIZE
        own = simd.load(cores.squares, start, LEAF_SIZE)
        left_over = simd.bits(own < np.inf)
        while left_over:
            bottom = trailing_zeros(left_over & simd.bits(own == least_of(own, left_over)))
            basin = frontier = 1 << bottom
            while frontier and basin != left_over:
                position = start + trailing_zeros(frontier)
                near = simd.at_most(_needed(space, cores, start, position), own)
                frontier = (frontier & (frontier - 1)) | (near & left_over & ~basin)
                basin |= frontier
                steps += 1
            left_over, members = left_over & ~basin, basin
            while members:
                position = start + trailing_zeros(members)
                members &= members - 1
                basins.members[position], basins.bottom[position] = basin, bottom
                level = np.int64(cores.levels[position])
                merge(basins.links, space.tree.order, start + bottom, position, level)
        if steps * len(space.sides) > BUDGET:
            return leaf + 1
    return last


@kernel
def join_basins(
    space: Space, cores: Cores, basins: Basins, band: Band, first: int, last: int
) -> int:
    """Join leaves to themselves and earlier ones, within the budget; give the first leaf left."""
    tree, limit, steps = space.tree, cores.limits[band.high], 0
    stack = simd.stack_array(MAX_DEPTH, np.int64)
    for leaf in range(first, last):
        own, start = tree.leaves[leaf], leaf * LEAF_SIZE
        depth = start_walk(tree, own, stack) if cores.least[own] <= limit else -1
        while depth >= 0:
            node = stack[depth]
            depth -= 1
            steps += 1
            if node > own or cores.least[node] > limit or least_square(space, own, node) > limit:
                continue
            least = box_squares(space, node, tree.coordinates, start)
            least = simd.maximum(least, simd.load(cores.squares, start, LEAF_SIZE))
            close = simd.at_most(least, limit)
            anchor = _anchor(tree, cores, basins, band, node) if close else UNKNOWN
            if anchor >= 0:
                close = _sooner_than(tree, cores, basins, band, start, close, least, anchor)
            if close and tree.left[node]:
                stack[depth + 1], stack[depth + 2] = tree.left[node], tree.right[node]
                depth += 2
            elif close:
                steps += _join_leaves(space, cores, basins, limit, start, close, tree.start[node])
        if steps * len(space.sides) > BUDGET:
            return leaf + 1
    return last


@helper(inline=True)
def _anchor(tree: Tree, cores: Cores, basins: Basins, band: Band, node: int) -> int:
    """A node's anchor, brought up to date. Of its points, the anchor is a core point first."""
    anchor, limit = read(band.anchors, node), cores.limits[band.high]
    if anchor != UNKNOWN:
        return anchor
    anchor, start, left_over = NO_CORE, tree.start[node], 0
    if tree.left[node]:
        for child in (tree.left[node], tree.right[node]):
            if cores.least[child] <= limit:
                anchor = _shared(tree, cores, basins, band, anchor, read(band.anchors, child))
    else:
        left_over = simd.at_most(simd.load(cores.squares, start, LEAF_SIZE), limit)
    while left_over and anchor != UNKNOWN:
        bottom, members = basin_of(basins, start, left_over)
        anchor, left_over = _shared(tree, cores, basins, band, anchor, bottom), left_over & ~members
    if anchor != UNKNOWN:
        write(band.anchors, node, anchor)
    return anchor


@helper(inline=True)
def _shared(tree: Tree, cores: Cores, basins: Basins, band: Band, one: int, other: int) -> int:
    """The anchor of two parts together. The first may have `NO_CORE`."""
    if one == UNKNOWN or other == UNKNOWN:
        return UNKNOWN
    if one == NO_CORE:
        return other
    level = max(band.low, cores.levels[one], cores.levels[other])
    if meeting_level(basins.links, tree.order, one, other, level) > level:
        return UNKNOWN
    return one if cores.levels[one] <= cores.levels[other] else other


@helper(inline=True)
def _sooner_than(
    tree: Tree,
    cores: Cores,
    basins: Basins,
    band: Band,
    start: int,
    close: int,
    least: Any,
    anchor: int,
) -> int:
    """Those of ``close`` whose ``least`` squares might join them to an anchor at a lower level."""
    sooner = 0
    while close:
        bottom, members = basin_of(basins, start, close)
        floor = max(band.low, cores.levels[bottom], cores.levels[anchor])
        level = meeting_level(basins.links, tree.order, bottom, anchor, floor)
        if level > floor:
            sooner |= close & members & simd.at_most(least, cores.limits[min(level - 1, band.high)])
        close &= ~members
    return sooner


@helper(inline=True)
def _join_leaves(
    space: Space, cores: Cores, basins: Basins, limit: float, start: int, close: int, other: int
) -> int:
    """Join the points ``close`` of the leaf at ``start`` to another leaf; give the steps taken."""
    steps, unjoined = 0, simd.at_most(simd.load(cores.squares, other, LEAF_SIZE), limit)
    while close:
        bottom, members = basin_of(basins, start, close)
        asking, close = close & members, close & ~members
        if other == start:
            unjoined &= ~members
        needed = simd.splat(np.inf, LEAF_SIZE)
        while asking and unjoined:
            position = start + trailing_zeros(asking)
            needed = simd.minimum(needed, _needed(space, cores, other, position))
            asking &= asking - 1
            steps += 1
        needed = simd.maximum(needed, simd.load(cores.squares, other, LEAF_SIZE))
        near = unjoined & simd.at_most(needed, limit)
        while near:
            their_bottom, theirs = basin_of(basins, other, near)
            level = _level_of(cores.limits, least_of(needed, theirs))
            merge(basins.links, space.tree.order, bottom, their_bottom, level)
            near &= ~theirs
            steps += 2
    return steps


@helper(inline=True)
def _needed(space: Space, cores: Cores, start: int, position: int) -> Any:
    """The least squared radii at which a position is a core point and reaches a leaf's points."""
    squares = leaf_squares(space, start, space.tree.coordinates, position)
    return simd.maximum(squares, cores.squares[position])


@helper(inline=True)
def _level_of(limits: np.ndarray, square: float) -> int:
    """The first level that takes in a square, by a bisection without branches."""
    level, size = 0, len(limits)
    while size > 1:
        half = size >> 1
        level, size = level + half * (limits[np.uint64(level + half - 1)] < square), size - half
    return level


@helper(inline=True)
def basin_of(basins: Basins, start: int, points: int) -> tuple[int, Any]:
    """The position of the bottom, and the members, of the first basin among a leaf's points."""
    position = np.uint64(start + trailing_zeros(points))
    return start + basins.bottom[position], np.int64(basins.members[position])


@helper(inline=True)
def least_of(values: Any, points: int) -> float:
    """The least of a leaf's values, among a set of its points."""
    return simd.smallest(simd.where(simd.mask_of(points, LEAF_SIZE), values, np.inf))
