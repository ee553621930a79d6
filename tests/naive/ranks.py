"""Rank tests and regressions with limits, straight from their definitions.

Where there are ``time`` and ``detected``, limits are lower limits.
"""

from itertools import permutations

import numpy as np


def logrank(time, detected, group, weight):
    """The scores and their covariance, for a ``weight(rows at risk, survival so far)``."""
    k = group.max() + 1
    score, covariance, survival = np.zeros(k), np.zeros((k, k)), 1.0
    for t in np.unique(time[detected]):
        at_risk, now = time >= t, detected & (time == t)
        n, d = at_risk.sum(), now.sum()
        share, w = np.bincount(group, at_risk, k) / n, weight(n, survival)
        score += w * (np.bincount(group, now, k) - d * share)
        covariance += w**2 * d * (n - d) / max(n - 1, 1) * (np.diag(share) - np.outer(share, share))
        survival *= 1 - d / n
    return score, covariance


def logrank_chi_square(time, detected, group, weight=lambda n, survival: 1):
    score, covariance = logrank(time, detected, group, weight)
    return score @ np.linalg.pinv(covariance, rcond=1e-10) @ score


def every_logrank_chi_square(time, detected, group):
    labellings = set(permutations(group.tolist()))
    return np.array([logrank_chi_square(time, detected, np.array(each)) for each in labellings])


def _curve(time, leaves, at_risk_at):
    """Kaplan-Meier's values and probabilities, with what is left over at infinity."""
    values, masses, survival = [], [], 1.0
    for t in np.unique(time[leaves]):
        rate = np.sum(leaves & (time == t)) / at_risk_at(t)
        values, masses = [*values, t], [*masses, survival * rate]
        survival *= 1 - rate
    return np.array([*values, np.inf]), np.array([*masses, survival])


def imputed_chi_square(time, detected, group, rng):
    """One draw, with true values shuffled and each group keeping its limits."""

    def draw(curve, allowed):
        values, masses = curve
        return rng.choice(values, p=masses * allowed(values) / np.sum(masses * allowed(values)))

    pooled = _curve(time, detected, lambda t: np.sum(time >= t))
    truth, limit = time.copy(), time.copy()
    for row, (t, own) in enumerate(zip(time, group[:, None] == group)):
        if detected[row]:
            curve = _curve(
                time,
                own & ~detected,
                lambda s, own=own: np.sum(own & ((time > s) | (time == s) & ~detected)),
            )
            limit[row] = min(draw(curve, lambda values, t=t: values >= t), time.max())
        else:
            truth[row] = draw(pooled, lambda values, t=t: values > t)
    truth = rng.permutation(truth)
    return logrank_chi_square(np.minimum(truth, limit), truth <= limit, group)


def definite_order(values, upper, lower):
    """1 where row i is surely above row j, -1 where surely below, and 0 where unknown."""
    a, b = values[:, None], values
    above = ~upper[:, None] & ~lower & ((a > b) | (a == b) & (lower[:, None] | upper))
    return above.astype(int) - above.T


def kendall(a, b):
    """Tau, and the deviate of Isobe, Feigelson & Nelson, from two matrices of orders."""
    n = len(a)
    pairs = [np.sum(m**2) for m in (a, b)]
    triples = [np.einsum("ij,ik->", m, m) - np.sum(m**2) for m in (a, b)]
    variance = 4 * np.prod(triples) / (n * (n - 1) * (n - 2)) + 2 * np.prod(pairs) / (n * (n - 1))
    return np.sum(a * b) / (n * (n - 1)), np.sum(a * b) / np.sqrt(variance)


def kendall_by_risk_sets(a, time, detected):
    """The deviate when each detection may fall on any row at risk. The times have no ties."""
    total = variance = 0
    for row in np.flatnonzero(detected):
        at_risk = time >= time[row]
        total -= a[row, at_risk].sum()
        variance += np.mean(a[at_risk][:, at_risk].sum(axis=1) ** 2)
    return total / np.sqrt(variance)


def partial_kendall(a, b, c):
    """Akritas & Siebert's tau, and its error by deleting each row in turn."""

    def tau(keep):
        xy, xz, yz = (
            kendall(p[keep][:, keep], q[keep][:, keep])[0] for p, q in ((a, b), (a, c), (b, c))
        )
        return (xy - xz * yz) / np.sqrt((1 - xz**2) * (1 - yz**2))

    rows = np.arange(len(a))
    return tau(rows), np.std([tau(rows != row) for row in rows]) * np.sqrt(len(a) - 1)


def cox_log_likelihood(coefficients, x, time, detected, efron):
    hazard, total = np.exp(x @ coefficients), 0.0
    for t in np.unique(time[detected]):
        tied = hazard[detected & (time == t)]
        gone = efron * np.arange(len(tied)) / len(tied)
        total += np.log(tied / (hazard[time >= t].sum() - gone * tied.sum())).sum()
    return total


def theil_sen(x, time, detected):
    """The middle of the slopes at which the concordance with the residuals changes sign."""
    i, j = np.nonzero(x[:, None] < x)
    slopes = np.unique((time[j] - time[i]) / (x[j] - x[i]))
    between = np.concatenate([[slopes[0] - 1], (slopes[1:] + slopes[:-1]) / 2, [slopes[-1] + 1]])
    none = np.zeros(len(x), bool)
    by_x = definite_order(x, none, none)
    tau = np.array([np.sum(by_x * definite_order(time - b * x, none, ~detected)) for b in between])
    return (slopes[np.argmax(tau <= 0) - 1] + slopes[np.argmax(tau < 0) - 1]) / 2


def buckley_james_step(slopes, x, time, detected):
    """The intercept and slopes after one more round."""
    residual = time - x @ slopes
    detected = detected | (residual == residual.max())
    values, masses = (c[:-1] for c in _curve(residual, detected, lambda t: np.sum(residual >= t)))
    filled = [
        r if known else np.average(values, weights=masses * (values > r))
        for r, known in zip(residual, detected)
    ]
    return np.linalg.lstsq(np.column_stack([np.ones(len(x)), x]), x @ slopes + filled)[0]


def redistribute(boxes, detections, counts):
    """One round of sharing each box's rows among the cells, by their overlap with it."""
    result = detections.copy()
    for left, right, bottom, top, rows in boxes:
        across, up = (
            np.diff(np.clip(np.arange(cells + 1), low, high))
            for cells, low, high in zip(counts.shape, (left, bottom), (right, top))
        )
        inside = counts * np.outer(across, up)
        result += rows * inside / inside.sum()
    return result
