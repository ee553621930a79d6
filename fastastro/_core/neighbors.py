"""Exact nearest neighbours on the k-d tree, by Euclidean distance.

Points and queries are finite, and inside the box if there is one. Distances are compared as
squares, so those that matter must lie between about 1e-150 and 1e150.
"""

from collections.abc import Callable

import numpy as np

from fastastro._core.budget import sum_in_rounds
from fastastro._core.tree import LEAF_SIZE, Tree, build_tree
from fastastro._kernels.neighbors.descent import Space, Walk, find_least, find_lowest_rows, new_walk
from fastastro._kernels.neighbors.kth import BLOCK, find_kth
from fastastro._kernels.neighbors.nearest import Search, find_nearest, new_lanes
from fastastro._kernels.simd import aligned_zeros

LEAVES_A_CHUNK = 512
_MOST_LISTED = 96  # a sorted list costs the square of its length, and loses beyond this
_STAGE = "Finding neighbours"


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
    asking = None if queries is None else build_tree(queries, workers)
    return nearest_in(space_of(tree, sides), k, asking, within, workers)


def nearest_in(
    space: Space, k: int, asking: Tree | None, within: float, workers: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """`nearest`, for queries in a tree of their own, whose leaves each need much the same nodes."""
    queries = space.tree if asking is None else asking
    shape = len(queries.order), k
    answers = np.empty(shape), np.empty(shape, np.int64)
    search = Search(int(k), asking is None, square_of(within), *answers)
    _search(space, queries, search, workers)
    return np.sqrt(search.squares, out=search.squares), search.rows


def kth_distance(
    tree: Tree,
    k: int,
    queries: np.ndarray | None = None,
    *,
    sides: np.ndarray | None = None,
    workers: int | None = None,
) -> np.ndarray:
    """The last column of `nearest`'s distances, faster and without the memory for the others."""
    asking = tree if queries is None else build_tree(queries, workers)
    squares = kth_squares(space_of(tree, sides), k + (queries is None), asking, workers)
    return np.sqrt(in_row_order(asking, squares))


def kth_squares(space: Space, k: int, asking: Tree, workers: int | None) -> np.ndarray:
    """The squared distance from each position of ``asking`` to the ``k``-th point of ``space``.

    It is infinite in the padding. A point that is in both counts itself.
    """
    m, squares = len(asking.order), aligned_zeros(asking.coordinates.shape[1])
    if k > len(space.tree.order) or not m:
        squares.fill(np.inf)
    elif k > _MOST_LISTED:
        search = Search(int(k), False, np.inf, np.empty((m, 1)), np.empty((m, 0), np.int64))
        _search(space, asking, search, workers)
        squares[:m], squares[m:] = search.squares[asking.order, 0], np.inf
    else:
        shape = LEAF_SIZE, k + -k % BLOCK

        def answer(walk: Walk, *span: int) -> int:
            return find_kth(space, asking, k, walk, aligned_zeros(shape), squares, *span)

        walk_leaves(answer, asking, workers, _STAGE)
    return squares


def space_of(tree: Tree, sides: np.ndarray | None) -> Space:
    """The tree as the nearest-first walks take it."""
    lowest = np.empty_like(tree.start)
    find_lowest_rows(tree, lowest)
    periods = np.full(len(tree.coordinates), np.inf if sides is None else sides, np.float64)
    return Space(tree, periods, sides is not None, lowest)


def walk_leaves(task: Callable[..., int], tree: Tree, workers: int | None, stage: str = "") -> None:
    """Cover the leaves by ``task(walk, first, last)``, which gives the first that it left."""
    n_leaves = len(tree.leaves) if len(tree.order) else 0
    sum_in_rounds(
        lambda *span: (task(new_walk(), *span), 0), n_leaves, LEAVES_A_CHUNK, workers, stage
    )


def least_by_node(tree: Tree, values: np.ndarray) -> np.ndarray:
    """Each node's least of ``values``, which are by position and padded."""
    least = np.empty(len(tree.start))
    find_least(tree, values, least)
    return least


def in_row_order(tree: Tree, values: np.ndarray) -> np.ndarray:
    """Values by position, padded or not, as one an input row."""
    by_row = np.empty(len(tree.order), values.dtype)
    by_row[tree.order] = values[: len(by_row)]
    return by_row


def square_of(distance: float) -> float:
    """The greatest square whose root is at most ``distance``, so that a limit is inclusive."""
    square = float(distance) * float(distance)
    while square < np.inf and np.sqrt(above := np.nextafter(square, np.inf)) <= distance:
        square = float(above)
    return square


def _search(space: Space, asking: Tree, search: Search, workers: int | None) -> None:
    def answer(walk: Walk, *span: int) -> int:
        return find_nearest(space, asking, search, walk, new_lanes(search.k), *span)

    walk_leaves(answer, asking, workers, _STAGE)
