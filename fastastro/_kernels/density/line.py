"""Gaussian sums over sorted points on a line: a fast Gauss transform, and direct in the tails."""

import math
from typing import NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.density.terms import NEGLIGIBLE, TRUSTED, WIDE, gaussian
from fastastro._kernels.jit import helper, kernel

# In bandwidths. The WIDE boxes around a place leave out only points beyond 8.4.
_BOX_WIDTH = 1.125
_BOX_REACH = _BOX_WIDTH * WIDE / 2
N_TERMS = 20
_N_SUMS = N_TERMS * WIDE


class Line(NamedTuple):
    """Ascending ``x`` and its ``weights``, followed by `WIDE` infinities and zeros."""

    x: np.ndarray
    weights: np.ndarray
    total_weight: float


class Boxes(NamedTuple):
    """A fast Gauss transform's boxes: each one's least point, and ``(N_TERMS, boxes)`` moments.

    The last `WIDE` boxes are empty and at infinity.
    """

    low: np.ndarray
    moments: np.ndarray


@helper
def first_from(x: np.ndarray, place: float, offset: float) -> int:
    """The first index with ``x - place >= offset``, or else the last, found without branches."""
    first, size = 0, len(x)
    while size > 1:
        half = size // 2
        first += half * (x[np.uint64(first + half - 1)] - place < offset)
        size -= half
    return first


@kernel
def find_boxes(line: Line, bandwidth: float, starts: np.ndarray, before: np.ndarray) -> tuple:
    """Cut the line into boxes, none of them empty. Gives their number, and the most points in one.

    Each gets its first point, and the weight ``before`` it; so does one more, past the end.
    """
    width = min(_BOX_WIDTH * bandwidth, 1e308)  # finite, so that no box takes in the padding
    n_boxes, fullest, point, weight = 0, 0, 0, 0.0
    while True:
        starts[n_boxes], before[n_boxes] = point, weight
        if point == len(line.x) - WIDE:
            return n_boxes, fullest
        low, sums = line.x[point], simd.splat(0.0, WIDE)
        while line.x[point + WIDE - 1] - low <= width:
            sums += simd.load(line.weights, point, WIDE)
            point += WIDE
        inside = simd.load(line.x, point, WIDE) - low <= width
        weight += simd.total(sums + simd.where(inside, simd.load(line.weights, point, WIDE), 0.0))
        point += simd.count(inside)
        fullest = max(fullest, point - starts[n_boxes])
        n_boxes += 1


@kernel
def keep_heavy_boxes(before: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> int:
    """Move to the front the boxes that can be part of a trusted sum, and give their number.

    Leaving out those among light neighbours bounds the memory, however many points lie alone.
    """
    n_boxes, n_kept = len(before) - 1, 0
    for box in range(n_boxes):
        nearby = before[min(box + WIDE + 1, n_boxes)] - before[max(box - WIDE, 0)]
        if nearby >= TRUSTED / 2 * before[n_boxes]:
            starts[n_kept], stops[n_kept] = starts[box], starts[box + 1]
            n_kept += 1
    return n_kept


@kernel(fastmath=("contract",))
def fill_boxes(
    line: Line, bandwidth: float, starts: np.ndarray, stops: np.ndarray, boxes: Boxes
) -> None:
    """Moment ``k`` is the sum of ``w exp(-s**2 / 2) s**k / k!``, at ``s`` from the box's middle."""
    sums = simd.stack_array(_N_SUMS, np.float64)
    lanes = simd.lane_numbers(np.int64, WIDE)
    for box in range(len(starts)):
        low = boxes.low[box] = line.x[starts[box]]
        for k in range(N_TERMS):
            simd.store(sums, k * WIDE, simd.splat(0.0, WIDE))
        for point in range(starts[box], stops[box], WIDE):
            inside = lanes < stops[box] - point
            s = (simd.load(line.x, point, WIDE) - low) * (1 / bandwidth) - _BOX_WIDTH / 2
            s = simd.where(inside, s, 0.0)
            term = simd.where(inside, simd.load(line.weights, point, WIDE), 0.0)
            term *= gaussian(s * s, 0.0)
            for k in range(N_TERMS):
                simd.store(sums, k * WIDE, simd.load(sums, k * WIDE, WIDE) + term)
                term *= s
        factorial = 1.0
        for k in range(N_TERMS):
            boxes.moments[k, box] = simd.total(simd.load(sums, k * WIDE, WIDE)) / factorial
            factorial *= k + 1


@kernel(fastmath=("contract",))
def gaussian_log_sums(
    line: Line, boxes: Boxes, bandwidth: float, places: np.ndarray, log_sums: np.ndarray
) -> None:
    """The log of the sum of ``w exp(-distance**2 / 2)`` at each place, in bandwidths.

    On entry ``log_sums`` holds the log of whatever each sum will be added to, beside which it may
    need fewer digits.
    """
    least = TRUSTED * line.total_weight
    first, behind = 0, -(_BOX_REACH + _BOX_WIDTH / 2) * bandwidth
    for row, place in enumerate(places):
        # Places mostly come in order, and then share their boxes with the one before.
        if not (first and boxes.low[first - 1] - place < behind <= boxes.low[first] - place):
            first = first_from(boxes.low[: 1 - WIDE], place, behind)
        t = (place - simd.load(boxes.low, first, WIDE)) * (1 / bandwidth) - _BOX_WIDTH / 2
        t = simd.maximum(t, -20.0)  # as good as infinitely far, and its powers stay finite
        even = odd = simd.splat(0.0, WIDE)  # two chains, each half as long as Horner's
        squared, stride = t * t, len(boxes.low)
        for k in range(N_TERMS - 2, -1, -2):
            even = even * squared + simd.load(boxes.moments, k * stride + first, WIDE)
            odd = odd * squared + simd.load(boxes.moments, (k + 1) * stride + first, WIDE)
        total = simd.total((even + odd * t) * gaussian(squared, 0.0))
        # No box is missing where those in reach weigh this much.
        nearby = simd.where(t >= -_BOX_REACH, simd.load(boxes.moments, first, WIDE), 0.0)
        if total >= least or (simd.total(nearby) >= least and math.exp(log_sums[row]) >= least):
            log_sums[row] = math.log(max(total, 0.0))
        else:
            log_sums[row] = _direct_log_sum(line, bandwidth, place)


@helper(fastmath=("contract",))
def _direct_log_sum(line: Line, bandwidth: float, place: float) -> float:
    """Add up the points that matter beside the nearest, however far away that is."""
    x = line.x[: 1 - WIDE]
    nearest = first_from(x, place, 0.0)
    if nearest > 0 and place - x[nearest - 1] <= x[nearest] - place:
        nearest -= 1
    gap = abs(place - x[nearest]) * (1 / bandwidth)
    least = gap * gap
    margin = 2 * (math.log(line.total_weight / NEGLIGIBLE) - math.log(line.weights[nearest]))
    if least + margin == least:  # so far that the weights are lost in rounding
        return -least / 2
    reach = math.sqrt(least + margin) * bandwidth
    start = min(first_from(x, place, -reach), nearest)
    stop = max(first_from(x, place, reach), nearest + 1)
    sums = simd.splat(0.0, WIDE)
    for point in range(start, stop, WIDE):
        t = (place - simd.load(line.x, point, WIDE)) * (1 / bandwidth)
        sums += simd.load(line.weights, point, WIDE) * gaussian(t * t, least)
    return math.log(simd.total(sums)) - least / 2
