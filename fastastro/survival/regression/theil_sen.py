"""The slope at which Kendall's tau between x and the residuals passes through zero."""

import math
from collections.abc import Callable

import numpy as np

from fastastro._kernels.ranks.concordance import residual_concordance
from fastastro.survival.regression.resampled import Fits
from fastastro.survival.regression.residuals import Residuals
from fastastro.survival.variables import Variable

_FARTHEST = 1e12  # a slope, for data of unit size, beyond which it counts as unbounded
_SETTLED, _ROUGHLY = 1e-15, 1e-3  # of the first bracket


class AkritasTheilSen:
    """The estimator of Akritas, Murphy & LaValley (1995). It bisects, and stores no pairs."""

    def __init__(self, x: np.ndarray, y: Variable) -> None:
        self._x, self._time, self._detected, self._sign = x, y.sign * y.values, y.detected, y.sign

    def fit(self, rows: np.ndarray, near: np.ndarray | None) -> Fits:
        x, time, detected = self._x[rows], self._time[rows], self._detected[rows]
        rank = np.unique(x, return_inverse=True)[1].reshape(x.shape)
        trees = np.empty((len(x), rank.max() + 1), np.int32)

        def concordance(slopes: np.ndarray) -> np.ndarray:
            order, out = np.argsort(time - slopes[:, np.newaxis] * x, axis=1), np.empty(len(x))
            ordered = (np.take_along_axis(each, order, axis=1) for each in (rank, detected))
            residual_concordance(*ordered, trees, out)
            return out

        guess, reach, tolerance = np.zeros(len(x)), 1.0, _SETTLED
        if near is not None:
            residual = self._sign * time[0] - near[0] - near[1] * x[0]
            reach = 4 * np.median(np.abs(residual)) / math.sqrt(x.shape[1]) + 1e-9
            guess, tolerance = guess + self._sign * near[1], _ROUGHLY
        # Tau may rest at zero over a range of slopes, whose middle is then the estimate.
        ends = (_crossing(concordance, level, guess, reach, tolerance) for level in (-0.5, 0.5))
        slopes = sum(ends, np.zeros(len(x))) / 2
        residuals = Residuals.of(time - slopes[:, np.newaxis] * x, detected)
        median, is_bound = residuals.median()
        line = self._sign * np.column_stack([median, slopes])
        return Fits(np.column_stack([line, residuals.deviation()]), is_bound)


def _crossing(
    falling: Callable, level: float, guess: np.ndarray, reach: float, tolerance: float
) -> np.ndarray:
    """Where each sample's falling function passes ``level``; NaN if it never does."""
    ends = []
    for way in (-1, 1):
        distance = np.full(len(guess), reach)
        while (short := (way * (falling(guess + way * distance) - level) > 0)).any():
            distance[short] *= 8
            distance[distance > _FARTHEST] = np.nan
            if np.isnan(distance[short]).all():
                break
        ends.append(guess + way * distance)
    low, high = ends
    while (high - low > tolerance * reach + 4 * np.spacing(np.abs(low))).any():
        middle = (low + high) / 2
        above = falling(middle) > level
        low, high = np.where(above, middle, low), np.where(above, high, middle)
    return (low + high) / 2
