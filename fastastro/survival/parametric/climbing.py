"""Newton's method by finite differences, for models whose parameters broadcast.

Such a model gives the likelihood at many places in one call, so a whole stencil, for each of many
starts, costs little more than one place does.
"""

from collections.abc import Callable
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from scipy.special import logsumexp

from fastastro._core.parallel import run_chunks, spans
from fastastro.survival.parametric.bounds import condensed
from fastastro.survival.parametric.data import Data

Heights: TypeAlias = Callable[[np.ndarray], np.ndarray]

_PROBE = 2e-3  # of a stride
_MOST_STEPS = 60
_SETTLED = 1e-11  # the gain that is left, as a share of the log-likelihood's size
_SHORTER = 0.25 ** np.arange(1, 6)
_CELLS_A_CHUNK = 1 << 16


class Unseen:
    """What the limits and the selection add to the log-likelihood of the detections."""

    def __init__(self, data: Data) -> None:
        self._grid, self._n = data.grid, len(data.y)
        low, high = data.limit_ranges()
        weight = np.ones(len(low))
        if data.grid is None:
            *window, rows_each = data.windows()
            *window, rows = condensed(*window)
            low, high = np.append(low, window[0]), np.append(high, window[1])
            weight = np.append(weight, -rows_each * rows)
        (self._low, self._high), rows = np.unique([low, high], axis=1, return_inverse=True)
        self._weight = np.bincount(rows.ravel(), weight)

    def __call__(self, model_at: Callable[[np.ndarray], Any], places: np.ndarray) -> np.ndarray:
        """For each row of parameters in ``places``."""

        def some(span: tuple[int, int]) -> np.ndarray:
            model = model_at(places[slice(*span)].T[..., np.newaxis])
            total = (model.log_mass(self._low, self._high) * self._weight).sum(axis=1)
            if self._grid is not None:
                log = model.log_density(self._grid.y)
                total -= self._n * logsumexp(log, b=self._grid.weight, axis=1)
            return total

        cells = len(self._weight if self._grid is None else self._grid.y)
        return np.concatenate(run_chunks(some, spans(len(places), _CELLS_A_CHUNK // cells + 1), 1))


def climb(
    heights: Heights, starts: np.ndarray, axes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From each start, move along ``axes``, each a stride long, until nothing is gained.

    Returns the places, their heights, and whether each settled.
    """
    places, active = starts.copy(), np.arange(len(starts))
    height = _finite(heights, places)
    for _ in range(_MOST_STEPS):
        slope, curvature = expand(heights, places[active], axes)
        sizes, directions = np.linalg.eigh(-curvature)
        along = np.einsum("sij,si->sj", directions, slope) / np.maximum(np.abs(sizes), 1e-9)
        step = np.einsum("sij,sj->si", directions, along)
        gain = (step * slope).sum(axis=1)
        step = step / np.maximum(1, np.abs(step).max(axis=1, keepdims=True) / 3) @ axes
        before = height[active]
        _advance(heights, places, height, active, step[:, np.newaxis])
        if (stuck := height[active] <= before).any():
            shorter = step[stuck, np.newaxis] * _SHORTER[:, np.newaxis]
            _advance(heights, places, height, active[stuck], shorter)
        active = active[(height[active] > before) & (gain > _SETTLED * (1e3 + np.abs(before)))]
        if not len(active):
            break
    return places, height, ~np.isin(np.arange(len(starts)), active)


def expand(heights: Heights, places: np.ndarray, axes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gradient and the Hessian along ``axes``, at each place."""
    stencil = np.array(list(product((-1, 0, 1), repeat=len(axes))))
    around = _finite(heights, places[:, np.newaxis] + _PROBE * stencil @ axes)
    around[~np.isfinite(around).all(axis=1)] = 0
    around -= around[:, [len(stencil) // 2]]
    moved = np.count_nonzero(stencil, axis=1)
    single, double = (around * (moved == count) for count in (1, 2))
    outer = stencil[:, :, np.newaxis] * stencil[:, np.newaxis]
    is_diagonal = np.identity(len(axes), bool)
    curvature = np.where(
        is_diagonal, np.tensordot(single, outer, 1), np.tensordot(double / 4, outer, 1)
    )
    return single @ stencil / (2 * _PROBE), curvature / _PROBE**2


def _advance(
    heights: Heights, places: np.ndarray, height: np.ndarray, rows: np.ndarray, steps: np.ndarray
) -> None:
    """Move each of ``rows`` by the best of its ``steps``, if that leads uphill."""
    trials = places[rows, np.newaxis] + steps
    there = _finite(heights, trials)
    better = there.max(axis=1) > height[rows]
    places[rows[better]] = trials[better, there[better].argmax(axis=1)]
    height[rows[better]] = there[better].max(axis=1)


def _finite(heights: Heights, places: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):  # a trial may overflow, and is then not taken
        found = heights(places.reshape(-1, places.shape[-1])).reshape(places.shape[:-1])
    return np.where(np.isfinite(found), found, -np.inf)
