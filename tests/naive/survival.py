"""The Kaplan-Meier estimator, straight from its definition."""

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
