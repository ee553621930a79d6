"""Estimators for samples with ``values >= bounds``, straight from their definitions."""

import numpy as np


def survival(values, bounds, x):
    """Lynden-Bell's P(X > x)."""
    return np.prod(
        [
            1 - np.sum(values == v) / np.sum((bounds <= v) & (v <= values))
            for v in np.unique(values[values <= x])
        ]
    )


def efron_petrosian(values, bounds, covariate):
    """The score, its variance and the comparable pairs, from each risk set's table of signs."""
    score = variance = pairs = 0
    for v in np.unique(values):
        at_risk = (bounds <= v) & (v <= values)
        leads = np.sign(covariate[at_risk] - covariate[at_risk, None]).sum(axis=1)
        n, tied = at_risk.sum(), np.sum(values == v)
        score += leads[values[at_risk] == v].sum()
        variance += leads.var() * tied * (n - tied) / max(n - 1, 1)
        pairs += tied * (n - tied)
    return score, variance, pairs
