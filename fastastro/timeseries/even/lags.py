"""Sums over the pairs of slots at each lag, and the lags that a user asks for."""

import math
from typing import Any

import numpy as np
from scipy import fft

from fastastro._core.errors import InputError
from fastastro.timeseries.even.series import Series


def lagged_sums(x: np.ndarray, y: np.ndarray, last: int) -> np.ndarray:
    """The sum of ``x[i] * y[i + lag]``, for lags from ``-last`` to ``last``."""
    size = fft.next_fast_len(len(x) + last, real=True)
    transform = fft.rfft(x, size)
    sums = fft.irfft(transform.conj() * (transform if y is x else fft.rfft(y, size)), size)
    return np.concatenate([sums[size - last :], sums[: last + 1]])


def own_sums(x: np.ndarray, last: int) -> np.ndarray:
    """The sum of ``x[i] * x[i + lag]``, for lags from 0 to ``last``."""
    return lagged_sums(x, x, last)[last:]


def count_pairs(present: np.ndarray, last: int) -> np.ndarray:
    """How many pairs of filled slots lie at each lag from 0 to ``last``."""
    if present.all():
        return len(present) - np.arange(last + 1)
    return np.rint(own_sums(present.astype(float), last)).astype(np.int64)


def as_correlation(sums: np.ndarray, pairs: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """Correlations from the lagged sums of standardised values; NaN where there is no pair.

    Without gaps the divisor is the usual n. With them it falls in step with the pairs.
    """
    return np.where(pairs > 0, np.clip(sums / (pairs + np.abs(lags)), -1, 1), np.nan)


def usual_last_lag(series: Series) -> int:
    """10 log₁₀ n, but at most a third of the points."""
    return max(1, min(int(10 * math.log10(series.n)), series.n // 3))


def read_last_lag(max_lag: Any, series: Series) -> int:
    """``max_lag`` to the nearest step."""
    if max_lag is None:
        return usual_last_lag(series)
    steps, span = series.clock.steps("max_lag", max_lag), len(series.values) - 1
    if not 0.5 < steps < span + 0.5:
        raise InputError(
            f"max_lag is a time, and must lie between one step ({series.clock.duration(1):.6g}) "
            f"and the span of the series ({series.clock.duration(span):.6g}); got {max_lag}"
        )
    return round(steps)
