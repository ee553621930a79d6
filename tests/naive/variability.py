"""Blocks without pruning, change points one split at a time, and sums over stored pairs."""

from itertools import pairwise

import numpy as np
from scipy.special import eval_hermitenorm, xlogy


def poisson(weight, total):
    return xlogy(total, total / weight)


def binomial(trials, total):
    return poisson(trials, total) + poisson(trials, trials - total)


def gaussian(weight, total):
    return total * total / (2 * weight)


def best_starts(weight, total, likelihood, penalty):
    best, partitions = [0.0], [[]]
    for stop in range(1, len(weight) + 1):
        sums = (np.cumsum(column[:stop][::-1])[::-1] for column in (weight, total))
        fitness = np.array(best) + likelihood(*sums) - penalty
        start = int(fitness.argmax())
        best.append(fitness[start])
        partitions.append([*partitions[start], start])
    return partitions[-1]


def chi_square_falls(t, y, dy):
    def chi_square(rows):
        return np.sum(((y[rows] - np.average(y[rows], weights=dy[rows] ** -2)) / dy[rows]) ** 2)

    return [
        chi_square(t == t) - chi_square(t < at) - chi_square(t >= at) for at in np.unique(t)[1:]
    ]


def pairs_in_bins(t, other_t, edges, keep):
    lags = other_t - t[:, None]
    return [np.nonzero(keep & (lags >= low) & (lags < high)) for low, high in pairwise(edges)]


def edelson_krolik(first, second, edges):
    """Rows of counts, mean lag, correlation, error and Pearson's r."""
    (t, a, da), (other_t, b, db) = first, second
    keep = ~np.eye(len(t), dtype=bool) if first is second else True
    scale = np.sqrt((a.var() - np.mean(da**2)) * (b.var() - np.mean(db**2)))
    rows = []
    for i, j in pairs_in_bins(t, other_t, edges, keep):
        terms = (a[i] - a.mean()) * (b[j] - b.mean()) / scale
        row = [len(i)] + [np.nan] * 4
        if len(i):
            row[1:3] = np.mean(other_t[j] - t[i]), terms.mean()
        if len(i) > 1:
            row[3] = np.sqrt(np.sum((terms - terms.mean()) ** 2)) / (len(i) - 1)
        if len(i) > 2 and np.ptp(a[i]) and np.ptp(b[j]):
            row[4] = np.corrcoef(a[i], b[j])[0, 1]
        rows.append(row)
    return np.transpose(rows)


def structure_function(t, y, dy, edges, order):
    """Rows of counts, mean lag, mean power, and for an even order its noise-free estimate."""
    rank = np.argsort(np.argsort(t))
    rows = []
    for i, j in pairs_in_bins(t, t, edges, rank[:, None] < rank):
        change, error = y[j] - y[i], np.hypot(dy[i], dy[j])
        hermite = error**order * eval_hermitenorm(int(order), change / error)
        means = np.mean([t[j] - t[i], np.abs(change) ** order, hermite], 1) if len(i) else np.nan
        rows.append([len(i), *np.broadcast_to(means, 3)])
    return np.transpose(rows)


def interpolated_correlation(first, second, ends, weights, lags):
    def one_way(curve, other, lag):
        times = curve.t + lag
        steps = np.r_[np.inf, np.diff(other.t), np.inf]
        seen = steps[np.searchsorted(other.t, times)] <= other.longest_step
        seen |= np.isin(times, other.t)
        weight = seen * weights[np.searchsorted(ends, times - lag / 2)]
        covariance = np.cov(curve.y, np.interp(times, other.t, other.y), aweights=weight)
        return covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])

    return [(one_way(first, second, lag) + one_way(second, first, -lag)) / 2 for lag in lags]
