"""How much of a circle is inside a rectangle, and how much of a sphere inside a box.

The centre is inside, so each quadrant or octant meets only one side along each axis.
"""

import math
from typing import Any

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.arcs import arccos_of_one_minus
from fastastro._kernels.jit import helper
from fastastro._kernels.ripley.boundary import WIDE
from fastastro._kernels.ripley.job import Batch

_VANISHING = 1e-300  # the radius that stands for zero


@helper(fastmath=("contract",))
def rectangle_weights(
    limits: np.ndarray, center: tuple, reach: float, both: bool, batch: Batch, count: int
) -> None:
    """One over the part of the circle that is inside, or its sum over ``both`` ends of a pair."""
    across, up = (limits[0, 0], limits[0, 1]), (limits[1, 0], limits[1, 1])
    far = 4 * reach > min(across[1] - across[0], up[1] - up[0]) ** 2
    center_x, center_y = simd.splat(center[0], WIDE), simd.splat(center[1], WIDE)
    clearance = simd.minimum(_depth(across, center_x), _depth(up, center_y))
    for pair in range(0, count, WIDE):
        radius = simd.maximum(simd.load(batch.distances, pair, WIDE), _VANISHING)
        x, y = simd.load(batch.x, pair, WIDE), simd.load(batch.y, pair, WIDE)
        depth = simd.minimum(_depth(across, x), _depth(up, y)) if both else radius
        if not simd.bits(simd.minimum(depth, clearance) < radius):
            simd.store(batch.weights, pair, simd.splat(2.0 if both else 1.0, WIDE))
            continue
        inverse = 1.0 / radius
        here = _part_of_circle(across, up, center_x, center_y, radius, inverse, far)
        if both:
            there = _part_of_circle(across, up, x, y, radius, inverse, far)
            simd.store(batch.weights, pair, (here + there) / (here * there))
        else:
            simd.store(batch.weights, pair, 1.0 / here)


@helper(inline=True)
def _depth(sides: tuple, place: Any) -> Any:
    return simd.minimum(place - sides[0], sides[1] - place)


@helper(fastmath=("contract",), inline=True)
def _part_of_circle(
    across: tuple, up: tuple, x: Any, y: Any, radius: Any, inverse: Any, far: bool
) -> Any:
    """Only if ``far`` can a circle reach the further of two opposite sides."""
    near_x = _lost(_depth(across, x), radius, inverse)
    near_y = _lost(_depth(up, y), radius, inverse)
    nearest_quarter = simd.maximum(0.25 - near_x - near_y, 0.0)
    if not far:
        return nearest_quarter + (0.75 - near_x - near_y)
    far_x = _lost(simd.maximum(x - across[0], across[1] - x), radius, inverse)
    far_y = _lost(simd.maximum(y - up[0], up[1] - y), radius, inverse)
    return (
        nearest_quarter
        + simd.maximum(0.25 - near_x - far_y, 0.0)
        + simd.maximum(0.25 - far_x - near_y, 0.0)
        + simd.maximum(0.25 - far_x - far_y, 0.0)
    )


@helper(fastmath=("contract",), inline=True)
def _lost(depth: Any, radius: Any, inverse: Any) -> Any:
    """The part of a full turn that a side takes from each of the two quarters that face it."""
    # Neighbours come leaf by leaf, so whole vectors are clear of a side.
    if not simd.bits(depth < radius):
        return simd.splat(0.0, WIDE)
    beyond = simd.minimum(simd.maximum((radius - depth) * inverse, 0.0), 1.0)
    return arccos_of_one_minus(beyond) * (0.5 / np.pi)


@helper
def part_of_sphere(limits: np.ndarray, center: tuple, radius: float) -> float:
    """Each octant loses a cap to each side, and gets back the wedges that two caps share."""
    inverse = 1 / max(radius, _VANISHING)
    xs = _depths(limits, 0, center[0], inverse)
    ys = _depths(limits, 1, center[1], inverse)
    zs = _depths(limits, 2, center[2], inverse)
    lost = 6 - (xs[0] + xs[1] + ys[0] + ys[1] + zs[0] + zs[1])
    x, y, z = min(xs) ** 2, min(ys) ** 2, min(zs) ** 2
    if min(x + y, y + z, z + x) >= 1:  # no caps overlap
        return 1 - lost / 2
    inside = 0.0
    for a in xs:
        for b in ys:
            wedge = _wedge(a, b)
            for c in zs:
                if a * a + b * b + c * c > 1:  # or else the sphere passes beyond the corner
                    shared = wedge + _wedge(b, c) + _wedge(c, a)
                    inside += max(a + b + c - 2 + shared * (2 / np.pi), 0.0)
    return inside / 8


@helper(inline=True)
def _depths(limits: np.ndarray, axis: int, place: float, inverse: float) -> tuple[float, float]:
    """The distances to the two sides in radii, from 0 to 1."""
    below, above = (place - limits[axis, 0]) * inverse, (limits[axis, 1] - place) * inverse
    return min(max(below, 0.0), 1.0), min(max(above, 0.0), 1.0)


@helper
def _wedge(a: float, b: float) -> float:
    """The area of the unit sphere where x > a, y > b and z > 0, by the Gauss-Bonnet theorem."""
    if a * a + b * b >= 1:
        return 0.0
    z = math.sqrt(1 - (a * a + b * b))
    return math.atan2(z, a * b) - a * math.atan2(z, b) - b * math.atan2(z, a)
