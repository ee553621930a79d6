"""Rectangular windows: Ohser's weight, and K of a few points by trying every pair."""

import math

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.ripley.job import BORDER, CIRCLE_IN_RECTANGLE, SHIFTED_BOX, TURNED_RECTANGLE

MOST_POINTS, MOST_RADII = 128, 1024

_SLOTS = MOST_RADII + 1


@helper(inline=True)
def turned_overlap(width: float, height: float, distance: float) -> float:
    """The area that a rectangle shares with a copy shifted by a distance, averaged over bearings.

    That is the mean of ``(width - d cos θ) (height - d sin θ)`` where both factors are positive.
    """
    if distance <= min(width, height):
        return width * height - distance * (2 * (width + height) - distance) / np.pi
    # The shift is (x0, y0) at the first such bearing, and (x1, y1) at the last.
    x0, y1 = min(distance, width), min(distance, height)
    y0 = math.sqrt((distance - x0) * (distance + x0))
    x1 = math.sqrt((distance - y1) * (distance + y1))
    turn = math.atan2(y1, x1) - math.atan2(y0, x0)
    integral = width * (height * turn - (x0 - x1)) + (y1 - y0) * ((y1 + y0) / 2 - height)
    return 2 * integral / np.pi if turn > 0 and integral > 0 else 0.0


@kernel
def estimate_directly(
    points: np.ndarray,
    limits: np.ndarray,
    radii: np.ndarray,
    order: np.ndarray,
    kind: int,
    inclusive: bool,
    limit: float,
    k: np.ndarray,
) -> bool:
    """Fill in K at radii that ``order`` sorts, with NaN from ``limit`` on.

    It is quicker than setting up a tree and a table of bins. It gives up, with False, if a point is
    not inside the rectangle, whose ``limits`` have a row an axis.
    """
    n, n_radii = len(points), len(radii)
    ascending = simd.stack_array(MOST_RADII, np.float64)[:n_radii]
    sums, leaving = simd.stack_array(_SLOTS, np.float64), simd.stack_array(_SLOTS, np.int64)
    for index in range(n_radii):
        ascending[index], sums[index], leaving[index] = radii[order[index]], 0.0, 0
    sums[n_radii], leaving[n_radii] = 0.0, 0
    left, bottom, right, top = limits[0, 0], limits[1, 0], limits[0, 1], limits[1, 1]
    for center in range(n):
        x, y = points[center, 0], points[center, 1]
        depths = x - left, y - bottom, right - x, top - y
        if min(depths) < 0:
            return False
        n_usable = _rank(ascending, min(depths), inclusive) if kind == BORDER else n_radii
        leaving[n_usable] += 1
        for other in range(n):
            dx, dy = points[other, 0] - x, points[other, 1] - y
            distance = math.sqrt(dx * dx + dy * dy)
            if distance <= ascending[-1] and other != center:
                index = _rank(ascending, distance, not inclusive)
                if index < n_usable:
                    weight = _weight(kind, depths, right - left, top - bottom, dx, dy, distance)
                    sums[index] += weight
                    sums[n_usable] -= weight  # past the last radius, unless the centre leaves
    total, n_centers = 0.0, n
    for index in range(n_radii):
        total, n_centers = total + sums[index], n_centers - leaving[index]
        value = (right - left) * (top - bottom) * total / n_centers / (n - 1)
        defined = math.isfinite(value) and (ascending[index] < limit or limit == np.inf)
        k[order[index]] = value if defined else np.nan
    return True


@helper(inline=True)
def _rank(ascending: np.ndarray, value: float, ties: bool) -> int:
    """How many entries are below a value, or with ``ties`` equal to it too."""
    index, n_left = 0, len(ascending) + 1
    while n_left > 1:
        half = n_left >> 1
        entry = ascending[np.uint64(index + half - 1)]
        index += half * ((entry < value) | (ties & (entry == value)))
        n_left -= half
    return index


@helper(inline=True)
def _weight(
    kind: int, depths: tuple, width: float, height: float, dx: float, dy: float, distance: float
) -> float:
    if kind == SHIFTED_BOX:
        return width * height / ((width - abs(dx)) * (height - abs(dy)))
    if kind == TURNED_RECTANGLE:
        return width * height / turned_overlap(width, height, distance)
    if kind != CIRCLE_IN_RECTANGLE or min(depths) > distance:
        return 1.0
    # Each quarter of the circle loses an arc to the edge at either end of it.
    inside, lost_before = 0.0, _half_arc(depths[3], distance)
    for depth in depths:
        lost = _half_arc(depth, distance)
        inside, lost_before = inside + max(np.pi / 2 - lost - lost_before, 0.0), lost
    return 2 * np.pi / inside


@helper(inline=True)
def _half_arc(depth: float, radius: float) -> float:
    """Half the angle of a circle that lies beyond a line. A vanishing circle on it loses half."""
    return math.acos(depth / radius) if depth < radius else 0.0 if depth else np.pi / 2
