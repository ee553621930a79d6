"""The median of the slopes of all pairs (Theil 1950; Sen 1968, JASA 63, 1379)."""

import math

import numpy as np
from scipy import special

from fastastro.regression.fit import Fit, Settings, median_scatter, pivoting
from fastastro.regression.points import Points
from fastastro.regression.slopes import PairSlopes

_Z_95 = float(special.ndtri(0.975))


def theil_sen(points: Points, settings: Settings) -> Fit:
    """The line through the median residual. Errors are those that the 95% intervals imply."""
    slopes = PairSlopes(points.x, points.y)
    slope = (slopes[(slopes.count - 1) // 2] + slopes[slopes.count // 2]) / 2
    heights = points.y - slope * points.x
    line = np.array([np.median(heights), slope])
    scatter = median_scatter(points, line)
    if settings.is_resample:
        return Fit(line, None, *scatter)

    deviation = _concordance_deviation(points)
    low, high = interval = _interval(slopes, _Z_95 * deviation)
    if settings.confidence_level != 0.95:
        interval = _interval(slopes, special.ndtri((1 + settings.confidence_level) / 2) * deviation)
    # The height of the line is independent of its slope at the mean x of the rows near it.
    misses = np.abs(heights - line[0])
    pivot = points.x[misses <= 4 * np.median(misses)].mean()
    covariance = pivoting(pivot, _median_error(heights), (high - low) / (2 * _Z_95))
    return Fit(line, covariance, *scatter, len(heights) - 2, slope_interval=interval)


def _concordance_deviation(points: Points) -> float:
    """The standard deviation of concordant less discordant pairs, less the ties in x and in y."""

    def variance(n: np.ndarray) -> float:
        return np.sum(n * (n - 1.0) * (2.0 * n + 5)) / 18

    x_ties, y_ties = (variance(np.unique_counts(each).counts) for each in (points.x, points.y))
    untied = variance(np.array(len(points.x))) - x_ties
    return math.sqrt(untied - y_ties if y_ties < untied else untied)


def _interval(slopes: PairSlopes, reach: float) -> tuple[float, float]:
    """Sen's: the slopes at which the concordance is ``reach`` from zero."""
    low, high = round((slopes.count - reach) / 2) - 1, round((slopes.count + reach) / 2)
    return slopes[max(low, 0)], slopes[min(high, slopes.count - 1)]


def _median_error(values: np.ndarray) -> float:
    """From the order statistics that hold the median 95% of the time."""
    reach = min(_Z_95 / (2 * math.sqrt(len(values))), 0.5)
    low, high = np.quantile(values, [0.5 - reach, 0.5 + reach], method="hazen")
    return (high - low) / (4 * reach * math.sqrt(len(values)))
