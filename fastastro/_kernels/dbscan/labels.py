"""Spread the labels of the clusters' roots to their core points, and on to the border points."""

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
from fastastro._kernels.dbscan.links import Links
from fastastro._kernels.dbscan.neighbors import Reach, as_plain, is_plain, near_box, near_point
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.tree import BUDGET, LEAF_SIZE, Tree, whole_leaf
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
    tree: Tree,
    reach: Reach,
    contacts: Contacts,
    links: Links,
    labels: Labels,
    first: int,
    last: int,
) -> int:
    """Give other points the lowest label in reach, within the budget; give the first leaf left."""
    if is_plain(reach):
        return _label_borders(tree, as_plain(reach), contacts, links, labels, first, last)
    return _label_borders(tree, reach, contacts, links, labels, first, last)


@helper(inline=True)
def _label_borders(
    tree: Tree,
    reach: Reach,
    contacts: Contacts,
    links: Links,
    labels: Labels,
    first: int,
    last: int,
) -> int:
    stack, best = simd.stack_array(STACK_SIZE, np.int64), simd.stack_array(LEAF_SIZE, np.int64)
    steps = 0
    for leaf in range(first, last):
        own, start = tree.leaves[leaf], leaf * LEAF_SIZE
        others = whole_leaf(tree, own) & ~links.cores[leaf]
        simd.store(best, 0, simd.splat(NO_LABEL, LEAF_SIZE))
        depth = stack_contacts(tree, contacts, leaf, stack)
        while depth >= 0 and others:
            node, touching = parts_of(stack[depth])
            depth -= 1
            steps += 1
            lowest = labels.lowest[node]
            if lowest == NO_LABEL:
                continue
            close = others & touching & simd.bits(simd.load(best, 0, LEAF_SIZE) > lowest)
            if close and not tree.left[node]:
                steps += _border_on(tree, reach, links, labels, own, close, node, best)
            elif close:
                close &= near_box(tree, reach, start, node)
                left, right = tree.left[node], tree.right[node]
                # The lower label first, since it rules out the most.
                sooner, later = (left, right) if labels.lowest[left] == lowest else (right, left)
                stack[depth + 1], stack[depth + 2] = contact(later, close), contact(sooner, close)
                depth += 2
        borders = simd.bits(simd.load(best, 0, LEAF_SIZE) < NO_LABEL)
        while borders:
            lane = trailing_zeros(borders)
            labels.of_row[tree.order[start + lane]] = best[lane]
            borders &= borders - 1
        if steps * len(reach.sides) > BUDGET:
            return leaf + 1
    return last


@helper(inline=True)
def _border_on(
    tree: Tree,
    reach: Reach,
    links: Links,
    labels: Labels,
    own: int,
    close: int,
    node: int,
    best: np.ndarray,
) -> int:
    """Lower the ``best`` labels of the points ``close`` to those of the clumps in another leaf."""
    start, other, steps = tree.start[own], tree.start[node], 0
    cores = links.cores[other // LEAF_SIZE]
    if node != own:
        cores &= near_box(tree, reach, other, own)
    while cores:
        position = other + trailing_zeros(cores)
        members, unreached = cores & links.clump[position], close
        cores &= ~members
        while members and unreached:
            unreached &= ~near_point(tree, reach, start, other + trailing_zeros(members))
            members &= members - 1
            steps += 1
        # The root's label is likelier to be in the cache than the point's own.
        label = labels.of_row[tree.order[find(links.parent, position)]]
        reached, held = simd.mask_of(close & ~unreached, LEAF_SIZE), simd.load(best, 0, LEAF_SIZE)
        simd.store(best, 0, simd.where(reached, simd.minimum(held, label), held))
    return steps
