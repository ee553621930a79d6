"""Errors from the observed information of the cells that hold mass (Turnbull 1974).

With limits in one direction these are Greenwood's.
"""

import math

import numpy as np

from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.turnbull import Cells, Spread


@kernel
def find_spread(cells: Cells, spread: Spread) -> None:
    """Invert the tridiagonal information as far as its diagonal and the links along it."""
    for g in range(len(cells.offsets) - 1):
        first, stop = cells.offsets[g], cells.offsets[g + 1]
        later = 0.0  # the variance of `above` at this cell, from the rows beyond it alone
        for j in range(stop - 1, first - 1, -1):
            own = cells.mass[j] ** 2 / cells.detections[j] if cells.mass[j] > 0 else 0.0
            spread.link[j] = later / (later + own)
            spread.variance[j] = 1 / (1 / later + 1 / own)  # given the cell before
            if j > first:
                later = 1 / (1 / (later + own) + _information_of_limits(cells, j - 1))
        for j in range(first + 1, stop):
            spread.variance[j] += spread.link[j] ** 2 * spread.variance[j - 1]


@helper(inline=True)
def _information_of_limits(cells: Cells, j: int) -> float:
    return cells.uppers[j] / cells.below[j] ** 2 + cells.lowers[j] / cells.above[j] ** 2


@kernel
def restricted_means(
    cells: Cells, spread: Spread, ends: np.ndarray, mean: np.ndarray, error: np.ndarray
) -> None:
    """Each group's mean and its error, with what lies beyond its two ``ends`` put at them."""
    for g in range(len(mean)):
        first, last = cells.offsets[g], cells.offsets[g + 1] - 1
        if last < first:
            mean[g] = error[g] = np.nan
            continue
        lowest, highest = max(cells.time[first], ends[0, g]), min(cells.time[last], ends[1, g])
        unit = max(abs(lowest), abs(highest), 1e-300)  # so that no square leaves float64
        middle = first
        while cells.above[middle] > 0.5:
            middle += 1
        centre = min(max(cells.time[middle], lowest), highest)
        moment = variance = covariance = 0.0
        for j in range(first, last + 1):
            here = max(min(cells.time[j], highest), lowest)
            moment += cells.mass[j] * (here / 2 - centre / 2)
            if j < last:
                width = (min(cells.time[j + 1], highest) / 2 - here / 2) / unit
                covariance *= spread.link[j]
                variance += width * (2 * covariance + width * spread.variance[j])
                covariance += width * spread.variance[j]
        mean[g], error[g] = centre + moment + moment, 2 * math.sqrt(variance) * unit
