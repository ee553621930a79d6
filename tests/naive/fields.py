"""Fields, from dense matrices."""

import numpy as np


def distances(points, others):
    return np.linalg.norm(points[:, np.newaxis] - others, axis=-1)


def lag_sums(points, values, edges, on_sky=False):
    """By bin: pairs, mean separation, semivariance and the mean root of the differences."""
    first, second = np.triu_indices(len(points), 1)
    apart, steps = distances(points, points)[first, second], np.abs(values[first] - values[second])
    apart = np.degrees(2 * np.arcsin(apart / 2)) if on_sky else apart
    terms = (None, apart, steps**2 / 2, np.sqrt(steps))
    bins = np.searchsorted(edges, apart, side="right")
    counts, *sums = (np.bincount(bins, term, len(edges) + 1)[1:-1] for term in terms)
    return counts, *(sums / np.where(counts, counts, np.nan))


def moran(values, weights):
    z = values - values.mean()
    return len(z) / weights.sum() * (z @ weights @ z) / (z @ z)


def geary(values, weights):
    squares = np.subtract.outer(values, values) ** 2
    return (weights * squares).sum() / (2 * weights.sum() * values.var(ddof=1))


def krige(points, values, noise, target, covariance, terms):
    """The estimate and the field's variance, with Lagrange multipliers for ``terms(points)``."""
    trend = terms(points)
    matrix = covariance(distances(points, points)) + np.diag(noise)
    matrix = np.block([[matrix, trend], [trend.T, np.zeros((trend.shape[1],) * 2)]])
    target = target[np.newaxis]
    wanted = np.append(covariance(distances(points, target)), terms(target))
    weights = np.linalg.solve(matrix, wanted)
    return weights[: len(values)] @ values, covariance(0.0) - weights @ wanted


def local_regression(x, y, points, radii):
    """Coefficients, their standard errors and the hat matrix."""
    design = np.column_stack([np.ones(len(y)), x])
    weights = np.maximum(1 - (distances(points, points) / radii[:, np.newaxis]) ** 2, 0) ** 2
    maps = np.array([np.linalg.solve(design.T * w @ design, design.T * w) for w in weights])
    hat = np.einsum("ia,iaj->ij", design, maps)
    variance = ((y - hat @ y) ** 2).sum() / ((np.eye(len(y)) - hat) ** 2).sum()
    return maps @ y, np.sqrt(variance * (maps**2).sum(axis=2)), hat
