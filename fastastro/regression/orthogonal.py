"""The line nearest to the points, each distance being measured in the point's error ellipse."""

import math

import numpy as np
from scipy import optimize

from fastastro._core.errors import InputError
from fastastro.regression.fit import Fit, Settings
from fastastro.regression.least_squares import ROUNDING, solve, vertical
from fastastro.regression.moments import from_moments, major_axis
from fastastro.regression.points import Points

# Half a turn, which never lands on an axis or a diagonal, where an ellipse may have no width.
_ANGLES = np.linspace(0, np.pi, 49) - 1.55


def orthogonal(points: Points, settings: Settings) -> Fit:
    """The least chi-square, with the errors of York et al. (2004, Am. J. Phys. 72, 367)."""
    if points.x_err is None and points.y_err is None:
        return from_moments(major_axis, points, settings)
    if points.y_err is None:
        raise InputError("x_err needs y_err in 'orthogonal'; give both, or use method='reverse'")
    angle = _best_angle(points)
    if abs(math.cos(angle)) < ROUNDING:
        raise vertical()
    slope, (xx, xy, _) = math.tan(angle), points.error_covariances()
    weights = 1 / points.residual_variance(slope)
    intercept = np.average(points.y - slope * points.x, weights=weights)
    residuals = points.y - intercept - slope * points.x
    nearest = Points(points.x + weights * residuals * (slope * xx - xy), points.y)
    covariance = solve(nearest.design(), points.y, np.sqrt(weights)).covariance
    return Fit(np.array([intercept, slope]), covariance)


def _best_angle(points: Points) -> float:
    """Chi-square may have several minima, so all angles are scanned."""
    x, y, (xx, xy, yy) = points.x, points.y, points.error_covariances()

    def chi_square_and_rise(angle: float) -> tuple[float, float]:
        cos, sin = math.cos(angle), math.sin(angle)
        weights = 1 / (yy * cos**2 - xy * (2 * sin * cos) + xx * sin**2)
        across, along = y * cos - x * sin, x * cos + y * sin
        across -= weights @ across / weights.sum()
        widening = (xx - yy) * (sin * cos) - xy * (cos**2 - sin**2)
        pull = weights * across
        return pull @ across, -pull @ (along + pull * widening)

    def rise(angle: float) -> float:
        return chi_square_and_rise(angle)[1]

    falling = np.array([rise(angle) < 0 for angle in _ANGLES])
    minima = [
        optimize.brentq(rise, _ANGLES[i], _ANGLES[i + 1], xtol=1e-100, maxiter=1000)
        for i in np.flatnonzero(falling[:-1] & ~falling[1:])
    ]
    if not minima:
        raise vertical()
    return min(minima, key=lambda angle: chi_square_and_rise(angle)[0])
