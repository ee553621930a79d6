"""Huber's and Tukey's lines, by reweighted least squares (Huber 1981, Robust Statistics)."""

from collections.abc import Callable

import numpy as np

from fastastro._core.errors import InputError
from fastastro.regression.fit import MEDIAN_DEVIATION, Fit, Settings, median_scatter
from fastastro.regression.least_squares import ROUNDING, solve
from fastastro.regression.points import Points
from fastastro.regression.trimmed import trimmed_line

# Each keeps 95% of the precision of least squares if the scatter is normal.
_HUBER, _TUKEY = 1.345, 4.685
# Which rows the biweight rejects hangs on the median deviation, so its intervals have the degrees
# of freedom of that scale. With all of them, 95% intervals from 12 rows hold the truth in 89%.
_MEDIAN_EFFICIENCY = 0.37
_MOST_STEPS = 2000
_FREE_STEPS = 30  # after which the scale is damped, since a median can make the steps cycle


def huber(points: Points, settings: Settings) -> Fit:
    """Squares near the line, and absolute values beyond a threshold."""
    threshold, start = settings.threshold or _HUBER, np.zeros(settings.degree + 1)

    def weigh(z: np.ndarray) -> np.ndarray:
        return threshold / np.maximum(np.abs(z), threshold)

    line, z, scale = _reweigh(points, start, weigh, settings)
    return _with_errors(points, line, scale * z * weigh(z), np.abs(z) <= threshold, np.ones(len(z)))


def tukey(points: Points, settings: Settings) -> Fit:
    """The biweight. Its loss has many minima, so it starts from least trimmed squares."""
    threshold = settings.threshold or _TUKEY

    def nearness(z: np.ndarray) -> np.ndarray:
        return 1 - np.minimum(np.abs(z) / threshold, 1) ** 2

    start = trimmed_line(points, settings)
    line, z, scale = _reweigh(points, start, lambda z: nearness(z) ** 2, settings)
    near = nearness(z)
    # Rejected rows must not count in the design, or those far out in x would shrink the errors.
    fit = _with_errors(points, line, scale * z * near**2, near * (5 * near - 4), near**2)
    return fit._replace(dof=_MEDIAN_EFFICIENCY * fit.dof, outlier_probability=near == 0)


def _reweigh(
    points: Points, line: np.ndarray, weigh: Callable, settings: Settings
) -> tuple[np.ndarray, np.ndarray, float]:
    """The settled line, its residuals in units of their scale, and that scale."""
    precision, scale = points.precision(), 0.0
    design, y = points.design(len(line) - 1) * precision[:, np.newaxis], points.y * precision
    tolerance = 1e-4 if settings.is_resample else 1e-12
    for count in range(_MOST_STEPS):
        residuals = y - design @ line
        deviation = max(np.median(np.abs(residuals)) / MEDIAN_DEVIATION, ROUNDING)
        scale = deviation if count < _FREE_STEPS else (scale + deviation) / 2
        weights = weigh(residuals / scale)
        # A step made of the bounded pulls feels no rounding error from a huge outlier.
        root = solve(design, y, np.sqrt(weights)).root
        step = (weights * residuals) @ design @ root
        line = line + root @ step
        if np.abs(step).max() <= (tolerance * scale + ROUNDING / 100) * np.sqrt(len(y)):
            return line, (y - design @ line) / scale, scale
    raise InputError("y gives a robust line that does not converge; use method='theil-sen'")


def _with_errors(
    points: Points, line: np.ndarray, pull: np.ndarray, stiffness: np.ndarray, weights: np.ndarray
) -> Fit:
    """Huber's covariance, from the loss's first and second derivatives at each row."""
    n, p, design = len(pull), len(line), points.design(len(line) - 1)
    if stiffness.mean() <= 0:
        raise InputError("threshold leaves too few rows near the line for its errors; raise it")
    few_rows = 1 + p / n * stiffness.var() / stiffness.mean() ** 2
    variance = pull @ pull / (n - p) * (few_rows / stiffness.mean()) ** 2
    solution = solve(design, points.y, points.precision() * np.sqrt(weights / weights.mean()))
    scatter = median_scatter(points.at(weights > 0), line)
    return Fit(line, variance * solution.covariance, *scatter, n - p)
