"""The Kaplan-Meier and Turnbull estimators, straight from their definitions."""

from fractions import Fraction

import numpy as np


def cdf_with_upper_limits(values, is_limit, x):
    """P(X <= x) as an exact fraction, and Greenwood's error."""
    cdf, greenwood = Fraction(1), 0.0
    for value in np.unique(values[~is_limit & (values > x)]):
        at_risk = int(np.sum(values <= value))
        survivors = at_risk - int(np.sum(values[~is_limit] == value))
        cdf *= Fraction(survivors, at_risk)
        greenwood += 1 / survivors - 1 / at_risk if survivors else 0.0
    return cdf, float(cdf) * greenwood**0.5


def masses_with_upper_limits(values, is_limit):
    """Efron's redistribution: each limit hands its mass to the rows below it, in equal shares."""
    order = np.lexsort((~is_limit, values))
    mass = np.full(len(values), 1 / len(values))
    for rank in range(len(values) - 1, 0, -1):
        if is_limit[order[rank]]:
            mass[order[:rank]] += mass[order[rank]] / rank
            mass[order[rank]] = 0
    return mass


def self_consistent(values, upper, lower, passes=5000):
    """Turnbull's EM over every value, a point between each two, and one beyond each end.

    Returns the points, their masses, and which points each row may lie at.
    """
    distinct = np.unique(values)
    between = (distinct[1:] + distinct[:-1]) / 2
    points = np.sort([distinct[0] - 1, *distinct, *between, distinct[-1] + 1])
    side = np.sign(points - values[:, None])
    allowed = (side == (lower.astype(int) - upper)[:, None]).astype(float)
    mass = np.full(len(points), 1 / len(points))
    for _ in range(passes):
        mass = mass * (allowed.T @ (1 / (allowed @ mass))) / len(values)
    return points, mass, allowed


def covariance_of_masses(mass, allowed):
    """The inverse of the observed information of the masses that are not zero."""
    held = np.flatnonzero(mass > 0)
    free = np.zeros((len(mass), len(held) - 1))
    free[held[:-1], np.arange(len(held) - 1)], free[held[-1]] = 1, -1
    scores = allowed @ free / (allowed @ mass)[:, None]
    return free @ np.linalg.inv(scores.T @ scores) @ free.T
