"""Fit the kernel's outline to the clusters of a catalog.

The covariance of clustered points is that of their footprint: on a strip of sky it is a needle,
however round the clusters are. Only the score can tell what the clusters look like.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from fastastro.density.least_squares import least_squares_score
from fastastro.density.sample import Ellipsoid, Sample
from fastastro.density.search import Problem
from fastastro.density.shapes import Shape
from fastastro.density.walls import Walls

MOST_DIMENSIONS = 3  # the moves multiply with the dimensions, and each costs more
MOST_ROWS = 2**14
_MOST_SWEEPS = 16
_FACTOR = 2 ** (1 / 3)
_SIGNIFICANCE = 0.05  # of the score's noise, nearly all of which two near outlines share


def fit_outline(
    sample: Sample, walls: Walls, center: np.ndarray, kernel: Ellipsoid, workers: int | None
) -> Ellipsoid:
    """Stretch ``kernel`` for as long as the least-squares score of a Gaussian clearly improves."""
    d = len(center)

    def score_of(trial: Ellipsoid) -> tuple[float, float]:
        points = Sample(trial.rounded(sample.points, center), sample.weights)
        inside = walls.rounded(trial, center)
        if trial.is_flat or inside.widest_kernel < 1:
            return math.inf, 0.0
        score = least_squares_score(Problem(points, Shape("gaussian", d), inside, 1, 1, workers))
        value, volume = score.at(1), math.exp(trial.log_volume - kernel.log_volume)
        return value / volume, score.noise(1, value) / volume

    best, (least, noise) = kernel, score_of(kernel)
    for _ in range(_MOST_SWEEPS):
        before = best
        for move in _moves(walls.bounded):
            trial = best.transformed(move)
            value, trial_noise = score_of(trial)
            if value < least - _SIGNIFICANCE * noise:
                best, least, noise = trial, value, trial_noise
        if best is before:
            break
    return best


def _moves(bounded: np.ndarray) -> Iterator[np.ndarray]:
    """Maps that stretch or squeeze one direction: an axis or, away from walls, a diagonal."""
    axes = np.eye(len(bounded))
    pairs = itertools.combinations(axes[~bounded], 2)
    diagonals = [(a + sign * b) / math.sqrt(2) for a, b in pairs for sign in (1, -1)]
    for direction in (*axes, *diagonals):
        for factor in (1 / _FACTOR, _FACTOR):
            yield axes + (factor - 1) * np.outer(direction, direction)
