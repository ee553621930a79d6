"""The shortest path through a band about a cdf, which has fewer modes than any other within it.

The string touches the band at knots: its top where the density rises (side 1), and its bottom where
it falls (side -1). As the band widens, knots straighten and let go one by one, and none comes back.
"""

from typing import NamedTuple

import numpy as np

from fastastro._kernels.jit import helper, kernel


class Knots(NamedTuple):
    """Room for each value's side (0 if it is no knot), neighbours, and half-width of letting go."""

    side: np.ndarray
    before: np.ndarray
    after: np.ndarray
    release: np.ndarray


@kernel
def least_radii(
    samples: np.ndarray, ranks: np.ndarray, modes: int, knots: Knots, out: np.ndarray
) -> None:
    """For each ascending sample, the least half-width in ranks that leaves ``modes`` modes."""
    for row in range(len(samples)):
        out[row] = _least_radius(samples[row], ranks, modes, knots)


@helper
def _least_radius(x: np.ndarray, ranks: np.ndarray, modes: int, knots: Knots) -> float:
    last = len(x) - 1
    side, before, after, release = knots
    side[0], side[last] = 1, -1
    for k in range(1, last):
        bend = _bend(x, ranks, k - 1, k, k + 1)
        side[k] = (bend > 0) - (bend < 0)
    peaks = previous = 0
    for k in range(1, last + 1):
        if side[k]:
            before[k], after[previous] = previous, k
            peaks += side[previous] > side[k]
            previous = k
    for k in range(last + 1):
        release[k] = _release(x, ranks, side, before[k], k, after[k])

    radius = 0.0
    while peaks > modes:
        k, least = 0, np.inf
        for other in range(last):
            if release[other] < least:
                k, least = other, release[other]
        if k == 0:  # only an overflow leaves no knot to go
            break
        radius, left, right = max(radius, least), before[k], after[k]
        peaks -= side[left] == side[right] == -side[k]
        side[k], release[k], after[left], before[right] = 0, np.inf, right, left
        release[left] = _release(x, ranks, side, before[left], left, right)
        release[right] = _release(x, ranks, side, left, right, after[right])
    return radius


@helper
def _bend(x: np.ndarray, y: np.ndarray, left: int, k: int, right: int) -> float:
    """The rise in slope at ``k``, times both widths, so that tied values divide nothing."""
    return (y[right] - y[k]) * (x[k] - x[left]) - (y[k] - y[left]) * (x[right] - x[k])


@helper
def _release(
    x: np.ndarray, ranks: np.ndarray, side: np.ndarray, left: int, k: int, right: int
) -> float:
    """The half-width at which the string runs straight through knot ``k``. The ends never go."""
    if k == 0 or k == len(x) - 1 or not side[k]:
        return np.inf
    rate = _bend(x, side, left, k, right)
    return -_bend(x, ranks, left, k, right) / rate if rate else np.inf
