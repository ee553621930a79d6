"""Mixtures, medoids and peeling, one point and one trial at a time."""

import numpy as np
from scipy import special, stats
from scipy.spatial.distance import cdist


def expectation(points, noise, weights, means, covariances):
    """Each row's log likelihood, and by component its share and its truth's mean and covariance.

    NaN in ``points`` is a gap. These are equations 16 of Bovy, Hogg & Roweis (2011).
    """
    (n, d), k = points.shape, len(weights)
    logs, truths, spreads = np.zeros((n, k)), np.zeros((n, k, d)), np.zeros((n, k, d, d))
    for i, j in np.ndindex(n, k):
        seen = ~np.isnan(points[i])
        total = (covariances[j] + noise[i])[np.ix_(seen, seen)]
        offset = (points[i] - means[j])[seen]
        logs[i, j] = np.log(weights[j]) + stats.multivariate_normal.logpdf(offset, cov=total)
        gain = covariances[j][:, seen] @ np.linalg.inv(total)
        truths[i, j] = means[j] + gain @ offset
        spreads[i, j] = covariances[j] - gain @ covariances[j][seen]
    return special.logsumexp(logs, axis=1), special.softmax(logs, axis=1), truths, spreads


def em_step(points, noise, weights, means, covariances):
    _, shares, truths, spreads = expectation(points, noise, weights, means, covariances)
    counts = shares.sum(axis=0)
    means = np.einsum("nk,nkd->kd", shares, truths) / counts[:, None]
    spreads = spreads + (truths - means)[..., None] * (truths - means)[..., None, :]
    covariances = np.einsum("nk,nkab->kab", shares, spreads) / counts[:, None, None]
    return counts / len(points), means, covariances


def log_likelihood(points, noise, mean, covariance):
    """Of one normal distribution, without gaps, and but for a constant."""
    totals, offsets = covariance + noise, (points - mean)[:, :, None]
    squares = np.sum(offsets * np.linalg.solve(totals, offsets))
    return -0.5 * (squares + np.linalg.slogdet(totals)[1].sum())


def pam(points, k, metric):
    """The medoids, and each point's distance from the nearest."""
    distances, rows = cdist(points, points, metric), range(len(points))

    def cost(medoids):
        return distances[medoids].min(axis=0).sum()

    medoids = []
    for _ in range(k):
        medoids = min(([*medoids, row] for row in rows), key=cost)
    while True:
        swaps = ([*medoids[:m], row, *medoids[m + 1 :]] for m in range(k) for row in rows)
        if cost(best := min(swaps, key=cost)) >= cost(medoids) - 1e-9:
            return medoids, distances[medoids].min(axis=0)
        medoids = best


def peeled_means(points, response, share, least):
    """The mean of each box of PRIM's peeling, for points without equal values."""
    means = [response.mean()]
    while len(response) > least:
        cut = min(int(np.ceil(share * len(response))), len(response) - least)
        choices = [np.argsort(column)[cut:] for column in (*points.T, *-points.T)]
        kept = max(choices, key=lambda rows, response=response: response[rows].mean())
        points, response = points[kept], response[kept]
        means.append(response.mean())
    return means
