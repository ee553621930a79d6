"""The edge weights of a batch of pairs, but for circles in a rectangle."""

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.ripley.boundary import circle_weights
from fastastro._kernels.ripley.box import part_of_sphere
from fastastro._kernels.ripley.job import (
    CIRCLE_IN_POLYGON,
    SHIFTED_BOX,
    SHIFTED_POLYGON,
    SPHERE_IN_BOX,
    TURNED_RECTANGLE,
    Batch,
    Correction,
)
from fastastro._kernels.ripley.overlap import Segments, shared_area
from fastastro._kernels.ripley.rectangle import turned_overlap
from fastastro._kernels.simd import LANES


@helper(inline=True)
def weigh(
    correction: Correction,
    center: tuple,
    both: bool,
    surroundings: tuple[np.ndarray, float],
    batch: Batch,
    count: int,
) -> int:
    """Fill in the batch's weights, summed over ``both`` orders or not; give the steps taken.

    ``surroundings`` are a polygon's edges near the centre, and the angle that it fills there.
    """
    kind, limits, orders = correction.kind, correction.limits, 2.0 if both else 1.0
    area = orders * correction.area
    if kind == CIRCLE_IN_POLYGON:
        near, turn = surroundings
        circle_weights(near, turn, batch.distances, count, batch.weights)
        return count * len(near)
    if kind == SPHERE_IN_BOX:
        _sphere_weights(limits, center, both, batch, count)
        return 32 * count
    if kind == SHIFTED_BOX:
        _shifted_box_weights(limits, area, center, batch, count)
        return 0
    if kind == SHIFTED_POLYGON:
        return _shifted_polygon_weights(correction.segments, area, center, batch, count)
    if kind == TURNED_RECTANGLE:
        width, height = _side(limits, 0), _side(limits, 1)
        for pair in range(count):
            batch.weights[pair] = area / turned_overlap(width, height, batch.distances[pair])
        return 4 * count
    for pair in range(0, count, LANES):
        simd.store(batch.weights, pair, simd.splat(orders))
    return 0


@helper(inline=True)
def _side(limits: np.ndarray, axis: int) -> float:
    return limits[axis, 1] - limits[axis, 0]


@helper(inline=True)
def _sphere_weights(
    limits: np.ndarray, center: tuple, both: bool, batch: Batch, count: int
) -> None:
    for pair in range(count):
        radius, other = batch.distances[pair], (batch.x[pair], batch.y[pair], batch.z[pair])
        batch.weights[pair] = 1 / part_of_sphere(limits, center, radius)
        if both:
            batch.weights[pair] += 1 / part_of_sphere(limits, other, radius)


@helper(inline=True)
def _shifted_box_weights(
    limits: np.ndarray, area: float, center: tuple, batch: Batch, count: int
) -> None:
    width, height = _side(limits, 0), _side(limits, 1)
    for pair in range(0, count, LANES):
        shared = simd.maximum(width - abs(simd.load(batch.x, pair) - center[0]), 0.0)
        shared *= simd.maximum(height - abs(simd.load(batch.y, pair) - center[1]), 0.0)
        if len(limits) == 3:
            shared *= simd.maximum(
                _side(limits, 2) - abs(simd.load(batch.z, pair) - center[2]), 0.0
            )
        simd.store(batch.weights, pair, area / shared)


@helper(inline=True)
def _shifted_polygon_weights(
    segments: Segments, area: float, center: tuple, batch: Batch, count: int
) -> int:
    steps = 0
    for pair in range(count):
        dx, dy = batch.x[pair] - center[0], batch.y[pair] - center[1]
        shared, cost = shared_area(segments, dx, dy)
        batch.weights[pair] = area / shared
        steps += 2 * cost + len(segments.x)
    return steps
