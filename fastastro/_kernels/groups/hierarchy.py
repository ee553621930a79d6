"""Single linkage from a spanning tree, and HDBSCAN's clusters from that.

As in SciPy, the nodes below ``n`` are the points, and node ``n + i`` is made by row ``i`` of the
linkage, which holds its two children, its height and its size.
"""

from typing import NamedTuple

import numpy as np

from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.union_find import find

STILL_IN = -1.0
# Heights this close are one height, so that a change of units cannot break a tie.
_SAME_HEIGHT = 1 - 1e-12


class Condensed(NamedTuple):
    """The clusters of at least a given size. The root is 0, and parents come before children.

    Attributes
    ----------
    cluster, fall : by node
        The last cluster that it belongs to, and the height at which it leaves, or `STILL_IN`.
    parent, birth, death, stability : by cluster
        ``birth`` is the height at which it parts from its siblings, and ``death`` that at which it
        splits or dissolves.
    """

    cluster: np.ndarray
    fall: np.ndarray
    parent: np.ndarray
    birth: np.ndarray
    death: np.ndarray
    stability: np.ndarray


@kernel
def link_edges(
    ends: np.ndarray,
    parent: np.ndarray,
    nodes: np.ndarray,
    linkage: np.ndarray,
    first: int,
    last: int,
) -> None:
    """Fill in children and sizes from edges in order. ``nodes`` has the node of each root."""
    n = len(parent)
    for edge in range(first, last):
        one, other = find(parent, ends[edge, 0]), find(parent, ends[edge, 1])
        size, other_size = _size(linkage, nodes[one]), _size(linkage, nodes[other])
        linkage[edge, 0] = min(nodes[one], nodes[other])
        linkage[edge, 1] = max(nodes[one], nodes[other])
        linkage[edge, 3] = size + other_size
        larger, smaller = (one, other) if size > other_size else (other, one)
        parent[smaller], nodes[larger] = larger, n + edge


@helper(inline=True)
def _size(linkage: np.ndarray, node: int) -> float:
    return 1.0 if node <= len(linkage) else linkage[node - len(linkage) - 1, 3]


@helper(inline=True)
def _is_tied(linkage: np.ndarray, merge: int, child: int) -> bool:
    """Whether a child is made at its parent's height, and so is only a part of one wider merge."""
    n = len(linkage) + 1
    return child >= n and linkage[child - n, 2] >= linkage[merge, 2] * _SAME_HEIGHT


@kernel
def count_branches(linkage: np.ndarray, min_size: int, branches: np.ndarray) -> None:
    """How many parts of at least ``min_size`` meet in each merge and the merges tied below it."""
    for merge in range(len(linkage)):
        branches[merge] = 0
        for side in range(2):
            child = int(linkage[merge, side])
            if _is_tied(linkage, merge, child):
                branches[merge] += branches[child - len(linkage) - 1]
            else:
                branches[merge] += _size(linkage, child) >= min_size


@kernel
def condense(linkage: np.ndarray, min_size: int, branches: np.ndarray, tree: Condensed) -> int:
    """Go down from the root, which must be set, and give the number of clusters."""
    n, n_clusters = len(linkage) + 1, 1
    for merge in range(n - 2, -1, -1):
        cluster, fall, height = tree.cluster[n + merge], tree.fall[n + merge], linkage[merge, 2]
        for side in range(2):
            child = int(linkage[merge, side])
            tree.cluster[child], tree.fall[child] = cluster, fall
            if fall != STILL_IN:
                continue
            if _is_tied(linkage, merge, child):
                branches[child - n] = branches[merge]
                continue
            size = _size(linkage, child)
            if size < min_size:
                tree.fall[child] = height
            elif branches[merge] > 1:
                tree.cluster[child], tree.parent[n_clusters] = n_clusters, cluster
                tree.birth[n_clusters] = height
                n_clusters += 1
            else:
                continue
            tree.stability[cluster] += size * (1 / height - 1 / tree.birth[cluster])
            tree.death[cluster] = height
    return n_clusters


@kernel
def select_clusters(
    tree: Condensed,
    eligible: np.ndarray,
    epsilon: float,
    allow_root: bool,
    below: np.ndarray,
    owner: np.ndarray,
) -> None:
    """Set each cluster's ``owner``: the selected cluster that it is or lies in. Others keep -1.

    An ``eligible`` cluster is selected if it is as stable as the best choice ``below`` it, which
    starts at 0. One that is born below ``epsilon`` gives way to its parent.
    """
    for cluster in range(len(owner) - 1, -1, -1):
        if eligible[cluster] and tree.stability[cluster] >= below[cluster] * _SAME_HEIGHT:
            owner[cluster], below[cluster] = cluster, tree.stability[cluster]
        if cluster:
            parent = tree.parent[cluster]
            below[parent] += below[cluster]
            if owner[cluster] >= 0 and tree.birth[cluster] < epsilon and (parent or allow_root):
                owner[parent] = parent
    for cluster in range(1, len(owner)):
        if owner[tree.parent[cluster]] >= 0:
            owner[cluster] = owner[tree.parent[cluster]]
