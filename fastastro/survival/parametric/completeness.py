"""Turn a completeness function into a rule for integrating any smooth density against it."""

from collections.abc import Callable

import numpy as np

from fastastro.survival.parametric.data import Grid

# Lobatto's rule includes both ends of a panel, so a step cannot hide beside one.
_NODES = (1 + np.array([-1, -np.sqrt(3 / 7), 0, np.sqrt(3 / 7), 1])) / 2
_WEIGHTS = np.array([9, 49, 64, 49, 9]) / 180
_PANELS = 128
_REACH = 20.0  # how far the grid goes beyond the data, in units of their range
_TOLERANCE = 1e-8
_MOST_HALVINGS = 30
_MOST_PANELS = 1 << 14  # in hand at once; a function that needs more is noisy, not sharp


def completeness_grid(
    completeness: Callable[[np.ndarray], np.ndarray], y: np.ndarray, low: float, high: float
) -> Grid:
    """Halve panels until each resolves the function, be it smooth, kinked or stepped."""
    edges = _first_edges(y, low, high)
    start, width = edges[:-1], np.diff(edges)
    floor = _TOLERANCE**1.5 * completeness(y).max()
    nodes, weights = [], []
    for halvings in range(_MOST_HALVINGS + 1):
        whole = _panels(completeness, start, width)
        start, width = np.append(start, start + width / 2), np.tile(width / 2, 2)
        halves = _panels(completeness, start, width)
        coarse, fine = (
            whole.weight.sum(axis=1),
            halves.weight.sum(axis=1).reshape(2, -1).sum(axis=0),
        )
        rough = np.abs(fine - coarse) > _TOLERANCE * fine + floor * width[: len(fine)]
        rough &= halvings < _MOST_HALVINGS and rough.sum() < _MOST_PANELS
        nodes.append(whole.y[~rough])
        weights.append(whole.weight[~rough])
        if not rough.any():
            break
        start, width = start[np.tile(rough, 2)], width[np.tile(rough, 2)]
    node, weight = np.vstack(nodes), np.vstack(weights)
    return Grid(node[weight > 0], weight[weight > 0])


def _first_edges(y: np.ndarray, low: float, high: float) -> np.ndarray:
    """Fine across the data, and ever coarser beyond them."""
    least, most = y.min(), y.max()
    span = (most - least) or min(least - low, abs(least)) or 1.0
    beyond = span * np.geomspace(1 / _PANELS, _REACH, _PANELS // 2)
    even = np.linspace(0, 1, _PANELS)
    edges = [least - beyond, least + even * (most - least), np.quantile(y, even), most + beyond]
    return np.unique(np.clip(np.concatenate(edges), low, high))


def _panels(
    completeness: Callable[[np.ndarray], np.ndarray], start: np.ndarray, width: np.ndarray
) -> Grid:
    y = start[:, np.newaxis] + np.outer(width, _NODES)
    return Grid(y, completeness(y.ravel()).reshape(y.shape) * np.outer(width, _WEIGHTS))
