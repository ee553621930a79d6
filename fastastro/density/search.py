"""Find the bandwidth with the least score."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fastastro.density.sample import Sample
from fastastro.density.shapes import Shape
from fastastro.density.walls import Walls

STAGE = "Choosing the bandwidth"
_OCTAVES_PAST_BEST = 3
_MOST_OCTAVES = 48
_SIGNIFICANCE = 2  # standard deviations of the score
_PRECISION = 2e-3  # of the bandwidth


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
    """Every bandwidth tried, ascending, its score, and the one chosen."""

    bandwidths: np.ndarray
    scores: np.ndarray
    best: float


class Score(NamedTuple):
    """The score at a bandwidth, and how far chance moves it there, given the score."""

    at: Callable[[float], float]
    noise: Callable[[float, float], float] = lambda bandwidth, score: 0.0


def search(score: Score, widest: float, per_octave: int) -> Curve:
    """Scan down from ``widest``, since the score has local minima, and polish the best."""
    from scipy.optimize import minimize_scalar

    def bandwidth_at(step: Any) -> Any:
        return widest * 2.0 ** (-step / per_octave)

    def record(step: float) -> float:
        tried[step] = score.at(bandwidth_at(step))
        return tried[step]

    tried: dict[float, float] = {}
    scan = _scan(record, per_octave)
    best = int(scan.argmin())
    margin = _SIGNIFICANCE * score.noise(bandwidth_at(best), scan[best])
    best = _wider_rival(scan, best, margin, per_octave)
    tolerance = {"xatol": _PRECISION * per_octave / math.log(2)}
    polished = minimize_scalar(record, bounds=(max(best - 1, 0), best + 1), options=tolerance).x
    steps = np.array(sorted(tried, reverse=True), float)
    chosen = min(best, polished, key=tried.__getitem__)
    return Curve(
        bandwidth_at(steps), np.array([tried[step] for step in steps]), bandwidth_at(chosen)
    )


def _scan(score_at: Callable[[int], float], per_octave: int) -> np.ndarray:
    """Go well past the best so far, and on while the score improves: the sign of a narrow peak."""
    scores, best = [], 0
    for step in range(_MOST_OCTAVES * per_octave):
        scores.append(score_at(step))
        if scores[step] < scores[best]:
            best = step
        is_past = step >= best + _OCTAVES_PAST_BEST * per_octave
        if is_past and scores[step] >= scores[step - per_octave]:
            break
    return np.array(scores)


def _wider_rival(scan: np.ndarray, best: int, margin: float, per_octave: int) -> int:
    """A minimum at least twice as wide that is within ``margin`` of the best, or else the best.

    Chance digs minima at small bandwidths that are deeper than the true one (Hall & Marron 1991).
    """
    near = -(-per_octave // 3)
    for step in range(best - per_octave + 1):
        is_minimum = scan[step] == scan[max(step - near, 0) : step + near + 1].min()
        if is_minimum and scan[step] < scan[best] + margin:
            return step
    return best
