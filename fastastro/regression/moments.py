"""Lines made of second moments, less those of the errors: BCES, the bisector and the major axis.

Akritas & Bershady 1996, ApJ 470, 706; without errors, Isobe et al. 1990, ApJ 364, 104.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from fastastro._core.errors import InputError
from fastastro.regression.fit import Fit, Settings, mean_scatter
from fastastro.regression.least_squares import ROUNDING, vertical
from fastastro.regression.points import Points

# (xx, xy, yy, aspect) -> slope. Angles are those of the data as given, hence the aspect.
Slope: TypeAlias = Callable[[Any, Any, Any, float], Any]


def y_on_x(xx: Any, xy: Any, yy: Any, aspect: float) -> Any:
    """The line that predicts y."""
    return xy / xx


def x_on_y(xx: Any, xy: Any, yy: Any, aspect: float) -> Any:
    """The line that predicts x."""
    return yy / xy


def bisector(xx: Any, xy: Any, yy: Any, aspect: float) -> Any:
    """Along the sum of those two lines' unit vectors, a form that cancels at no steepness."""
    shallow, steep = xy / xx, yy / xy
    short, long = (np.sqrt(1 / aspect + aspect * slope**2) for slope in (shallow, steep))
    return (shallow * long + steep * short) / (short + long)


def major_axis(xx: Any, xy: Any, yy: Any, aspect: float) -> Any:
    """The first principal component, by whichever form of the root does not cancel."""
    taller = (aspect * yy - xx / aspect) / 2
    radius = np.sqrt(taller**2 + xy**2)
    return np.where(taller > 0, (taller + radius) / xy, xy / (radius - taller)) / aspect


def from_moments(slope_of: Slope, points: Points, settings: Settings) -> Fit:
    """The line, with the jackknife's errors, from taking each row out of the moments.

    The papers' errors, by the delta method, are their limit for many rows, and too small for few.
    """
    n, middle = len(points.x), (points.x.mean(), points.y.mean())
    x, y = points.x - middle[0], points.y - middle[1]
    xx, xy, yy = points.error_covariances()
    terms = np.array([x, y, x * x - xx, x * y - xy, y * y - yy])
    means = terms.mean(axis=1, keepdims=True)
    if slope_of is not x_on_y and means[2, 0] <= 0:
        raise swamped("x")
    if slope_of in (x_on_y, bisector) and means[4, 0] <= 0 and yy.any():
        raise swamped("y")
    if abs(means[3, 0]) < ROUNDING * np.abs(terms[3]).mean():
        means[3] = 0

    def lines(moments: np.ndarray) -> np.ndarray:
        x, y, xx, xy, yy = moments
        with np.errstate(all="ignore"):
            slope = slope_of(xx - x * x, xy - x * y, yy - y * y, settings.aspect)
            return np.array([middle[1] + y - slope * (middle[0] + x), slope])

    means[:2] = 0
    line = lines(means)[:, 0]
    if not np.isfinite(line).all():
        raise vertical()
    scatter = mean_scatter(y - line[1] * x, points.residual_variance(line[1]))
    if settings.is_resample:
        return Fit(line, None, *scatter)
    left_out = lines(means - (terms - means) / (n - 1))
    covariance = np.full((2, 2), np.nan)
    if np.isfinite(left_out).all():
        covariance = np.cov(left_out, ddof=0) * (n - 1)
    return Fit(line, covariance, *scatter, n - 2)


def swamped(name: str) -> InputError:
    """The error for a variable whose errors account for all of its spread."""
    return InputError(
        f"{name}_err is as large as the spread of {name}, which leaves this method no slope; "
        "check the errors, or use the default method"
    )
