"""The places at which an estimate is tabulated and drawn."""

import numpy as np

from fastastro.density.mixture import Mixture

_MARGIN = 4  # bandwidths beyond the outermost points
_SIDES = {2: 192, 3: 32}  # nodes along an axis, by dimension


def default_places(mixture: Mixture) -> np.ndarray:
    """A bounded number of ``(m, d)`` places that show the estimate."""
    points = mixture.sample.points
    if points.shape[1] == 1:
        return _along_line(mixture)[:, np.newaxis]
    if points.shape[1] in _SIDES:
        axes = np.meshgrid(*grid_axes(mixture), indexing="ij")
        return np.column_stack([axis.ravel() for axis in axes])
    # A grid would be nearly all empty, and still too coarse.
    return points[np.lexsort(points.T[::-1])[:: -(-len(points) // 4096)]]


def grid_axes(mixture: Mixture) -> np.ndarray:
    """The nodes of a regular grid over the main body of the data, one row an axis."""
    return np.linspace(*main_body(mixture), _SIDES[mixture.shape.dimensions]).T


def main_body(mixture: Mixture) -> tuple[np.ndarray, np.ndarray]:
    """The low and high corners of a box around the estimate, far outliers aside."""
    least, low, high, most = mixture.sample.quantiles([0, 0.02, 0.98, 1])
    low, high = low - (high - low), high + (high - low)
    points = mixture.sample.points
    least = np.where(points >= low, points, most).min(axis=0)
    most = np.where(points <= high, points, least).max(axis=0)
    margin = _MARGIN * mixture.ellipsoid.widths
    return np.maximum(least - margin, mixture.walls.low), np.minimum(
        most + margin, mixture.walls.high
    )


def _along_line(mixture: Mixture) -> np.ndarray:
    """Even steps over all the data, skipping the empty stretches if there would be too many."""
    x, bandwidth = mixture.sample.points[:, 0], mixture.ellipsoid.widths[0]
    margin, step, most = _MARGIN * bandwidth, bandwidth / 4, 2**14
    breaks = np.flatnonzero(np.diff(x) > 2 * margin) if x[-1] - x[0] > most * step else []
    starts = np.maximum(x[np.r_[0, np.add(breaks, 1)].astype(int)] - margin, mixture.walls.low)
    stops = np.minimum(x[np.r_[breaks, -1].astype(int)] + margin, mixture.walls.high)
    passed = np.concatenate([[0], np.cumsum(stops - starts)])
    along = np.linspace(0, passed[-1], int(np.clip(passed[-1] / step, 512, most)))
    stretch = np.searchsorted(passed[1:-1], along)
    return np.minimum(starts[stretch] + (along - passed[stretch]), stops[stretch])
