"""The places at which an estimate is tabulated and drawn."""

import numpy as np

from fastastro._core.errors import InputError
from fastastro.density.mixture import Mixture

_MARGIN = 4  # bandwidths beyond the outermost points
_NODES_A_BANDWIDTH = 4
_FEWEST_NODES, _USUAL_NODES, _MOST_NODES = 512, 2**14, 2**22  # on a line
_LEAST_MASS = 0.995
_SIDES = {2: (64, 512), 3: (16, 48)}  # the fewest nodes along an axis, and the most on average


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
    nodes = _NODES_A_BANDWIDTH * (high - low) / (mixture.factor_range[0] * mixture.ellipsoid.widths)
    fewest, most = _SIDES[len(low)]
    # A long axis may take the nodes that a short one does not need.
    nodes = np.clip(nodes, fewest, most * most)
    sides = (nodes * min(most / np.exp(np.log(nodes).mean()), 1)).clip(fewest).astype(int)
    return [np.linspace(*axis) for axis in zip(low, high, sides)]


def main_body(mixture: Mixture) -> tuple[np.ndarray, np.ndarray]:
    """The low and high corners of a box around the estimate, far outliers aside."""
    least, low, high, most = mixture.sample.quantiles([0, 0.02, 0.98, 1])
    low, high = low - (high - low), high + (high - low)
    points = mixture.sample.points
    least = np.where(points >= low, points, most).min(axis=0)
    most = np.where(points <= high, points, least).max(axis=0)
    margin = _MARGIN * mixture.ellipsoid.widths
    if mixture.factors is not None:
        margin *= np.quantile(mixture.factors, 0.9)
    return np.maximum(least - margin, mixture.walls.low), np.minimum(
        most + margin, mixture.walls.high
    )


def _along_line(mixture: Mixture) -> np.ndarray:
    """Even steps over all the data or, if that takes too many, over their fullest stretches."""
    x, bandwidth = mixture.sample.points[:, 0], mixture.ellipsoid.widths[0]
    narrowest, widest = mixture.factor_range
    step = narrowest * bandwidth / _NODES_A_BANDWIDTH
    margin, firsts = _MARGIN * widest * bandwidth, np.zeros(1, int)
    if (x[-1] - x[0]) / _USUAL_NODES > step:
        margin *= 2  # so that a line drawn across a gap is at zero
        firsts = np.r_[0, np.flatnonzero(np.diff(x) > 2 * margin) + 1]
    starts = np.maximum(x[firsts] - margin, mixture.walls.low)
    stops = np.minimum(x[np.r_[firsts[1:] - 1, -1]] + margin, mixture.walls.high)
    # Where the margin is lost in rounding, no nodes can show the kernel.
    shown = np.flatnonzero(np.spacing(np.maximum(-starts, stops)) < step)
    weights = np.add.reduceat(mixture.sample.weights, firsts)
    nodes = (stops - starts)[shown] / step
    kept = _fullest(weights[shown] / weights.sum(), nodes)
    nodes, kept = nodes[kept], shown[kept]
    if not 0 < nodes.sum() <= _MOST_NODES:
        raise InputError(
            f"bandwidth is too narrow to tabulate these data in {_MOST_NODES:,} rows; estimate the "
            "density of their logarithm, give a wider bandwidth, or call .pdf on your own grid"
        )
    counts = np.rint(nodes * max(_FEWEST_NODES / nodes.sum(), 1)).astype(int)
    return np.concatenate([np.linspace(*each) for each in zip(starts[kept], stops[kept], counts)])


def _fullest(shares: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """The stretches that fit in the usual nodes, or as many more as hold nearly all the mass."""
    order = np.argsort(-shares, kind="stable")
    fit = np.searchsorted(np.cumsum(nodes[order]), _USUAL_NODES)
    needed = np.searchsorted(np.cumsum(shares[order]), _LEAST_MASS) + 1
    return np.sort(order[: max(fit, needed)])
