"""Robust measures of the centre and the spread of sorted groups."""

from typing import NamedTuple

import numpy as np

from fastastro._kernels.bootstrap import Option, robust
from fastastro._kernels.bootstrap.quantile import interpolate, place_of
from fastastro._kernels.jit import helper, kernel

_MOST_STEPS = 200


class Tuning(NamedTuple):
    """The share trimmed from each end, and where each estimator stops listening, in MADs."""

    trim: float
    huber: float
    biweight_location: float
    biweight_scale: float


class Measures(NamedTuple):
    """One entry a group."""

    lower_quartile: np.ndarray
    median: np.ndarray
    upper_quartile: np.ndarray
    trimmed_mean: np.ndarray
    mad: np.ndarray
    huber_location: np.ndarray
    biweight_location: np.ndarray
    biweight_scale: np.ndarray


@kernel
def measure(
    values: np.ndarray, offsets: np.ndarray, groups: np.ndarray, tuning: Tuning, out: Measures
) -> None:
    """Fill the entries of these groups, each sorted and of two rows or more."""
    for g in groups:
        x = values[offsets[g] : offsets[g + 1]]
        out.lower_quartile[g] = _quantile(x, 0.25)
        out.median[g] = _quantile(x, 0.5)
        out.upper_quartile[g] = _quantile(x, 0.75)
        out.trimmed_mean[g] = _robust(x, robust.TRIMMED_MEAN, tuning.trim)
        out.mad[g] = _robust(x, robust.MAD, 1.0)
        out.huber_location[g] = _huber(x, out.median[g], tuning.huber * out.mad[g])
        out.biweight_location[g] = _robust(x, robust.BIWEIGHT_LOCATION, tuning.biweight_location)
        out.biweight_scale[g] = _robust(x, robust.BIWEIGHT_SCALE, tuning.biweight_scale)


@helper(inline=True)
def _robust(x: np.ndarray, kind: int, value: float) -> float:
    return robust.statistic_of(x, Option(kind, value))


@helper(inline=True)
def _quantile(x: np.ndarray, q: float) -> float:
    row, fraction = place_of(len(x), q)
    return interpolate(x[row], x[row + 1], fraction)


@helper
def _huber(x: np.ndarray, median: float, reach: float) -> float:
    """The centre about which deviations sum to zero, once they are clipped at ``reach``.

    That sum is piecewise linear, so Newton's method ends on the root. Bisection keeps it within
    the bracket, which starts at one ``reach`` either side of the median.
    """
    if not reach:
        return median
    low, shift, high = -1.0, 0.0, 1.0
    for _ in range(_MOST_STEPS):
        pull, inside = 0.0, 0
        for value in x:
            u = (value - median) / reach - shift
            pull += -1.0 if u < -1 else 1.0 if u > 1 else u
            inside += abs(u) <= 1
        if abs(pull) <= 1e-13 * len(x):
            break
        low, high = (shift, high) if pull > 0 else (low, shift)
        newton = shift + pull / inside
        shift = newton if low < newton < high else (low + high) / 2
    return median + reach * shift
