"""Spread the labels of the clusters' roots to their core points, and on to the border points."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastastro._kernels import simd
from fastastro._kernels.dbscan.links import Links
from fastastro._kernels.dbscan.neighbors import (
    BUDGET,
    Reach,
    box_distances,
    near_box,
    near_point,
    start_walk,
)
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.tree import LEAF_SIZE, MAX_DEPTH, Tree
from fastastro._kernels.union_find import find

NO_LABEL = 2**62  # above every label, so that any cluster wins a minimum


class Labels(NamedTuple):
    """The answer by input row, and the lowest label among the core points of each node."""

    of_row: np.ndarray
    core: np.ndarray
    lowest: np.ndarray


@kernel
def label_cores(tree: Tree, links: Links, labels: Labels, first: int, last: int) -> None:
    """Give the core points of these leaves the label of their root."""
    for leaf in range(first, last):
        cores, lowest = links.cores[leaf], NO_LABEL
        while cores:
            position = leaf * LEAF_SIZE + trailing_zeros(cores)
            label = labels.of_row[tree.order[find(links.parent, position)]]
            labels.of_row[tree.order[position]], labels.core[tree.order[position]] = label, True
            lowest = min(lowest, label)
            cores &= cores - 1
        labels.lowest[tree.leaves[leaf]] = lowest


@kernel
def pass_lowest_up(tree: Tree, lowest: np.ndarray) -> None:
    """Fill in the lowest label of the nodes above the leaves."""
    for node in range(len(lowest) - 1, -1, -1):
        if tree.left[node]:
            lowest[node] = min(lowest[tree.left[node]], lowest[tree.right[node]])


@kernel
def label_borders(
    tree: Tree, reach: Reach, links: Links, labels: Labels, first: int, last: int
) -> int:
    """Give other points the lowest label in reach, within the budget; give the first leaf left."""
    stack, best = simd.stack_array(MAX_DEPTH, np.int64), simd.stack_array(LEAF_SIZE, np.int64)
    steps = 0
    for leaf in range(first, last):
        own, start = tree.leaves[leaf], leaf * LEAF_SIZE
        others = ((1 << (tree.stop[own] - start)) - 1) & ~links.cores[leaf]
        simd.store(best, 0, simd.splat(NO_LABEL, LEAF_SIZE))
        depth = start_walk(tree, own, stack)
        stack[depth] = own
        while depth >= 0 and others:
            node = stack[depth]
            depth -= 1
            steps += 1
            lowest = labels.lowest[node]
            if lowest == NO_LABEL or box_distances(tree, reach, own, node)[0] > reach.limit:
                continue
            improvable = others & simd.bits(simd.load(best, 0, LEAF_SIZE) > lowest)
            if improvable and tree.left[node]:
                left, right = tree.left[node], tree.right[node]
                # The lower label first, since it rules out the most.
                sooner, later = (left, right) if labels.lowest[left] == lowest else (right, left)
                stack[depth + 1], stack[depth + 2] = later, sooner
                depth += 2
            elif improvable:
                close = improvable & near_box(tree, reach, start, node)
                while close:
                    lane = trailing_zeros(close)
                    near = simd.bits(near_point(tree, reach, tree.start[node], start + lane))
                    best[lane] = min(best[lane], _lowest_among(tree, links, labels, node, near))
                    close &= close - 1
                    steps += 1
        borders = simd.bits(simd.load(best, 0, LEAF_SIZE) < NO_LABEL)
        while borders:
            lane = trailing_zeros(borders)
            labels.of_row[tree.order[start + lane]] = best[lane]
            borders &= borders - 1
        if steps * len(reach.sides) > BUDGET:
            return leaf + 1
    return last


@helper(inline=True)
def _lowest_among(tree: Tree, links: Links, labels: Labels, node: int, points: int) -> int:
    """The lowest label among the core points in a set of a leaf's points."""
    lowest, start = NO_LABEL, tree.start[node]
    points &= links.cores[start // LEAF_SIZE]
    while points:
        position = start + trailing_zeros(points)
        # The root's label is likelier to be in the cache than the point's own.
        lowest = min(lowest, labels.of_row[tree.order[find(links.parent, position)]])
        points &= ~np.int64(links.clump[position])
    return lowest
