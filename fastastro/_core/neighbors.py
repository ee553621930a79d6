"""Exact nearest neighbours on the k-d tree, by Euclidean distance.

Points and queries are finite, and inside the box if there is one. Distances are compared as
squares, so those that matter must lie between about 1e-150 and 1e150.
"""

import numpy as np

from fastastro._core.budget import sum_in_rounds
from fastastro._core.tree import LEAF_SIZE, Tree, build_tree
from fastastro._kernels.descent import Space, find_lowest_rows, new_walk
from fastastro._kernels.nearest import Search, find_nearest

_LEAVES_A_CHUNK = 512


def nearest(
    tree: Tree,
    k: int,
    queries: np.ndarray | None = None,
    *,
    sides: np.ndarray | None = None,
    within: float = np.inf,
    workers: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The ``(m, k)`` distances and input rows of each query's neighbours, nearest first.

    Ties go to the lower row. Where fewer than ``k`` lie ``within`` reach, the rest are inf and -1.
    Without ``queries`` each of the tree's points is one, and is not its own neighbour.
    """
    m = len(tree.order if queries is None else queries)
    search = Search(queries is None, _square(within), np.empty((m, k)), np.empty((m, k), np.int64))
    _run(space_of(tree, sides), k, queries, search, workers)
    return search.distances, search.rows


def kth_distance(
    tree: Tree,
    k: int,
    queries: np.ndarray | None = None,
    *,
    sides: np.ndarray | None = None,
    workers: int | None = None,
) -> np.ndarray:
    """The last column of `nearest`'s distances, without the memory for the others."""
    m = len(tree.order if queries is None else queries)
    search = Search(queries is None, np.inf, np.empty((m, 1)), np.empty((m, 0), np.int64))
    _run(space_of(tree, sides), k, queries, search, workers)
    return search.distances[:, 0]


def space_of(tree: Tree, sides: np.ndarray | None) -> Space:
    """The tree as the nearest-first walks take it."""
    lowest = np.empty_like(tree.start)
    find_lowest_rows(tree, lowest)
    periods = np.full(len(tree.coordinates), np.inf if sides is None else sides, np.float64)
    return Space(tree, periods, lowest)


def _square(distance: float) -> float:
    """The greatest square whose root is at most ``distance``, so that the limit is inclusive."""
    square = float(distance) * float(distance)
    while square < np.inf and np.sqrt(above := np.nextafter(square, np.inf)) <= distance:
        square = float(above)
    return square


def _run(
    space: Space, k: int, queries: np.ndarray | None, search: Search, workers: int | None
) -> None:
    # In a tree of their own the queries come in leaves that need much the same nodes.
    asking = space.tree if queries is None else build_tree(queries, workers)

    def answer(first: int, last: int) -> tuple[int, int]:
        best = np.empty((LEAF_SIZE, k)), np.empty((LEAF_SIZE, k), np.int64)
        return find_nearest(space, asking, search, new_walk(), *best, first, last), 0

    if len(asking.order):
        sum_in_rounds(answer, len(asking.leaves), _LEAVES_A_CHUNK, workers, "Finding neighbours")
