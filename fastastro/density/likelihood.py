"""The likelihood cross-validation score (Habbema, Hermans & van den Broek 1974; Duin 1976)."""

import math

import numpy as np

from fastastro.density.search import STAGE, Problem, Score
from fastastro.density.sums import sums_over

# A point that no other reaches would have the score follow its distance alone, or be infinite. Its
# density counts as this fraction of what it would give itself at the normal-reference bandwidth.
_FLOOR = 1e-6
_ROUNDING = 1e-8  # of a point's own term: what is left after taking that term out may be noise
_TINY = float(np.finfo(float).tiny)


def likelihood_score(problem: Problem) -> Score:
    """Minus the mean log of each point's density, estimated from the others, at any bandwidth."""
    (points, weights), shape = problem.sample, problem.shape
    sums = sums_over(problem.sample, shape, problem.workers, STAGE)
    total_weight = weights.sum()
    shares = weights / total_weight
    constant = np.sum(shares * np.log(total_weight - weights)) - shape.log_peak

    def score(bandwidth: float) -> float:
        log_sums = sums.log_sums(points, bandwidth)
        others = np.exp(log_sums) - weights
        for rows, images in problem.walls.images(points, shape.radius * bandwidth):
            own = shape.height(np.linalg.norm(images - points[rows], axis=1) / bandwidth)
            mirrored = np.exp(sums.log_sums(images, bandwidth, log_sums[rows]))
            others[rows] += mirrored - weights[rows] * own
        others[others < _ROUNDING * weights] = 0
        floor = _FLOOR * (bandwidth / problem.reference) ** shape.dimensions * weights
        mean_log = (shares * np.log(np.maximum(others, floor + _TINY))).sum()
        return float(constant + shape.dimensions * math.log(bandwidth) - mean_log)

    return Score(score)
