"""Read means, quantiles and hazards off curves."""

import numpy as np

from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.kaplan_meier import Curves
from fastastro._kernels.kaplan_meier.build import first_drop

# A product of many fractions that should equal a probability, such as 1/2, is this close to it.
_ROUNDING = 1e-11
_TINY = float(np.finfo(float).tiny)
_EXPONENT_BITS = np.uint64(0x7FF << 52)


@kernel
def restricted_means(curves: Curves, mean: np.ndarray, error: np.ndarray) -> None:
    """Each curve's mean and its error, with any probability left over put at the last time."""
    for c in range(len(mean)):
        first, last = curves.offsets[c], curves.offsets[c + 1] - 1
        if first == last:
            mean[c] = error[c] = np.nan
            continue
        steps = slice(first_drop(curves, c) - 1, last + 1)
        mean[c], error[c] = _mean_and_error(
            curves.time[steps],
            curves.survival[steps],
            curves.at_risk[steps],
            curves.detections[steps],
        )


@helper
def _mean_and_error(
    time: np.ndarray, survival: np.ndarray, at_risk: np.ndarray, detections: np.ndarray
) -> tuple[float, float]:
    """From the steps of one curve, the first of which comes just before its first drop.

    The mean is an area under the curve, and two steps covary by Greenwood's sum at the earlier.
    Times are taken in units of the largest, so that no difference or square leaves float64.
    """
    unit = _power_of_two_below(max(-time[1], time[-1], _TINY))
    scale = 1 / unit
    centre = scale * time[_first_at_most(survival, 1, len(time) - 1, 0.5)]
    moment = survival[-1] * (scale * time[-1] - centre)
    greenwood = covariance = variance = 0.0
    for step in range(1, len(time)):
        survivors = float(at_risk[step] - detections[step])
        survivors += survivors == 0
        term = detections[step] / (at_risk[step] * survivors)
        here = scale * time[step]
        moment += survival[step - 1] * term * survivors * (here - centre)
        greenwood += term
        area = survival[step] * (scale * time[step + 1] - here) if step + 1 < len(time) else 0.0
        variance += area * (2 * covariance + area * greenwood)
        covariance += area * greenwood
    return unit * (centre + moment), unit * np.sqrt(variance)


@helper(inline=True)
def _power_of_two_below(size: float) -> float:
    """Dividing by it rounds nothing."""
    return np.uint64(np.float64(size).view(np.uint64) & _EXPONENT_BITS).view(np.float64)


@helper
def _first_at_most(falling: np.ndarray, start: int, stop: int, level: float) -> int:
    """The first of ``falling[start:stop]`` that is at most ``level``, or else ``stop``."""
    while start < stop:
        middle = (start + stop) // 2
        if falling[middle] <= level:
            stop = middle
        else:
            start = middle + 1
    return start


@kernel
def quantiles(curves: Curves, levels: np.ndarray, time: np.ndarray, reached: np.ndarray) -> None:
    """The ``time[c, k]`` at which curve ``c`` falls through ``levels[k]``.

    If it runs along that level, this is the middle of the stretch. If it never falls below,
    or is never above, ``reached`` is false and the time is a bound.
    """
    for c in range(len(time)):
        for k, level in enumerate(levels):
            time[c, k], reached[c, k] = _quantile(curves, c, level)


@helper(inline=True)
def _quantile(curves: Curves, c: int, level: float) -> tuple[float, bool]:
    first, last = curves.offsets[c], curves.offsets[c + 1] - 1
    if first == last:
        return np.nan, False
    over, under = min(level + _ROUNDING, 1.0), max(level - _ROUNDING, 0.0)
    arrives = _first_at_most(curves.survival, first + 1, last, level + _ROUNDING)
    leaves = _first_at_most(curves.survival, arrives, last, under)
    middle = curves.time[arrives] / 2 + curves.time[leaves] / 2  # the sum could overflow
    return middle, curves.survival[first] >= over and curves.survival[last] <= under


@kernel
def medians(
    curves: Curves, sign: float, median: np.ndarray, bound: np.ndarray, is_open: np.ndarray
) -> None:
    """``sign`` times each median or its bound, and whether probability is left beyond an end."""
    for c in range(len(median)):
        time, reached = _quantile(curves, c, 0.5)
        value = sign * time + 0.0
        median[c], bound[c] = (value, np.nan) if reached else (np.nan, value)
        first, last = curves.offsets[c], curves.offsets[c + 1] - 1
        is_open[c] = curves.survival[first] < 1 or curves.survival[last] > 0


@kernel
def crossings(curves: Curves, edge: np.ndarray, levels: np.ndarray, time: np.ndarray) -> None:
    """The first ``time[c, k]`` at which an edge of the band is at most ``levels[k]``."""
    for c in range(len(time)):
        first, stop = curves.offsets[c], curves.offsets[c + 1]
        for k, level in enumerate(levels):
            step = first
            while step < stop and edge[step] > level:  # an edge can rise, so no bisection
                step += 1
            time[c, k] = (
                np.nan if stop == first + 1 else curves.time[step] if step < stop else np.inf
            )


@kernel
def locate(curves: Curves, times: np.ndarray, inclusive: bool, steps: np.ndarray) -> None:
    """The last step of each curve before each time, or at it too if ``inclusive``."""
    for c in range(len(steps)):
        for k, time in enumerate(times):
            step, stop = curves.offsets[c], curves.offsets[c + 1]
            while step + 1 < stop:
                middle = (step + stop) // 2
                if curves.time[middle] < time or (inclusive and curves.time[middle] == time):
                    step = middle
                else:
                    stop = middle
            steps[c, k] = step


@kernel
def cumulative_hazards(curves: Curves, reverse: bool, hazard: np.ndarray) -> None:
    """Sum each step's share of the probability that remains, forwards or from the last step."""
    survival = curves.survival
    for c in range(len(curves.offsets) - 1):
        first, last = curves.offsets[c], curves.offsets[c + 1] - 1
        if reverse:
            hazard[last] = survival[last]
            for step in range(last, first, -1):
                drop = survival[step - 1] - survival[step]
                hazard[step - 1] = hazard[step] + (drop / (1 - survival[step]) if drop else 0.0)
        else:
            hazard[first] = 1 - survival[first]
            for step in range(first + 1, last + 1):
                drop = survival[step - 1] - survival[step]
                hazard[step] = hazard[step - 1] + (drop / survival[step - 1] if drop else 0.0)
