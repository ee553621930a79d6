"""The built-in statistics under any weights, which serve every other way of resampling.

A whole weight counts as so many copies of its row. Each array has one row a resample, or a single
row that all resamples share. Values are sorted by ``x``, unless only their moments are wanted.
"""

import numpy as np

from fastastro._kernels.bootstrap import Option, kendall
from fastastro._kernels.bootstrap.moments import correlation, moments
from fastastro._kernels.bootstrap.robust import BIWEIGHT_LOCATION, MAD, TRIMMED_MEAN
from fastastro._kernels.bootstrap.spearman import centred_ranks
from fastastro._kernels.jit import helper, kernel

QUANTILE = -1  # beside the kinds of `robust`


@kernel
def sums_of_products(x: np.ndarray, y: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """``out[:, r]`` is the mean of x, and the sums xx, yy and xy of deviations."""
    for r in range(out.shape[1]):
        sums = moments(x[r % len(x)], y[r % len(y)], weights[r % len(weights)])
        out[0, r], out[1, r], out[2, r], out[3, r] = sums.x, sums.xx, sums.yy, sums.xy


@kernel(allocates=True)
def spearman_rho(x: np.ndarray, y: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    n = x.shape[1]
    below, x_rank, y_rank = np.empty(n + 1), np.empty(n), np.empty(n)
    for r in range(len(out)):
        weight = weights[r % len(weights)]
        centred_ranks(x[r % len(x)], weight, below, x_rank)
        centred_ranks(y[r % len(y)], weight, below, y_rank)
        sums = moments(x_rank, y_rank, weight)
        out[r] = correlation(sums.xx, sums.yy, sums.xy)


@kernel(allocates=True)
def kendall_tau(x: np.ndarray, y: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    tree, scratch = kendall.new_tree(x.shape[1]), np.empty(x.shape[1])
    for r in range(len(out)):
        out[r] = kendall.tau(x[r % len(x)], y[r % len(y)], weights[r % len(weights)], tree, scratch)


@kernel(allocates=True)
def of_sorted(x: np.ndarray, weights: np.ndarray, option: Option, out: np.ndarray) -> None:
    """A quantile, the trimmed mean, the MAD or a biweight."""
    scratch = np.empty((2, x.shape[1]))
    for r in range(len(out)):
        values, weight, total = x[r % len(x)], weights[r % len(weights)], 0.0
        for each in weight:
            total += each
        total = np.rint(total)  # it is the number of rows, but for rounding
        if option.kind == QUANTILE:
            out[r] = _mean_between(values, weight, option.value * (total - 1), 1.0)
        elif option.kind == TRIMMED_MEAN:
            cut = np.floor(option.value * total)
            out[r] = _mean_between(values, weight, cut, total - 2 * cut)
        else:
            median = _mean_between(values, weight, (total - 1) / 2, 1.0)
            _sort_distances(values, weight, median, scratch[0], scratch[1])
            reach = option.value * _mean_between(scratch[0], scratch[1], (total - 1) / 2, 1.0)
            if option.kind == MAD or not reach:
                out[r] = median if option.kind == BIWEIGHT_LOCATION else reach
            else:
                out[r] = _biweight(values, weight, total, median, reach, option.kind)


@helper
def _mean_between(x: np.ndarray, weights: np.ndarray, start: float, length: float) -> float:
    """Lay the weights end to end, and average x over a stretch. Length 1 gives ``np.quantile``."""
    row, reached = 0, weights[0]
    while reached <= start and row + 1 < len(x):
        row += 1
        reached += weights[row]
    origin, total, left = x[row], 0.0, start + length - reached
    while left > 0 and row + 1 < len(x):
        row += 1
        total += (weights[row] if weights[row] < left else left) * (x[row] - origin)
        left -= weights[row]
    return origin + total / length


@helper
def _sort_distances(
    x: np.ndarray, weights: np.ndarray, centre: float, distances: np.ndarray, theirs: np.ndarray
) -> None:
    """The farthest of the rows that are left is always at one of their two ends."""
    low, high = 0, len(x) - 1
    for place in range(len(x) - 1, -1, -1):
        is_low = centre - x[low] > x[high] - centre
        row = low if is_low else high
        distances[place], theirs[place] = abs(x[row] - centre), weights[row]
        low, high = low + is_low, high - (not is_low)


@helper
def _biweight(
    x: np.ndarray, weights: np.ndarray, total: float, median: float, reach: float, kind: int
) -> float:
    top = bottom = 0.0
    for row in range(len(x)):
        u = (x[row] - median) / reach
        if abs(u) < 1:
            w = 1 - u * u
            pull = u * w * w
            top += weights[row] * (pull if kind == BIWEIGHT_LOCATION else pull * pull)
            bottom += weights[row] * w * (w if kind == BIWEIGHT_LOCATION else 1 - 5 * u * u)
    if kind == BIWEIGHT_LOCATION:
        return median + reach * top / bottom
    return reach * np.sqrt(total * top) / abs(bottom)
