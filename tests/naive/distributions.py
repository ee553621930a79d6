"""Slow, obvious twins of the kernels that fit and test distributions."""

from itertools import chain, combinations

import numpy as np
from scipy import integrate, optimize, special, stats


def quadrant_distance(first, second):
    def widest(origins):
        return max(
            abs(
                ((first - origin) * signs > 0).all(axis=1).mean()
                - ((second - origin) * signs > 0).all(axis=1).mean()
            )
            for origin in origins
            for signs in ((1, 1), (1, -1), (-1, 1), (-1, -1))
        )

    return (widest(first) + widest(second)) / 2


def power_law_start(values):
    def distance(start):
        tail = np.sort(np.log(values[values >= start] / start))
        cdf, steps = -np.expm1(-tail / tail.mean()), np.arange(len(tail) + 1) / len(tail)
        return max((steps[1:] - cdf).max(), (cdf - steps[:-1]).max())

    starts = [x for x in np.unique(values)[:-1] if (values >= x).sum() >= 10]
    return min(starts, key=distance)


def schechter_mass(a, low, high):
    def density(z):
        return np.exp(a * z - np.exp(z))

    return integrate.quad(density, low, min(high, 7), epsabs=0, epsrel=1e-12, limit=200)[0]


def ratio_quantile(q, counts, backgrounds):
    """Each mean is a mixture of gammas, one for each number of counts that were the source's."""
    shapes, weights = [], []
    for n, background in zip(counts, backgrounds):
        own = np.arange(n + 1)
        log = background.logpmf(n - own) + special.gammaln(own + 0.5) - special.gammaln(own + 1)
        shapes.append(own + 0.5)
        weights.append(special.softmax(log))

    def excess(log_ratio):
        chances = special.betainc(shapes[0][:, None], shapes[1], special.expit(log_ratio))
        return weights[0] @ chances @ weights[1] - q

    return np.exp(optimize.brentq(excess, -30, 30, xtol=1e-10))


def critical_bandwidth(values, low, high):
    x = np.linspace(low, high, 1500)

    def is_unimodal(bandwidth):
        rising = np.diff(stats.norm.pdf(x[:, None], values, bandwidth).sum(axis=1)) > 0
        return 1 - 2 * (rising[1:] > rising[:-1]).any()

    return optimize.bisect(is_unimodal, (high - low) / 40, high - low, rtol=1e-4)


def dip(x, modes):
    """The distance to the nearest cdf with ``modes`` modes, for every choice of where it turns."""
    n, ranks, widths = len(x), np.arange(len(x)), np.diff(x)[:, np.newaxis] / np.ptp(x)
    rises = np.diff(np.identity(n), axis=0)
    bends = rises[1:] * widths[:-1] - rises[:-1] * widths[1:]
    band = np.column_stack([np.vstack([np.identity(n), -np.identity(n)]), -np.ones(2 * n)])
    least = np.inf
    for turns in chain(*(combinations(range(n - 1), 2 * k + 1) for k in range(modes))):
        sides = (-1) ** np.searchsorted(turns, ranks[:-2], "right")[:, np.newaxis]
        shape = np.pad(np.vstack([-sides * bends, -rises]), [(0, 0), (0, 1)])
        limits = np.concatenate([ranks, -ranks, np.zeros(len(shape))])
        found = optimize.linprog(
            np.identity(n + 1)[-1], np.vstack([band, shape]), limits, bounds=(None, None)
        )
        least = min(least, found.fun)
    return (least + 0.5) / n
