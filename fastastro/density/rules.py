"""Rules of thumb for the bandwidth, each as the tool in its name computes it."""

import numpy as np

from fastastro._core.errors import InputError
from fastastro.density.sample import Ellipsoid, Sample
from fastastro.density.walls import Walls

# The bandwidth is factor * min(standard deviation, interquartile range / divisor) * n**(-1/5).
_QUARTILE_RULES = {
    "scott-r": (1.06, 1.34),  # bw.nrd
    "silverman-r": (0.9, 1.34),  # bw.nrd0
    "scott-statsmodels": (1.059, 1.349),
    "silverman-statsmodels": (0.9, 1.349),
}
RULE_NAMES = ("scott", "silverman-scipy", *_QUARTILE_RULES)


def by_rule(name: str, sample: Sample) -> Ellipsoid:
    """The kernel's covariance by the named rule."""
    spread, n = Ellipsoid(*sample.spread()), sample.effective_size
    d = len(spread.widths)
    if name == "scott":
        return spread.scaled(n ** (-1 / (d + 4)))
    if name == "silverman-scipy":
        return spread.scaled((n * (d + 2) / 4) ** (-1 / (d + 4)))
    if d > 1:
        raise InputError(
            f"bandwidth {name!r} is a rule for one dimension; use 'scott' or 'silverman-scipy'"
        )
    factor, divisor = _QUARTILE_RULES[name]
    low, high = sample.quantiles([0.25, 0.75])
    scale = np.minimum(spread.widths, (high - low) / divisor) if high > low else spread.widths
    return Ellipsoid(factor * scale * n**-0.2, spread.correlation)


def check_spread(sample: Sample) -> None:
    """Refuse a sample that holds nothing to take a bandwidth from."""
    cure = "so no bandwidth can be chosen; give the bandwidth as a number"
    points = sample.points[[0, -1]] if sample.points.shape[1] == 1 else sample.points
    constant = np.array([np.ptp(axis) for axis in points.T]) <= 4 * np.spacing(abs(points[0]))
    if constant.any():
        where = f" in column {constant.argmax()}" if len(constant) > 1 else ""
        raise InputError(f"data has only one distinct value{where}, {cure}")
    if sample.effective_size < 1.01:
        raise InputError(f"weights puts nearly all the weight on one row, {cure}")


def oriented(ellipsoid: Ellipsoid, walls: Walls) -> Ellipsoid:
    """A covariance taken from the data, made square to the walls so that it can be mirrored."""
    ellipsoid = ellipsoid.aligned(walls.bounded)
    if ellipsoid.is_flat:
        raise InputError(
            "data lies on a line or plane, so no bandwidth can be chosen; "
            "drop a column that follows from the others, or give the bandwidth as a number"
        )
    return ellipsoid
