"""Quantile lines (Koenker & Bassett 1978, Econometrica 46, 33), the median's among them.

The best line passes through two points. It is reached by turning a line about one point after
another (Wesolowsky 1981, Commun. Stat. B 10, 479), which takes a few sorts and no linear program.
"""

import numpy as np

from fastastro._core.errors import InputError
from fastastro.regression.fit import Fit, Settings, median_scatter
from fastastro.regression.least_squares import ROUNDING
from fastastro.regression.points import Points

_MOST_TURNS = 200


def quantile(points: Points, settings: Settings) -> Fit:
    """The line with a share of the points below it."""
    x, y, weights, share = points.x, points.y, points.precision(), settings.quantile
    pivot: int | None = int(np.argsort(y, kind="stable")[int(share * len(y))])
    for _ in range(_MOST_TURNS):
        dx, dy = x - x[pivot], y - y[pivot]
        slope = _best_slope(dx, dy, weights, share)
        line, residuals = np.array([y[pivot] - slope * x[pivot], slope]), dy - slope * dx
        size = np.abs(y) + np.abs(slope * x)
        on_line = np.abs(residuals) <= ROUNDING * (size + size[pivot])
        pull = np.where(on_line, 0, weights * (share - (residuals < 0)))
        if (pivot := _next_pivot(x, weights, pull, np.flatnonzero(on_line), share)) is None:
            return Fit(line, None, *median_scatter(points, line))
    raise InputError("y gives a quantile line that does not converge; use method='theil-sen'")


def _best_slope(dx: np.ndarray, dy: np.ndarray, weights: np.ndarray, share: float) -> float:
    """Of the lines through the origin: a weighted quantile of the slopes to the points."""
    apart = dx != 0
    slopes, levers = dy[apart] / dx[apart], (weights * np.abs(dx))[apart]
    balance = levers @ np.where(dx[apart] > 0, share, 1 - share)
    order = np.argsort(slopes)
    # Where a range of slopes is equally good, the margin keeps rounding from choosing among them.
    return slopes[order[np.searchsorted(np.cumsum(levers[order]), balance * (1 - ROUNDING))]]


def _next_pivot(
    x: np.ndarray, weights: np.ndarray, pull: np.ndarray, on_line: np.ndarray, share: float
) -> int | None:
    """The point of the line about which a turn lowers the loss fastest; None if none does.

    Rounded data put many points on the line, and stopping after two of them would be too soon.
    """
    at, weight = x[on_line], weights[on_line]
    left = at * np.cumsum(weight) - np.cumsum(weight * at)  # x ascends
    right = left + weight @ at - at * weight.sum()
    torque = pull @ x - at * pull.sum()
    up = share * left + (1 - share) * right - torque
    down = (1 - share) * left + share * right + torque
    change = np.minimum(up, down)
    noise = 10 * ROUNDING * (weights @ np.abs(x) + np.abs(at) * weights.sum())
    return int(on_line[(change + noise).argmin()]) if (change < -noise).any() else None
