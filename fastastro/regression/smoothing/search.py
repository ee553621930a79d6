"""Find the width of window with the least cross-validation score."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fastastro._core.parallel import report

_STEPS_AN_OCTAVE = 16
_SCAN = 8  # steps between the widths that are tried first
_REFINEMENTS = (4, 2, 1)
_MOST_RATIO = 2.0**40  # of the widths; beyond it lies only the way to a placeholder


class Scores(NamedTuple):
    """The widths that were tried, ascending, and the score of each."""

    widths: np.ndarray
    scores: np.ndarray

    @property
    def best(self) -> float:
        return float(self.widths[self.scores.argmin()])


NOT_TRIED = Scores(np.empty(0), np.empty(0))


def search(score: Callable[[float], float], narrowest: float, widest: float) -> Scores:
    """Scan the whole range, then close in on the best.

    The scan cannot stop early: for a curve of many cycles the score is flat down to the period.
    """
    widest = min(widest, _MOST_RATIO * narrowest)
    octaves = math.log2(widest / narrowest)
    last = max(math.floor(octaves * _STEPS_AN_OCTAVE + 1e-6), 0)
    scan = range(0, last + 1, _SCAN)
    tried: dict[int, float] = {}
    total = len(scan) + 2 * len(_REFINEMENTS)

    def record(step: int) -> None:
        if 0 <= step <= last:
            tried[step] = score(widest * 2 ** (-step / _STEPS_AN_OCTAVE))
            report("Choosing the window", len(tried), total)

    for step in scan:
        record(step)
    for distance in _REFINEMENTS:
        best = min(tried, key=tried.__getitem__)
        record(best - distance)
        record(best + distance)
    steps = np.array(sorted(tried, reverse=True))
    return Scores(widest * 2 ** (-steps / _STEPS_AN_OCTAVE), np.array([tried[s] for s in steps]))
