"""Simulation and extrapolation (Cook & Stefanski 1994, JASA 89, 1314)."""

import numpy as np
from numpy.polynomial import polynomial

from fastastro.regression.fit import Fit, Settings, mean_scatter
from fastastro.regression.moments import swamped
from fastastro.regression.points import Points

_ADDED = np.array([0, 0.5, 1, 1.5, 2])  # variance, in units of the errors' own
_DRAWS = 1 << 20  # of noise, in all; a resample gets a hundredth
_MOST_SIMULATIONS = 2000


def simex(points: Points, settings: Settings) -> Fit:
    """Add noise, watch least squares flatten, and follow that trend back to no errors at all."""
    x, y = points.x - points.x.mean(), points.y - points.y.mean()
    noise_share = points.error_covariances()[0].mean() / x.var(ddof=1)
    if noise_share >= 1:
        raise swamped("x")
    slopes = _noisier_slopes(x, y, points, settings)
    if settings.extrapolation == "quadratic":
        slope = polynomial.polyval(-1, polynomial.polyfit(_ADDED, slopes, 2))
    else:  # a straight line over the variance of x, whose growth is known
        rise = polynomial.polyfit(_ADDED, slopes * (1 + noise_share * _ADDED), 1)
        slope = polynomial.polyval(-1, rise) / (1 - noise_share)
    line = np.array([points.y.mean() - slope * points.x.mean(), slope])
    return Fit(line, None, *mean_scatter(y - slope * x, points.residual_variance(line[1])))


def _noisier_slopes(x: np.ndarray, y: np.ndarray, points: Points, settings: Settings) -> np.ndarray:
    """The mean slope at each added variance. One draw serves them all, with both of its signs."""
    count = min(_DRAWS // len(x), _MOST_SIMULATIONS) // (100 if settings.is_resample else 1) + 1
    draws = settings.generator.standard_normal((count, len(x)))
    dx = draws * points.x_err
    dx -= dx.mean(axis=1, keepdims=True)
    # The part of y's error that is independent of x's averages out of a slope.
    dy = draws * (0 if points.correlation is None else points.correlation * points.y_err)
    size = np.sqrt(_ADDED)[:, np.newaxis] * np.array([1, -1]).reshape(2, 1, 1)
    rise = x @ y + size * (dx @ y + dy @ x) + size**2 * np.sum(dx * dy, axis=1)
    run = x @ x + 2 * size * (dx @ x) + size**2 * np.sum(dx * dx, axis=1)
    return (rise / run).mean(axis=(0, 2))
