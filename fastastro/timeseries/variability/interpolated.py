"""The interpolated cross-correlation (Gaskell & Peterson 1987), of the data or of a resample."""

import math
from typing import NamedTuple

import numpy as np

from fastastro._core.parallel import spans
from fastastro._kernels.variability.interpolated import Curve, Stretches, interpolated_sums
from fastastro.timeseries.variability.pairs import per_pair, rounding
from fastastro.timeseries.variability.products import pearson, standardised
from fastastro.timeseries.variability.series import Series, first_at_each_time

FEWEST_POINTS = 11
_LEAST_SHARE_OF_MEDIAN = 0.25
_LONGEST_STEP = 5  # in mean steps of the series, or in steps of the lags if those are longer
_STRETCHES_A_ROOT_POINT = 2.5
_STEPS_A_CALL = 2**22

# The subsets already carry the data's own noise. Whole errors on top of that make the lag's error
# up to twice too large.
_SHARE_OF_ERRORS = 0.5
# Stretches cannot show what an even cadence misses between its points, as it is alike in them all.
_SHARE_DROPPED = 0.05


class Comparison(NamedTuple):
    """Two curves, their errors, and the lags at which they are compared."""

    curves: tuple[Curve, ...]
    errors: tuple[np.ndarray | float, ...]
    stretches: Stretches
    lags: np.ndarray

    def resampled(self, generator: np.random.Generator) -> "Comparison":
        """Add noise to the fluxes, drop a few points, and draw the stretches with replacement.

        Drawing single points would spoil the cadence, and inflate the error of evenly spaced data.
        """
        curves = tuple(_disturbed(*each, generator) for each in zip(self.curves, self.errors))
        count = len(self.stretches.ends)
        draws = np.bincount(generator.integers(count, size=count), minlength=count)
        return self._replace(curves=curves, stretches=self.stretches._replace(weights=1.0 * draws))

    def correlation(self) -> np.ndarray:
        """The mean of Pearson's r with either curve interpolated.

        It is NaN where the curves barely overlap, since a few points correlate well by chance.
        """
        first, second = self.curves
        sums = np.empty((2, len(self.lags), 6))
        for span in spans(len(self.lags), _STEPS_A_CALL // (len(first.t) + len(second.t)) + 1):
            part = slice(*span)
            interpolated_sums(first, second, self.stretches, self.lags[part], sums[0, part])
            interpolated_sums(second, first, self.stretches, -self.lags[part], sums[1, part])
        counts, *totals = sums.T
        correlation = pearson(*per_pair(np.array(totals), counts)).mean(axis=1)
        points = counts.sum(axis=1)
        filled = np.sort(points[points >= FEWEST_POINTS])
        fewest = _LEAST_SHARE_OF_MEDIAN * filled[len(filled) // 2] if len(filled) else 0
        return np.where(points >= max(fewest, FEWEST_POINTS), correlation, np.nan)


def compare(series: Series, other: Series, lags: np.ndarray) -> Comparison:
    """The data themselves, in stretches that hold equal numbers of points and count once each."""
    lag_step, slack = float(np.median(np.diff(lags))), max(rounding(series.t), rounding(other.t))
    first, errors = _curve(standardised(series, series.t[0], "y"), lag_step, slack)
    second, other_errors = _curve(standardised(other, series.t[0], "other_y"), lag_step, slack)
    count = math.ceil(_STRETCHES_A_ROOT_POINT * math.sqrt(min(len(first.t), len(second.t))))
    ends = np.quantile(np.r_[first.t, second.t], np.arange(1, count) / count)
    stretches = Stretches(np.r_[ends + slack, np.inf], np.ones(count))
    return Comparison((first, second), (errors, other_errors), stretches, lags)


def _disturbed(curve: Curve, dy: np.ndarray | float, generator: np.random.Generator) -> Curve:
    kept = generator.random(len(curve.t)) > _SHARE_DROPPED
    kept[0] = kept[-1] = True
    y = curve.y + _SHARE_OF_ERRORS * dy * generator.standard_normal(len(curve.t))
    return curve._replace(t=curve.t[kept], y=y[kept])


def _curve(series: Series, lag_step: float, slack: float) -> tuple[Curve, np.ndarray | float]:
    """The curve and its errors. Points at one time count as their weighted mean."""
    firsts = first_at_each_time(series.t)
    weights = np.ones(len(series.t)) if series.dy is None else (series.dy.min() / series.dy) ** 2
    weight = np.add.reduceat(weights, firsts)
    t, y = series.t[firsts], np.add.reduceat(weights * series.y, firsts) / weight
    longest_step = _LONGEST_STEP * max(float(np.diff(t).mean()), lag_step) + slack
    errors = 0.0 if series.dy is None else series.dy.min() / np.sqrt(weight)
    return Curve(t, y, longest_step, slack), errors
