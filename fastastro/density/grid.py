"""The places at which an estimate is tabulated and drawn."""

import numpy as np

from fastastro.density.mixture import Mixture

_MARGIN = 4  # bandwidths beyond the outermost points
_MOST_NODES = 2**14  # on a line
_SIDES = {2: (64, 512), 3: (16, 48)}  # the fewest and most nodes along an axis, by dimension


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


def grid_axes(mixture: Mixture) -> list[np.ndarray]:
    """The nodes along each axis of a regular grid over the main body of the data."""
    low, high = main_body(mixture)
    sides = np.clip(4 * (high - low) / mixture.ellipsoid.widths, *_SIDES[len(low)]).astype(int)
    return [np.linspace(*axis) for axis in zip(low, high, sides)]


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
    """Even steps over all the data or, if that takes too many, over their fullest stretches."""
    x, bandwidth = mixture.sample.points[:, 0], mixture.ellipsoid.widths[0]
    longest = _MOST_NODES * bandwidth / 4
    margin, firsts = _MARGIN * bandwidth, np.zeros(1, int)
    if x[-1] - x[0] > longest:
        margin *= 2  # so that a line drawn across a gap is at zero
        firsts = np.r_[0, np.flatnonzero(np.diff(x) > 2 * margin) + 1]
    starts = np.maximum(x[firsts] - margin, mixture.walls.low)
    stops = np.minimum(x[np.r_[firsts[1:] - 1, -1]] + margin, mixture.walls.high)
    lengths = np.maximum(stops - starts, margin)  # also where the margin is lost in rounding
    fullest = np.argsort(-np.add.reduceat(mixture.sample.weights, firsts), kind="stable")
    kept = np.sort(fullest[: max(np.searchsorted(np.cumsum(lengths[fullest]), longest), 1)])
    n_nodes = np.clip(4 * lengths[kept].sum() / bandwidth, 512, _MOST_NODES)
    counts = np.rint(n_nodes * (lengths[kept] / lengths[kept].sum())).astype(int)
    return np.concatenate([np.linspace(*each) for each in zip(starts[kept], stops[kept], counts)])
