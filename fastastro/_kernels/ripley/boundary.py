"""Where points lie in a polygon, and how much of a circle around each is inside it.

Seen from a point, a polygon is the signed sum of the triangles that its edges span. A circle
leaves a triangle only where the edge comes closer than the radius, so each nearby edge takes its
own arc out of the full turn, or gives it back if it faces away. That holds for any shape.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.arcs import arccos_of_one_minus
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd import LANES

WIDE: int = 4 * LANES  # several vectors at once hide the latency of the series


class Outline(NamedTuple):
    """Edges, anticlockwise: each runs from one vertex to the next along a unit vector.

    Edges of no length pad the arrays to whole vectors. A point within ``rounding`` of an edge
    is on it.
    """

    x: np.ndarray
    y: np.ndarray
    along_x: np.ndarray
    along_y: np.ndarray
    rounding: float


@helper(inline=True)
def _seen_from(outline: Outline, edge: int, x: float, y: float) -> tuple[Any, Any, Any, Any]:
    """For a vector of edges: a point's depth inside each line, where the edge starts and ends
    along it, and the squared distance to the edge."""
    along_x, along_y = simd.load(outline.along_x, edge), simd.load(outline.along_y, edge)
    x0, y0 = simd.load(outline.x, edge) - x, simd.load(outline.y, edge) - y
    x1, y1 = simd.load(outline.x, edge + 1) - x, simd.load(outline.y, edge + 1) - y
    start, end = x0 * along_x + y0 * along_y, x1 * along_x + y1 * along_y
    # The nearer end gives the depth with less cancellation.
    depth = simd.where(start + end > 0, x0 * along_y - y0 * along_x, x1 * along_y - y1 * along_x)
    # Straight to a corner, and not by way of the edge's axes, so that a lattice keeps its ties.
    to_corner = simd.where(start > 0, x0 * x0 + y0 * y0, x1 * x1 + y1 * y1)
    return depth, start, end, simd.where((start > 0) | (end < 0), to_corner, depth * depth)


@kernel
def find_clearances(
    outline: Outline, points: np.ndarray, clearances: np.ndarray, first: int, last: int
) -> None:
    """Each point's distance to the boundary, which is negative outside."""
    for row in range(first, last):
        x, y = points[row, 0], points[row, 1]
        least, crossings = simd.splat(np.inf), 0
        for edge in range(0, len(outline.along_x), LANES):
            depth, _, _, squared = _seen_from(outline, edge, x, y)
            least = simd.minimum(squared, least)
            above = simd.load(outline.y, edge + 1) > y
            level = above ^ (simd.load(outline.y, edge) > y)
            crossings += simd.count(level & (above ^ (depth < 0)))  # of a ray to the right
        distance = math.sqrt(simd.smallest(least))
        inside = crossings % 2 or distance <= outline.rounding
        clearances[row] = distance if inside else -distance


@helper
def list_near_edges(
    outline: Outline, x: float, y: float, reach: float, near: np.ndarray
) -> tuple[int, float]:
    """List the edges within the squared distance ``reach``, as rows of depth, two bearings and
    distance. Give their number, and the angle that the polygon fills at the point itself."""
    n_near, turn = 0, 2 * np.pi
    for edge in range(0, len(outline.along_x), LANES):
        depth, start, end, squared = _seen_from(outline, edge, x, y)
        if not simd.bits((squared < reach) | (squared <= outline.rounding**2)):
            continue
        for lane in range(LANES):
            if abs(depth[lane]) <= outline.rounding:
                if squared[lane] <= outline.rounding**2:
                    turn = 0.0
            elif squared[lane] < reach and end[lane] > start[lane]:
                near[n_near, 0] = depth[lane]
                near[n_near, 1] = math.atan(start[lane] / abs(depth[lane]))
                near[n_near, 2] = math.atan(end[lane] / abs(depth[lane]))
                near[n_near, 3] = math.sqrt(squared[lane])
                n_near += 1
    return n_near, turn if turn else _corner_angle(outline, x, y)


@helper
def _corner_angle(outline: Outline, x: float, y: float) -> float:
    """The inner angle at a point on the boundary: what the edges that miss the point span."""
    angle = 0.0
    for edge in range(0, len(outline.along_x), LANES):
        depth, start, end, _ = _seen_from(outline, edge, x, y)
        for lane in range(LANES):
            if abs(depth[lane]) > outline.rounding:
                angle += math.atan(end[lane] / depth[lane]) - math.atan(start[lane] / depth[lane])
    return angle


@helper(fastmath=("contract",))
def circle_weights(
    near: np.ndarray, turn: float, distances: np.ndarray, count: int, weights: np.ndarray
) -> None:
    """One over the fraction that is inside the polygon, for circles of the given radii."""
    for pair in range(0, count, WIDE):
        radius = simd.load(distances, pair, WIDE)
        inside, widest = simd.splat(turn, WIDE), simd.largest(radius)
        for edge in range(len(near)):
            depth, start, end = near[edge, 0], near[edge, 1], near[edge, 2]
            if widest > near[edge, 3]:
                half = arccos_of_one_minus(simd.maximum((radius - abs(depth)) / radius, 0.0))
                arc = simd.maximum(simd.minimum(half, end) - simd.maximum(-half, start), 0.0)
                inside -= arc * math.copysign(1.0, depth)
        simd.store(weights, pair, 2 * np.pi / inside)
