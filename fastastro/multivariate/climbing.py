"""Run an EM algorithm to its fixed point, with squared extrapolation.

Varadhan & Roland 2008, Scandinavian Journal of Statistics 35, 335.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

# From parameters, to their log likelihood per row and the parameters one EM step on.
Step: TypeAlias = Callable[[np.ndarray], tuple[float, np.ndarray]]

_GROWTH = 4.0  # of the longest leap allowed, after one that succeeded


class Effort(NamedTuple):
    """When to stop, and whether to extrapolate."""

    tolerance: float
    max_iterations: int
    accelerate: bool = True


class Summit(NamedTuple):
    """Where a climb ended, and the log likelihood per row there."""

    point: np.ndarray
    height: float
    n_iterations: int
    converged: bool


def climb(step: Step, point: np.ndarray, effort: Effort) -> Summit:
    """Step on until two rounds in a row gain less than the tolerance."""
    height, ahead = step(point)
    n_steps, n_idle, reach = 0, 0, 1.0
    while n_steps < effort.max_iterations and n_idle < 2:
        behind, before = point, height
        point, (height, ahead) = ahead, step(ahead)
        n_steps += 1
        if effort.accelerate and n_steps + 2 <= effort.max_iterations:
            leap, length = _leap(behind, point, ahead, reach)
            landing = step(leap)[1]  # a plain step damps the fast modes that the leap stirred up
            reached, beyond = step(landing)
            n_steps += 2
            if reached >= height:
                point, height, ahead = landing, reached, beyond
                reach = max(reach, _GROWTH * length)
            else:
                reach = max(1.0, length / _GROWTH)
        n_idle = 0 if height - before >= effort.tolerance else n_idle + 1
    return Summit(point, height, n_steps, n_idle == 2)


def _leap(
    first: np.ndarray, second: np.ndarray, third: np.ndarray, reach: float
) -> tuple[np.ndarray, float]:
    """Where three points in a row are heading, and how many steps away that is."""
    stride, bend = second - first, third - 2 * second + first
    slowing = float(np.linalg.norm(bend))
    length = min(max(float(np.linalg.norm(stride)) / slowing, 1.0), reach) if slowing else 1.0
    return first + 2 * length * stride + length**2 * bend, length
