"""Sums over pairs of points, in bins of the lag between them.

Times ascend, so a point's partners in one bin are a run of consecutive rows. Each kernel goes from
run to run, and never visits an empty bin or a pair out of range. It does rows ``first`` to ``last``
or stops early, and returns the first row that it did not do.
"""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.elementary import exp, log

_STEPS_A_CALL = 8_000_000


class Bins(NamedTuple):
    """Bins ``[low, high)`` of lag, and what is known of them so far."""

    edges: np.ndarray
    sums: np.ndarray  # one row a bin
    stops: np.ndarray  # where each bin's latest run ended, which only ever moves on


@helper(inline=True)
def _first_beyond(values: np.ndarray, origin: float, limit: float, low: int) -> int:
    """The first index from ``low`` on at which ``values - origin`` exceeds ``limit``."""
    high = len(values)
    while low < high:
        middle = (low + high) >> 1
        if values[middle] - origin > limit:
            high = middle
        else:
            low = middle + 1
    return low


@helper(inline=True)
def _run(bins: Bins, t: np.ndarray, origin: float, start: int, after: int) -> tuple[int, int]:
    """The bin, later than ``after``, that holds row ``start``, and the row where its run stops."""
    lag, number = t[start] - origin, after + 1
    if lag >= bins.edges[number + 1]:
        number = _first_beyond(bins.edges, 0.0, lag, number + 2) - 1
    stop, high = max(bins.stops[number], start + 1), bins.edges[number + 1]
    while stop < len(t) and t[stop] - origin < high:
        stop += 1
    bins.stops[number] = stop
    return number, stop


@helper(inline=True)
def _first_in_range(bins: Bins, t: np.ndarray, origin: float, low: int) -> int:
    return _first_beyond(t, origin, np.nextafter(bins.edges[0], -np.inf), low)


@kernel
def accumulate(t: np.ndarray, y: np.ndarray, running: np.ndarray) -> None:
    """Fill ``running[i]`` with the sums of 1, t, y and y² over the rows before ``i``."""
    total = simd.splat(0.0, 4)
    for row in range(len(t)):
        simd.store(running, 4 * row, total)
        total += _four(1.0, t[row], y[row], y[row] * y[row])
    simd.store(running, 4 * len(t), total)


@helper(inline=True)
def _four(first: float, second: float, third: float, fourth: float) -> Any:
    lane = simd.lane_numbers(np.int64, 4)
    low, high = simd.where(lane == 0, first, second), simd.where(lane == 2, third, fourth)
    return simd.where(lane < 2, low, high)


@kernel
def product_sums(
    t: np.ndarray,
    y: np.ndarray,
    other_t: np.ndarray,
    running: np.ndarray,
    bins: Bins,
    first: int,
    last: int,
) -> int:
    """With ``a`` from ``y`` and ``b`` from the other series, add up 1, lag, b, b², a, a², ab, a²b².

    The other series comes as its `accumulate` sums, so a run of any length is one subtraction.
    """
    steps = 0
    for row in range(first, last):
        if steps > _STEPS_A_CALL:
            return row
        origin, a = t[row], y[row]
        factors, shift = _four(a, a * a, a, a * a), _four(0.0, origin, 0.0, 0.0)
        start, number = _first_in_range(bins, other_t, origin, 0), -1
        while start < len(other_t) and other_t[start] - origin < bins.edges[-1]:
            number, stop = _run(bins, other_t, origin, start, number)
            run = simd.load(running, 4 * stop, 4) - simd.load(running, 4 * start, 4)
            products = factors * simd.shuffle(run, run, (0, 0, 2, 3))
            at = 8 * number
            simd.store(bins.sums, at, simd.load(bins.sums, at, 4) + (run - shift * run[0]))
            simd.store(bins.sums, at + 4, simd.load(bins.sums, at + 4, 4) + products)
            start, steps = stop, steps + 1
    return last


@helper(inline=True)
def _even_power(change: Any, variance: Any, order: int) -> tuple[Any, Any]:
    """The power, and the Hermite polynomial whose mean under Gaussian noise is the true power."""
    square = change * change
    power, previous, hermite = square, change, square - variance
    for degree in range(2, order, 2):
        previous = change * hermite - degree * variance * previous
        hermite = change * previous - (degree + 1) * variance * hermite
        power *= square
    return power, hermite


@helper(inline=True)
def _power(square: Any, order: float) -> Any:
    """``sqrt(square) ** order``."""
    if order == 1:
        return simd.sqrt(square)
    return simd.where(square > 0, exp(0.5 * order * log(square)), 0.0)


@kernel
def difference_sums(
    t: np.ndarray, series: np.ndarray, order: float, bins: Bins, first: int, last: int
) -> int:
    """Add up 1, lag, ``|Δy| ** order`` and a noise term, over each pair once.

    ``series`` holds t, y and dy² in rows padded by one vector. The noise term is the Hermite
    polynomial for an even order, and for any other the pair's error to that power.
    """
    times, y, variances = series[0], series[1], series[2]
    even, steps = order % 2 == 0, 0
    for row in range(first, last):
        if steps > _STEPS_A_CALL:
            return row
        origin = t[row]
        start, number = _first_in_range(bins, t, origin, row + 1), -1
        while start < len(t) and t[start] - origin < bins.edges[-1]:
            number, stop = _run(bins, t, origin, start, number)
            lags = powers = noises = simd.splat(0.0)
            for at in range(start, stop, LANES):
                inside = simd.lane_numbers(np.int64) < stop - at
                change = simd.where(inside, simd.load(y, at) - y[row], 0.0)
                variance = simd.where(inside, simd.load(variances, at) + variances[row], 0.0)
                if even:
                    power, noise = _even_power(change, variance, int(order))
                else:
                    power, noise = _power(change * change, order), _power(variance, order)
                lags += simd.where(inside, simd.load(times, at) - origin, 0.0)
                powers, noises = powers + power, noises + noise
            run = _four(
                float(stop - start), simd.total(lags), simd.total(powers), simd.total(noises)
            )
            simd.store(bins.sums, 4 * number, simd.load(bins.sums, 4 * number, 4) + run)
            start, steps = stop, steps + stop - start + 2
    return last
