"""Weighted log-rank scores of k groups, and their covariance."""

from typing import NamedTuple

import numpy as np

from fastastro._kernels.jit import helper, kernel

LOGRANK = 0
GEHAN = 1
PRENTICE = 2
FLEMING_HARRINGTON = 3
_SINGULAR = 1e-10  # the share of a variance that is left when the other groups explain it all


class Sample(NamedTuple):
    """Rows by ascending time. Groups are numbered from zero."""

    time: np.ndarray
    detected: np.ndarray
    group: np.ndarray


class Weight(NamedTuple):
    """How much each time counts. ``rho`` and ``gamma`` are Fleming and Harrington's powers."""

    kind: int
    rho: float = 0.0
    gamma: float = 0.0


class Sums(NamedTuple):
    """Each group's weighted excess of detections, and the hypergeometric covariance of those."""

    score: np.ndarray
    covariance: np.ndarray
    expected: np.ndarray
    at_risk: np.ndarray

    @classmethod
    def empty(cls, k: int) -> "Sums":
        return cls(np.empty(k), np.empty((k, k)), np.empty(k), np.empty(k))


@helper(inline=True)
def _weigh(weight: Weight, survival: float, at_risk: int, detections: int) -> tuple[float, float]:
    """The weight of one time, and the pooled survival after it."""
    if weight.kind == LOGRANK:
        return 1.0, survival
    if weight.kind == GEHAN:
        return float(at_risk), survival
    if weight.kind == PRENTICE:
        share = survival / (at_risk + 1)
        return share * at_risk, share * (at_risk + 1 - detections)
    w = survival**weight.rho * (1 - survival) ** weight.gamma
    return w, survival * (1 - detections / at_risk)


@kernel
def add_up(sample: Sample, weight: Weight, sums: Sums) -> float:
    """Fill ``sums``, and return the sum of the squares of the rows' own scores.

    The usual covariance takes k² products at each time. But it is also a sum over pairs of rows,
    of a running total at the time when the first of them leaves, which takes only k a row.
    """
    time, detected, group = sample
    score, covariance, expected, at_risk = sums
    n, k = len(time), len(score)
    for g in range(k):
        score[g] = expected[g] = at_risk[g] = 0
        for h in range(k):
            covariance[g, h] = 0
    for own in group:
        at_risk[own] += 1

    survival, hazard, weighted_hazard, a_pair, squares = 1.0, 0.0, 0.0, 0.0, 0.0
    start = detections = 0
    for last in range(n):
        row = np.uint64(last)  # an unsigned index needs no test for counting from the end
        detections += detected[row]
        if last + 1 < n and time[row + np.uint64(1)] == time[row]:
            continue
        left = n - start
        w, survival = _weigh(weight, survival, left, detections)
        rate = detections / left
        spread = w * w * rate * (left - detections)
        hazard, weighted_hazard = hazard + rate, weighted_hazard + w * rate
        a_pair, squares = a_pair + spread / (left * max(left - 1, 1)), squares + spread
        for tied in range(start, last + 1):
            g = group[np.uint64(tied)]
            score[g] += w * detected[np.uint64(tied)] - weighted_hazard
            expected[g] += hazard
            at_risk[g] -= 1
            for h in range(k):
                covariance[g, h] += a_pair * at_risk[h]
        start, detections = last + 1, 0
    _pairs_to_covariance(covariance)
    return squares


@helper
def _pairs_to_covariance(pairs: np.ndarray) -> None:
    for g in range(len(pairs)):
        pairs[g, g] = 0
        for h in range(g):
            both = pairs[g, h] + pairs[h, g]
            pairs[g, h] = pairs[h, g] = -both
            pairs[g, g] += both
            pairs[h, h] += both


@kernel
def chi_square(sums: Sums) -> float:
    """The scores' quadratic form, over the groups that add something. It uses ``sums`` up."""
    score, covariance, _, least = sums
    total, k = 0.0, len(score)
    for g in range(k):
        least[g] = _SINGULAR * covariance[g, g]
    for g in range(k - 1):
        if covariance[g, g] <= least[g]:
            continue
        total += score[g] ** 2 / covariance[g, g]
        for h in range(g + 1, k - 1):
            factor = covariance[g, h] / covariance[g, g]
            score[h] -= factor * score[g]
            for other in range(h, k - 1):
                covariance[h, other] -= factor * covariance[g, other]
    return total
