"""What every estimator of a line is given and gives back, in plain numbers of about unit size."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyval

from fastastro.regression.points import Points

if TYPE_CHECKING:
    from fastastro.regression.generative import GenerativeLine

MEDIAN_DEVIATION = 0.6744897501960817  # of a unit normal
_MEDIAN_INEFFICIENCY = 2.333  # the relative error of a squared median deviation, times √n


class Settings(NamedTuple):
    """The options that estimators read. ``aspect`` is the scale of y over that of x."""

    degree: int
    quantile: float
    threshold: float | None
    keep: float | None
    extrapolation: str
    confidence_level: float
    aspect: float
    generator: Any
    is_resample: bool = False


class Fit(NamedTuple):
    """A line or a polynomial, the constant first.

    Intervals follow Student's t with ``dof`` degrees of freedom and ``wide_covariance``, or the
    ``covariance`` if there is none. The covariance is None if only a bootstrap can give it.
    """

    coefficients: np.ndarray
    covariance: np.ndarray | None = None
    scatter: float = 0.0
    scatter_error: float = 0.0
    dof: float = math.inf
    outlier_probability: np.ndarray | None = None
    wide_covariance: np.ndarray | None = None
    slope_interval: tuple[float, float] | None = None
    sampled: "GenerativeLine | None" = None


def pivoting(pivot: float, height_error: float, slope_error: float) -> np.ndarray:
    """The covariance of a line whose height at x = ``pivot`` is independent of its slope."""
    tilt = np.array([-pivot, 1]) * slope_error
    return np.outer(tilt, tilt) + np.diag([height_error**2, 0])


def root_with_error(variance: float, error: float) -> tuple[float, float]:
    """A scatter and its error from those of its square, which may have come out negative."""
    variance = max(variance, 0.0)
    low, high = math.sqrt(max(variance - error, 0.0)), math.sqrt(variance + error)
    return math.sqrt(variance), (high - low) / 2


def mean_scatter(residuals: np.ndarray, variances: np.ndarray) -> tuple[float, float]:
    """The scatter about a line beyond the errors' ``variances``, and its error."""
    n = len(residuals)
    excess = residuals**2 * n / (n - 2) - variances
    return root_with_error(excess.mean(), excess.std(ddof=1) / math.sqrt(n))


def median_scatter(points: Points, line: np.ndarray) -> tuple[float, float]:
    """The same from the median deviation, which outliers move little."""
    residuals, y_err = points.y - polyval(points.x, line), points.y_err
    squares = ((residuals - np.median(residuals)) / MEDIAN_DEVIATION) ** 2
    error = _MEDIAN_INEFFICIENCY * np.median(squares) / math.sqrt(len(squares))
    return root_with_error(np.median(squares if y_err is None else squares - y_err**2), error)
