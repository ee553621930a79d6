"""The product-limit estimator, in its textbook form: times, some of which are lower limits.

Upper limits are lower limits of the negated values.
"""

from typing import NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd.elementary import exp, log
from fastastro._kernels.simd.padded import WIDTH

# A product of many fractions that should equal a probability, such as 1/2, is this close to it.
_ROUNDING = 1e-11


class Curves(NamedTuple):
    """Step functions, end to end: curve ``c`` is steps ``offsets[c]`` to ``offsets[c + 1]``.

    A curve opens with a step at minus infinity, and then has one for each distinct time. A curve
    without a detection has only that first step, filled with NaN.
    """

    offsets: np.ndarray
    time: np.ndarray
    at_risk: np.ndarray  # the rows at this time or later
    detections: np.ndarray  # those detected at this time
    survival: np.ndarray  # P(T > time)
    error: np.ndarray
    low: np.ndarray
    high: np.ndarray


@kernel
def split(
    values: np.ndarray,
    is_limit: np.ndarray,
    sign: float,
    offsets: np.ndarray,
    times: np.ndarray,
    cuts: np.ndarray,
) -> None:
    """Write ``sign * values`` to ``times``, each group's detections before its limits.

    ``cuts`` receives the offsets of those parts, two a group.
    """
    for g in range(len(offsets) - 1):
        front, back = offsets[g], offsets[g + 1] - 1
        for row in range(offsets[g], offsets[g + 1]):
            # Writing to both ends and keeping one avoids a branch that cannot be predicted.
            times[front] = times[back] = sign * values[row] + 0.0
            front += 1 - is_limit[row]
            back -= is_limit[row]
        cuts[2 * g + 1] = front
        cuts[2 * g + 2] = offsets[g + 1]


@kernel
def product_limit(times: np.ndarray, cuts: np.ndarray, curves: Curves) -> None:
    """Fill ``curves`` from split and sorted times, but for the band.

    ``error`` receives Greenwood's sum, which `add_band` turns into the error.
    """
    for c in range(len(cuts) // 2):
        detected = times[cuts[2 * c] : cuts[2 * c + 1]]
        limits = times[cuts[2 * c + 1] : cuts[2 * c + 2]]
        first = curves.offsets[c]
        curves.time[first] = -np.inf
        curves.at_risk[first] = len(detected) + len(limits)
        curves.detections[first] = 0
        curves.survival[first] = 1.0 if len(detected) else np.nan
        curves.error[first] = 0.0
        last = _merge(detected, limits, curves, first) if len(detected) else first
        curves.offsets[c + 1] = last + 1


@helper
def _merge(detected: np.ndarray, limits: np.ndarray, curves: Curves, step: int) -> int:
    """Write a step for each distinct time, after ``step``. Returns the last.

    No branch asks whether a row is a limit, and the next rows are loaded before they are needed.
    Tied rows write the same step again. Unsigned indices skip the test for negative ones.
    """
    n, i, j = len(detected) + len(limits), 0, 0
    previous, at_risk, tied = -np.inf, n, 0
    survival = survival_before = 1.0
    greenwood = greenwood_before = 0.0
    detection, limit = _or_infinity(detected, i), _or_infinity(limits, j)
    for done in range(n):
        next_detection, next_limit = _or_infinity(detected, i + 1), _or_infinity(limits, j + 1)
        is_detection = detection <= limit
        time = limit if limit < detection else detection
        choice = simd.splat(detection, 2) <= limit  # a choice between scalars compiles to a branch
        detection = simd.where(choice, next_detection, detection)[0]
        limit = simd.where(choice, limit, next_limit)[0]
        i, j = i + is_detection, j + 1 - is_detection
        if time != previous:
            previous, step, at_risk, tied = time, step + 1, n - done, 0
            survival_before, greenwood_before = survival, greenwood
        tied += is_detection
        survivors = float(at_risk - tied)
        survival = survival_before * (survivors / at_risk)
        greenwood = greenwood_before + tied / (at_risk * (survivors + (survivors == 0)))
        here = np.uint64(step)
        curves.time[here], curves.at_risk[here], curves.detections[here] = time, at_risk, tied
        curves.survival[here], curves.error[here] = survival, greenwood
    return step


@helper(inline=True)
def _or_infinity(values: np.ndarray, index: int) -> float:
    return values[np.uint64(index)] if index < len(values) else np.inf


@kernel
def add_band(curves: Curves, z: float, start: int, stop: int) -> None:
    """Greenwood's error and the log-log band of ``z`` errors, for whole vectors of steps."""
    for step in range(start, stop, WIDTH):
        survival = simd.load(curves.survival, step, WIDTH)
        relative_error = simd.sqrt(simd.load(curves.error, step, WIDTH))
        simd.store(curves.error, step, survival * relative_error)
        simd.store(curves.high, step, log(survival))
        simd.store(curves.low, step, relative_error)
    # Short loops, with the band's arrays as scratch, let the CPU overlap successive vectors.
    for step in range(start, stop, WIDTH):
        relative_error = simd.load(curves.low, step, WIDTH)
        simd.store(curves.low, step, exp(-z * relative_error / simd.load(curves.high, step, WIDTH)))
    for step in range(start, stop, WIDTH):
        power = simd.load(curves.low, step, WIDTH)
        log_survival = simd.load(curves.high, step, WIDTH)
        simd.store(curves.low, step, exp(log_survival * power))
        simd.store(curves.high, step, exp(log_survival / power))


@kernel
def close_band(curves: Curves, tail: float) -> None:
    """Give the band a width where the curve is 1 or 0, and the log-log transform has none.

    At 1 it is the exact binomial interval that leaves out the probability ``tail``. At 0 it
    keeps the top of the step before.
    """
    for c in range(len(curves.offsets) - 1):
        first, last = curves.offsets[c], curves.offsets[c + 1] - 1
        if first == last:
            curves.low[first] = curves.high[first] = np.nan
            continue
        first_drop = _first_drop(curves, c)
        low = tail ** (1.0 / curves.at_risk[first_drop])
        for step in range(first, first_drop):
            curves.low[step], curves.high[step] = low, 1.0
        if curves.survival[last] == 0:
            curves.low[last], curves.high[last] = 0.0, curves.high[last - 1]


@helper
def _first_drop(curves: Curves, c: int) -> int:
    step = curves.offsets[c]
    while curves.detections[step] == 0:
        step += 1
    return step


@kernel
def restricted_means(curves: Curves, mean: np.ndarray, error: np.ndarray) -> None:
    """Each curve's mean and its error, with any probability left over put at the last time."""
    for c in range(len(mean)):
        first, last = curves.offsets[c], curves.offsets[c + 1] - 1
        if first == last:
            mean[c] = error[c] = np.nan
            continue
        steps = slice(_first_drop(curves, c) - 1, last + 1)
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
    """
    centre = time[_first_at_most(survival, 1, len(time) - 1, 0.5)]
    moment = survival[-1] * (time[-1] - centre)
    greenwood = covariance = variance = 0.0
    for step in range(1, len(time)):
        survivors = float(at_risk[step] - detections[step])
        survivors += survivors == 0
        term = detections[step] / (at_risk[step] * survivors)
        moment += survival[step - 1] * term * survivors * (time[step] - centre)
        greenwood += term
        area = survival[step] * (time[step + 1] - time[step]) if step + 1 < len(time) else 0.0
        variance += area * (2 * covariance + area * greenwood)
        covariance += area * greenwood
    return centre + moment, np.sqrt(variance)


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
    ``reached`` is false and the time is a lower bound.
    """
    for c in range(len(time)):
        first, last = curves.offsets[c], curves.offsets[c + 1] - 1
        for k, level in enumerate(levels):
            arrives = _first_at_most(curves.survival, first + 1, last, level + _ROUNDING)
            leaves = _first_at_most(curves.survival, arrives, last, max(level - _ROUNDING, 0.0))
            middle = (curves.time[arrives] + curves.time[leaves]) / 2 if first < last else np.nan
            time[c, k] = middle
            reached[c, k] = curves.survival[last] <= max(level - _ROUNDING, 0.0)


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
                hazard[step] = hazard[step - 1] + curves.detections[step] / curves.at_risk[step]
