"""Find the bandwidth with the least score."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fastastro.density.sample import Sample
from fastastro.density.shapes import Shape
from fastastro.density.walls import Walls

STAGE = "Choosing the bandwidth"
_OCTAVES_PAST_BEST = 3
_MOST_OCTAVES = 48


class Problem(NamedTuple):
    """What a score is made from, in coordinates in which the kernel is round."""

    sample: Sample
    shape: Shape
    walls: Walls
    reference: float  # the best bandwidth if the sample were normal
    widest: float  # the greatest bandwidth to try
    workers: int | None

    @property
    def reach(self) -> float:
        """The greatest distance at which a pair can matter."""
        return self.widest * self.shape.overlap_radius


class Curve(NamedTuple):
    """Every bandwidth tried, ascending, and its score."""

    bandwidths: np.ndarray
    scores: np.ndarray

    @property
    def best(self) -> float:
        return float(self.bandwidths[self.scores.argmin()])


def search(score: Callable[[float], float], widest: float, per_octave: int) -> Curve:
    """Scan down from ``widest``, since the score has local minima, and polish the lowest.

    The scan ends well past the best so far, and only where the score is getting worse. A score that
    improves again there is the sign of a narrow peak.
    """
    from scipy.optimize import minimize_scalar

    scores: dict[float, float] = {}

    def at(step: float) -> float:
        scores[step] = score(widest * 2.0 ** (-step / per_octave))
        return scores[step]

    best = 0
    for step in range(_MOST_OCTAVES * per_octave):
        if at(step) < scores[best]:
            best = step
        is_past = step >= best + _OCTAVES_PAST_BEST * per_octave
        if is_past and scores[step] >= scores[step - per_octave]:
            break
    tolerance = 2e-3 * per_octave / math.log(2)
    minimize_scalar(at, bounds=(max(best - 1, 0), best + 1), options={"xatol": tolerance})
    steps = np.array(sorted(scores, reverse=True), float)
    return Curve(widest * 2.0 ** (-steps / per_octave), np.array([scores[step] for step in steps]))
