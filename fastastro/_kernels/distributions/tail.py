"""Where an exponential tail starts: the place that leaves the least Kolmogorov distance."""

import math

import numpy as np

from fastastro._kernels.jit import helper, kernel


@kernel
def best_start(
    y: np.ndarray, rates: np.ndarray, starts: np.ndarray, best: int, least: float
) -> tuple[int, float]:
    """Which of ``starts`` in the ascending ``y`` beats the ``best`` so far, and its distance.

    The tail from ``y[i]`` falls at ``rates[i]``. Neighbouring tails fit worst at about the same
    row, so a look at that one row disposes of most of them.
    """
    worst = len(y) - 1
    for start in starts:
        worst = max(worst, start)
        distance, row = _distance(y[start:], rates[start], worst - start, least)
        worst = start + row
        if distance < least:
            best, least = start, distance
    return best, least


@helper
def _distance(y: np.ndarray, rate: float, worst: int, enough: float) -> tuple[float, int]:
    """The distance and its row, or the first that is ``enough``.

    Both curves rise, so a gap grows by at most one step a row, and rows far short can be skipped.
    """
    n = len(y)
    expected = -n * math.expm1(rate * (y[0] - y[worst]))
    most = max(worst + 1 - expected, expected - worst)
    for direction in (1, -1):
        row = 0 if direction > 0 else n - 1
        while 0 <= row < n and most < n * enough:
            expected = -n * math.expm1(rate * (y[0] - y[row]))
            gap = row + 1 - expected if direction > 0 else expected - row
            if gap > most:
                most, worst = gap, row
            row += direction * (1 + int(most - gap))
    return (most / n if most < n * enough else np.inf), worst
