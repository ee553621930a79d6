"""Order statistics of the slopes between all pairs of points, in n log n time and linear memory.

Sort the points by ``y - t * x``. Two of them change places as ``t`` passes their slope, so the
slopes between two values of ``t`` are the inversions between two orders, and a merge sort can
count or sample them. A sample brackets the wanted rank ever closer, until the slopes in the
bracket are few enough to list (Matoušek 1991, Inf. Process. Lett. 39, 183).
"""

import math
from bisect import bisect_right, insort
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels.lines.inversions import find_inversions

_LISTED = 8  # slopes a point
_LEAST_SAMPLE = 2048
_ROUNDED = 2.0**-50  # more than the relative rounding error of a computed slope
_ABOUT_ZERO = 1e-200
_NO_PAIRS = np.empty(0, np.int64)


class _Cut(NamedTuple):
    slope: float
    below: int  # how many pairs have a smaller slope
    order: np.ndarray


class PairSlopes:
    """The slopes of the pairs that differ in x. Points must ascend in x, and then in y."""

    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        self._x, self._y, self._x_halves = x, y, _halves(x)
        self._generator = np.random.default_rng(0)  # which decides only how long it takes
        self._sample_size = max(len(x), _LEAST_SAMPLE)
        last = np.argsort(-x, kind="stable")
        self.count = _inversions(last)[0]
        self._cuts = [_Cut(-math.inf, 0, np.arange(len(x))), _Cut(math.inf, self.count, last)]
        self._listed = 0, np.empty(0)

    def __getitem__(self, rank: int) -> float:
        """What would be at ``rank`` among the sorted slopes."""
        while not 0 <= rank - self._listed[0] < len(self._listed[1]):
            low, high = self._bracket(rank)
            inside = high.below - low.below
            if inside <= _LISTED * self._sample_size:
                self._listed = low.below, self._between(low, high, np.arange(inside))
            elif (tied := self._narrow(rank, low, high)) is not None:
                return tied
        return float(self._listed[1][rank - self._listed[0]])

    def _bracket(self, rank: int) -> tuple[_Cut, _Cut]:
        place = bisect_right(self._cuts, rank, key=attrgetter("below"))
        return self._cuts[place - 1], self._cuts[place]

    def _narrow(self, rank: int, low: _Cut, high: _Cut) -> float | None:
        """Cut closer to ``rank``. Returns its slope if that proves to be one of many equals."""
        size, inside = self._sample_size, high.below - low.below
        stride = inside / size
        serials = ((np.arange(size) + self._generator.random(size)) * stride).astype(np.int64)
        sample = self._between(low, high, np.minimum(serials, inside - 1))
        place, margin = int((rank - low.below) / stride), int(1.3 * math.sqrt(size))
        self._cut_around(sample[max(place - margin, 0)], sample[min(place + margin, size - 1)])
        low, high = self._bracket(rank)
        if 2 * (high.below - low.below) <= inside:
            return None
        likeliest = float(sample[place])
        start, stop = self._cut_around(likeliest, likeliest)
        return likeliest if start <= rank < stop else None

    def _cut_around(self, least: float, greatest: float) -> tuple[int, int]:
        """Cut just outside two computed slopes, and return the ranks of the cuts."""
        low = self._cut(least - abs(least) * _ROUNDED - _ABOUT_ZERO)
        high = self._cut(greatest + abs(greatest) * _ROUNDED + _ABOUT_ZERO)
        return low.below, high.below

    def _cut(self, slope: float) -> _Cut:
        heights, remainders = self._heights(slope)
        order = np.argsort(heights)
        if not np.diff(heights[order]).all():
            order = np.lexsort([remainders, heights])
        cut = _Cut(slope, _inversions(order)[0], order)
        insort(self._cuts, cut, key=attrgetter("below", "slope"))
        return cut

    def _heights(self, slope: float) -> tuple[np.ndarray, np.ndarray]:
        """``y - slope * x`` to 32 digits (Dekker 1971), or rounding would swap close pairs."""
        (a, b), (c, d), product = _halves(slope), self._x_halves, slope * self._x
        lost = a * c - product + a * d + b * c + b * d
        height, remainder = _exact_sum(self._y, -product)
        return _exact_sum(height, remainder - lost)

    def _between(self, low: _Cut, high: _Cut, serials: np.ndarray) -> np.ndarray:
        """The sorted slopes of some of the pairs between two cuts, by ascending serial number."""
        place = np.empty_like(low.order)
        place[low.order] = np.arange(len(place))
        first, second = low.order[_inversions(place[high.order], serials)[1]]
        return np.sort((self._y[second] - self._y[first]) / (self._x[second] - self._x[first]))


def _inversions(order: np.ndarray, serials: np.ndarray = _NO_PAIRS) -> tuple[int, np.ndarray]:
    pairs = np.empty((2, len(serials)), np.int64)
    return find_inversions(order.copy(), np.empty_like(order), serials, pairs), pairs


def _halves(value: Any) -> tuple[Any, Any]:
    """Two numbers of 26 bits that add up to ``value``, so that their products are exact."""
    shifted = value * (2.0**27 + 1)
    leading = shifted - (shifted - value)
    return leading, value - leading


def _exact_sum(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)
