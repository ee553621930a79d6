"""Keep products of the data within float64, by powers of two, which round nothing."""

import numpy as np

from fastastro.resampling.batches import Batch

_ROOMY = 400  # doublings from 1: a sum of squares has room, and so have much smaller values


def in_range(batch: Batch, degrees: tuple[int, ...]) -> tuple[list[np.ndarray], np.ndarray]:
    """The columns, rescaled in the groups that need it, and the exponents for `restored`.

    ``degrees`` holds the power of each column that the statistic scales as.
    """
    columns, exponents = list(batch.columns), np.zeros(len(batch.keys), int)
    for k, degree in enumerate(degrees):
        _, size = np.frexp(np.maximum.reduceat(abs(columns[k]), batch.offsets[:-1]))
        excess = np.where(abs(size) > _ROOMY, size - _ROOMY, 0)
        if excess.any():
            columns[k] = np.ldexp(columns[k], -np.repeat(excess, batch.sizes))
            exponents += degree * excess
    return columns, exponents


def restored(values: np.ndarray, exponents: np.ndarray) -> np.ndarray:
    """Statistics of rescaled columns in the units of the data; NaN where float64 cannot hold it."""
    if not exponents.any():
        return values
    with np.errstate(over="ignore"):
        scaled = np.ldexp(values, exponents)
    return np.where(np.isinf(scaled) | ((scaled == 0) & (values != 0)), np.nan, scaled)


def standardised(values: np.ndarray) -> np.ndarray:
    """Values that are not all equal, with mean 0 and mean square 1, at any offset and scale."""
    scores = values - np.partition(values, len(values) // 2)[len(values) // 2]
    scores = scores / abs(scores).max()
    scores -= scores.mean()
    return np.asarray(scores / np.sqrt(np.mean(scores * scores)))


def scatter_of(values: np.ndarray) -> float:
    """The standard deviation, divided by n, with no square that overflows or vanishes."""
    deviations = values - values[0]
    size = abs(deviations).max()
    return float(size * (deviations / size).std()) if size else 0.0
