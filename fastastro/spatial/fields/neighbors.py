"""Spatial weights: how much each row counts as a neighbour of each other."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy, Rows
from fastastro._core.neighbors import nearest
from fastastro._core.options import whole_number
from fastastro._core.tree import build_tree
from fastastro.spatial.fields.positions import Positions, distinct_sites, read_positions

_MOST_NEIGHBORS, _MOST_REPEATS = 1000, 100
_TIE = 1e-9  # the distances on a grid differ by rounding


class Linked(NamedTuple):
    """Standard scores and their sparse weights, in an ``order`` that is not the rows' own.

    It is by position and value, so that one seed gives one answer however the rows were sorted.
    """

    positions: Positions
    order: np.ndarray
    scores: np.ndarray
    weights: Any

    def restore(self, values: np.ndarray, fill: Any = np.nan) -> np.ndarray:
        """Per-row output in the input's order and length."""
        unsorted = np.empty_like(values)
        unsorted[self.order] = values
        return self.positions.rows.restore(unsorted, fill)


def read_scores(
    values: Any, given: tuple[Any, Any, Any], nan_policy: NanPolicy
) -> tuple[Positions, np.ndarray]:
    """The positions, and the values scaled to a mean of 0 and a mean square of 1."""
    column = inputs.numbers("values", values)
    positions = read_positions(given, column, nan_policy=nan_policy, least=4)
    taken = positions.rows.take(column)
    if not (spread := np.ptp(taken)):
        raise InputError("values are all equal, so they have no autocorrelation; check the column")
    scores = (taken - taken.min()) / spread
    scores -= scores.mean()
    return positions, scores / scores.std()


def link(
    values: Any,
    given: tuple[Any, Any, Any],
    neighbors: Any,
    nan_policy: NanPolicy,
    workers: int | None,
) -> Linked:
    """Read a field and its ``neighbors`` argument: a number, or a matrix of weights."""
    positions, scores = read_scores(values, given, nan_policy)
    sites = distinct_sites(positions.points)
    order = np.lexsort([scores, sites.of_row])
    if np.ndim(neighbors):
        weights = _given_weights(neighbors, positions.rows, order)
    else:
        k = whole_number("neighbors", neighbors, most=min(len(order) - 2, _MOST_NEIGHBORS))
        if (repeats := sites.total().max()) > _MOST_REPEATS:
            raise InputError(
                f"{repeats:,} rows share one position, and at most {_MOST_REPEATS} may; "
                "average the values at each position"
            )
        weights = _nearest_weights(positions.points[order], k, workers)
    return Linked(positions, order, scores[order], weights)


def _nearest_weights(points: np.ndarray, k: int, workers: int | None) -> Any:
    """1 / k for each of the k nearest. Those that tie for the last places share them equally."""
    from scipy.sparse import csr_array

    n, tree = len(points), build_tree(points, workers)
    waiting, asked, parts = np.arange(n), k + 2, []
    while len(waiting):  # ask for more neighbours where a tie runs to the end of the list
        distances, rows = nearest(tree, min(asked, n), points[waiting], workers=workers)
        last, other = distances[:, [k]], rows != waiting[:, np.newaxis]
        within = distances <= last * (1 + _TIE)
        done = ~within[:, -1] | (asked >= n)
        nearer = other & (distances < last * (1 - _TIE))
        tied = other & within & ~nearer
        shares = nearer + tied * ((k - nearer.sum(axis=1)) / tied.sum(axis=1))[:, np.newaxis]
        row, place = np.nonzero(other & within & done[:, np.newaxis])
        parts.append((shares[row, place] / k, waiting[row], rows[row, place]))
        waiting, asked = waiting[~done], 2 * asked
    shares, row, column = map(np.concatenate, zip(*parts))
    return csr_array((shares, (row, column)), shape=(n, n))


def _given_weights(matrix: Any, rows: Rows, order: np.ndarray) -> Any:
    from scipy.sparse import csr_array, issparse

    matrix = matrix if issparse(matrix) else inputs.setting("neighbors", matrix)
    if matrix.shape != (rows.total, rows.total):
        raise InputError(
            f"neighbors must be a number, or a matrix of weights with a row and a column for each "
            f"of the {rows.total:,} values; got shape {matrix.shape}"
        )
    used = order if rows.keep is None else np.flatnonzero(rows.keep)[order]
    weights = csr_array(matrix, dtype=float)[used][:, used]
    weights.sum_duplicates()
    weights.eliminate_zeros()
    if not weights.nnz or not ((weights.data > 0) & (weights.data < np.inf)).all():
        raise InputError("neighbors must hold finite weights, none negative and not all zero")
    if weights.diagonal().any():
        raise InputError("neighbors makes a row its own neighbour; set the diagonal to zero")
    return weights
