"""Slow twins of the robust lines."""

from itertools import combinations

import numpy as np


def inversions(values):
    return {(b, a) for a, b in combinations(values, 2) if a > b}


def pair_slopes(x, y):
    pairs = combinations(zip(x, y), 2)
    return sorted((y2 - y1) / (x2 - x1) for (x1, y1), (x2, y2) in pairs if x1 != x2)


def trimmed_loss(x, y, weights, kept, line):
    return np.sort(weights * (y - line[0] - line[1] * x) ** 2)[:kept].sum()


def least_trimmed_loss(x, y, weights, kept):
    """The least over every subset of rows."""
    losses = []
    for rows in map(list, combinations(range(len(x)), kept)):
        line = np.polyfit(x[rows], y[rows], 1, w=np.sqrt(weights[rows]))[::-1]
        losses.append(trimmed_loss(x, y, weights, kept, line))
    return min(losses)


def quantile_loss(x, y, weights, share, line):
    residuals = y - line[0] - line[1] * x
    return np.sum(weights * residuals * (share - (residuals < 0)))


def least_quantile_loss(x, y, weights, share):
    """The least over the lines through two points."""
    losses = []
    for i, j in combinations(range(len(x)), 2):
        if x[i] != x[j]:
            slope = (y[j] - y[i]) / (x[j] - x[i])
            losses.append(quantile_loss(x, y, weights, share, (y[i] - slope * x[i], slope)))
    return min(losses)
