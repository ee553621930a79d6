"""Sums of any kernel under any distance, term by term: over all points, or by a walk of the tree.

A kernel is a function of ``u``, the distance over its ``scale``. Those without an edge are
``exp(-fall)``, and their terms are taken relative to an ``offset`` in the fall, so that a sum of
far points does not underflow. Every term is right to rounding.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.density.space import Cloud, next_run
from fastastro._kernels.density.terms import NEGLIGIBLE, WIDE
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd.elementary import exp, log
from fastastro._kernels.tree import MAX_DEPTH

# The forms of kernel, those without an edge first.
GAUSSIAN = 0
EXPONENTIAL = 1
EPANECHNIKOV = 2
TRIANGULAR = 3
BOXCAR = 4
COSINE = 5
ARC = 0.0  # in place of a Minkowski power: the angle between unit vectors

_FARTHEST = 1e150  # scales, so that squares stay finite, even for the padding
_DEEPEST = -600.0  # the least log of a term, which keeps denormal numbers out of the sums
_SAFE_SUM = 1e-240  # is far above any sum of terms that were raised to that floor
# Series in x**2, highest power first: sin(πx/2) / x to x = 1, and 2 asin(x/2) / x to x = 0.2.
_SINE = tuple(
    (-1) ** k * (math.pi / 2) ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(10, -1, -1)
)
_ARC = tuple(math.comb(2 * k, k) / (2 * k + 1) / 16**k for k in range(7, -1, -1))
_SHORT_CHORD = 0.2


class Terms(NamedTuple):
    """``(d, padded)`` coordinates and their weights, with the kernel and the distance.

    Unless they are empty, ``squeezes`` of 1 or more multiply each point's ``u**2``.
    """

    coordinates: np.ndarray
    weights: np.ndarray
    squeezes: np.ndarray
    form: int
    scale: float
    power: float


@kernel
def direct_log_sums(
    coordinates: np.ndarray,
    weights: np.ndarray,
    form: int,
    scale: float,
    power: float,
    places: np.ndarray,
    log_sums: np.ndarray,
) -> None:
    """The log of the weighted sum of the kernel's height at each place, over every point.

    The arguments come apart because Numba takes longer to type a named tuple than to sum a few.
    """
    terms = Terms(coordinates, weights, weights[:0], form, scale, power)
    start, stop = np.int64(0), len(weights)
    for row in range(len(places)):
        offset = 0.0
        total = _sum(terms, start, stop, places[row], offset)
        if total < _SAFE_SUM and form <= EXPONENTIAL:
            offset = _least_fall(terms, start, stop, places[row])
            total = _sum(terms, start, stop, places[row], offset)
        log_sums[row] = math.log(total) - offset


@kernel
def walked_log_sums(
    cloud: Cloud,
    squeezes: np.ndarray,
    form: int,
    scale: float,
    power: float,
    places: np.ndarray,
    log_sums: np.ndarray,
) -> None:
    """As `direct_log_sums`, but leaving out points that are out of reach or negligible."""
    tree = cloud.tree
    terms = Terms(tree.coordinates, cloud.weights, squeezes, form, scale, power)
    stack = simd.stack_array(MAX_DEPTH, np.int64)
    # The walk measures straight distances. At u = 1 their squares are at most this.
    widest = scale * scale * places.shape[1] ** (1 - 2 / max(power, 2.0)) * (1 + 1e-12)
    has_edge = form > EXPONENTIAL
    for row in range(len(places)):
        place = places[row]
        offset, limit = (0.0, widest) if has_edge else (np.inf, np.inf)
        total = total_at_limit = 0.0
        stack[0] = 0
        node, depth = next_run(tree, place, limit, stack, 1)
        while node >= 0:
            start, stop = tree.start[node], tree.stop[node]
            if offset > 50:
                nearer = min(offset, _least_fall(terms, start, stop, place))
                total *= math.exp(nearer - offset)
                offset, total_at_limit = nearer, 0.0
            total += _sum(terms, start, stop, place, offset)
            if not has_edge and total > 1.5 * total_at_limit:
                fall = offset + math.log(cloud.total_weight / NEGLIGIBLE) - math.log(total)
                limit = widest * (2 * fall if form == GAUSSIAN else fall * fall)
                total_at_limit = total
            node, depth = next_run(tree, place, limit, stack, depth)
        log_sums[row] = math.log(total) - offset


@helper(fastmath=("contract",))
def _sum(terms: Terms, start: int, stop: int, place: np.ndarray, offset: float) -> float:
    sums = simd.splat(0.0, WIDE)
    for position in range(start, stop, WIDE):
        squared = _squared_u(terms, position, place)
        if terms.form <= EXPONENTIAL:
            height = exp(simd.maximum(offset - _fall(terms.form, squared), _DEEPEST))
        else:
            height = simd.where(squared <= 1.0, _height_inside(terms.form, squared), 0.0)
        sums += simd.load(terms.weights, position, WIDE) * height
    return simd.total(sums)


@helper(fastmath=("contract",))
def _least_fall(terms: Terms, start: int, stop: int, place: np.ndarray) -> float:
    least = simd.splat(np.inf, WIDE)
    for position in range(start, stop, WIDE):
        least = simd.minimum(least, _squared_u(terms, position, place))
    return simd.smallest(_fall(terms.form, least))


@helper(inline=True)
def _fall(form: int, squared: Any) -> Any:
    return 0.5 * squared if form == GAUSSIAN else simd.sqrt(squared)


@helper(inline=True)
def _height_inside(form: int, squared: Any) -> Any:
    if form == BOXCAR:
        return simd.splat(1.0, WIDE)
    if form == EPANECHNIKOV:
        return 1.0 - squared
    left = 1.0 - simd.sqrt(squared)
    return left if form == TRIANGULAR else left * _series(_SINE, left * left)


@helper(inline=True, fastmath=("contract",))
def _squared_u(terms: Terms, position: int, place: np.ndarray) -> Any:
    if terms.power != 2.0 and terms.power != ARC:
        squared = _squared_minkowski(terms, position, place)
    else:
        squared = _squared_straight(terms, position, place)
    if terms.power == ARC:
        squared *= _arc_over_chord(squared * (terms.scale * terms.scale))
    if len(terms.squeezes):
        squared *= simd.load(terms.squeezes, position, WIDE)
    return squared


@helper(inline=True, fastmath=("contract",))
def _squared_straight(terms: Terms, position: int, place: np.ndarray) -> Any:
    squared = simd.splat(0.0, WIDE)
    for axis in range(len(place)):
        step = _step(terms, position, place, axis)
        squared += step * step
    return simd.minimum(squared, _FARTHEST * _FARTHEST)


@helper(inline=True)
def _step(terms: Terms, position: int, place: np.ndarray, axis: int) -> Any:
    values = simd.load(terms.coordinates, axis * terms.coordinates.shape[1] + position, WIDE)
    return (values - place[axis]) * (1 / terms.scale)


@helper(fastmath=("contract",))
def _squared_minkowski(terms: Terms, position: int, place: np.ndarray) -> Any:
    longest = total = simd.splat(0.0, WIDE)
    for axis in range(len(place)):
        step = simd.minimum(abs(_step(terms, position, place, axis)), _FARTHEST)
        longest, total = simd.maximum(longest, step), total + step
    if terms.power == 1.0:
        return total * total
    if terms.power == np.inf:
        return longest * longest
    # Powers of the steps as fractions of the longest, which cannot overflow.
    total, inverse = simd.splat(0.0, WIDE), 1.0 / simd.maximum(longest, 1 / _FARTHEST)
    for axis in range(len(place)):
        fraction = simd.minimum(abs(_step(terms, position, place, axis)) * inverse, 1.0)
        total += exp(terms.power * log(simd.maximum(fraction, 1 / _FARTHEST)))
    return longest * longest * exp(2 / terms.power * log(total))


@helper(inline=True)
def _arc_over_chord(squared_chord: Any) -> Any:
    """The square of that ratio. Long arcs are halved until a short series holds."""
    squared_chord = simd.minimum(squared_chord, 4.0)
    factor = simd.splat(1.0, WIDE)
    while simd.bits(squared_chord > _SHORT_CHORD * _SHORT_CHORD):
        shrink = 1.0 / (2.0 + simd.sqrt(4.0 - squared_chord))
        squared_chord *= shrink
        factor *= 4.0 * shrink
    ratio = _series(_ARC, squared_chord)
    return factor * ratio * ratio


@helper(inline=True)
def _series(coefficients: tuple, x: Any) -> Any:
    value = simd.splat(coefficients[0], WIDE)
    for k in range(1, len(coefficients)):
        value = simd.fma(value, x, coefficients[k])
    return value
