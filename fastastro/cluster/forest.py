"""Grow a minimal spanning tree on the tree, and read single linkage off it."""

from functools import partial

import numpy as np

from fastastro._core.neighbors import least_by_node, walk_leaves
from fastastro._core.parallel import report, run_chunks, spans
from fastastro._kernels.groups.boruvka import (
    ABSENT,
    Forest,
    join_components,
    name_components,
    pick_lightest,
    seek_edges,
)
from fastastro._kernels.groups.hierarchy import link_edges
from fastastro._kernels.neighbors.descent import Space
from fastastro._kernels.union_find import ROOT

_EDGES_A_CHUNK = 2**18


def sorted_tree(
    space: Space, cores: np.ndarray, workers: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """The ``(n - 1, 2)`` rows at the ends of the edges, and their lengths, shortest first.

    An edge weighs the greatest of its squared length and its two ends' ``cores``, which are by
    position and padded with infinity.
    """
    forest, n_edges, wanted = _singletons(space, cores), 0, len(space.tree.order) - 1
    ends, weights = np.empty((wanted, 2), np.int64), np.empty(wanted)
    while n_edges < wanted:
        name_components(space.tree, forest)
        pick_lightest(forest)  # the edges left from the last round bound this one's searches
        walk_leaves(partial(seek_edges, space, forest), space.tree, workers)
        pick_lightest(forest)
        n_edges = join_components(forest, ends, weights, n_edges)
        report("Growing the spanning tree", n_edges, wanted)
    order = np.argsort(weights, kind="stable")
    return space.tree.order[ends].take(order, axis=0), np.sqrt(weights[order])


def linkage_of(ends: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """SciPy's linkage matrix, from the sorted edges of a tree."""
    linkage = np.empty((len(ends), 4))
    linkage[:, 2] = heights
    parent, nodes = np.full(len(ends) + 1, ROOT), np.arange(len(ends) + 1)
    chunks = spans(len(ends), _EDGES_A_CHUNK)
    run_chunks(lambda span: link_edges(ends, parent, nodes, linkage, *span), chunks, workers=1)
    return linkage


def _singletons(space: Space, cores: np.ndarray) -> Forest:
    tree, n = space.tree, len(space.tree.order)
    return Forest(
        cores=cores,
        least_core=least_by_node(tree, cores),
        parent=np.full(n, ROOT),
        component=np.where(cores < np.inf, np.arange(len(cores)), ABSENT),
        node_component=np.empty_like(tree.start),
        floors=cores.copy(),
        weights=np.empty(n),
        targets=np.arange(n),
        bounds=np.empty(n),
        holders=np.empty(n, np.int64),
    )
