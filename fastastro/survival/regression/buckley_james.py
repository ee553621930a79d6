"""Least squares, with each limit replaced by its mean under the residuals' own distribution."""

import numpy as np

from fastastro.survival.regression.resampled import Fits
from fastastro.survival.regression.residuals import Residuals
from fastastro.survival.variables import Variable

_MOST_STEPS = 2000
_RECOVERY = 1.2
_CIRCLING = 500  # steps, after which a shortened one shrinks: several slopes can go round a ring
_SETTLED, _ROUGHLY = 1e-9, 2e-3  # steps, in standard errors


class BuckleyJames:
    """The estimator of Buckley & James (1979), on ``(n, p)`` covariates."""

    def __init__(self, x: np.ndarray, y: Variable) -> None:
        self._x, self._time, self._detected, self._sign = x, y.sign * y.values, y.detected, y.sign

    def fit(self, rows: np.ndarray, near: np.ndarray | None) -> Fits:
        x, time, detected = self._x[rows], self._time[rows], self._detected[rows]
        start = np.zeros(x.shape[2]) if near is None else self._sign * near[1:-1]
        slopes = _solve(x, time, detected, start, _SETTLED if near is None else _ROUGHLY)
        residuals = Residuals.of(time - np.einsum("snp,sp->sn", x, slopes), detected)
        line = self._sign * np.column_stack([residuals.mean(), slopes])
        return Fits(np.column_stack([line, residuals.deviation()]), ~residuals.detected[:, -1])


def _solve(
    x: np.ndarray, time: np.ndarray, detected: np.ndarray, start: np.ndarray, tolerance: float
) -> np.ndarray:
    """The slopes of each sample; NaN if they do not settle.

    The equation jumps whenever two residuals change places, so plain iteration can cycle for ever.
    A step that turns back therefore goes at most half as far as the last, which closes in on the
    crossing. One that goes on may grow a little, so that it does not crawl away from a jump.
    """
    x = x - x.mean(axis=1, keepdims=True)
    products = np.einsum("snp,snq->spq", x, x)
    inverse = np.linalg.pinv(products, hermitian=True)
    slopes, moved = np.tile(start, (len(x), 1)), np.full(len(x), np.inf)
    last = np.zeros_like(slopes)
    posed = (np.linalg.matrix_rank(products) == len(start)) & (detected.sum(axis=1) > len(start))
    slopes[~posed], moving = np.nan, np.flatnonzero(posed)
    for count in range(_MOST_STEPS):
        if not len(moving):
            break
        own = x[moving]
        residual = time[moving] - np.einsum("snp,sp->sn", own, slopes[moving])
        filled = Residuals.of(residual, detected[moving]).filled_in()
        pull = np.einsum("snp,sn->sp", own, filled)
        step = np.einsum("spq,sq->sp", inverse[moving], pull)
        turned = np.sum(pull * last[moving], axis=1) < 0
        length = np.sqrt(np.abs(np.sum(pull * step, axis=1)))
        circling = (count >= _CIRCLING) & (moved[moving] < length)
        change = np.select([turned, circling], [0.5, 0.95], _RECOVERY)
        moved[moving] = np.minimum(moved[moving] * change, length)
        slopes[moving] += (moved[moving] / np.where(length, length, 1))[:, np.newaxis] * step
        last[moving] = step
        moving = moving[moved[moving] > tolerance * filled.std(axis=1) + 1e-12]
    slopes[moving] = np.nan
    return slopes
