"""Split the separations of two leaves into parts along and across the line of sight."""

from typing import Any

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.pairs.grid import COLUMNS, LAST_AXIS, MIDPOINT, Grid, Pairs
from fastastro._kernels.pairs.job import Job, Meeting, Weights
from fastastro._kernels.pairs.separations import wraps
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.compress import compress
from fastastro._kernels.tree import LEAF_SIZE

_ROWS = LEAF_SIZE + LANES
_SLACK = 1 + 1e-9


@helper(inline=True)
def fill_pairs(job: Job, grid: Grid, weights: Weights, meeting: Meeting, pairs: Pairs) -> int:
    """Fill a row of the tables for each point that may have a partner, and give their size."""
    rows = simd.stack_array(_ROWS, np.int64)
    start, wrap = job.others.start[meeting.node], wraps(job, meeting)
    points, others, sides = job.tree.coordinates, job.others.coordinates, job.sides
    n_rows = _list_rows(job, grid, meeting, rows)
    for column in range(0, LEAF_SIZE, COLUMNS):
        x = simd.load(others[0], start + column, COLUMNS)
        y = simd.load(others[1], start + column, COLUMNS)
        z = simd.load(others[2], start + column, COLUMNS)
        for k in range(n_rows):
            row = np.uint64(rows[k])
            dx, dy, dz = points[0, row] - x, points[1, row] - y, points[2, row] - z
            if wrap:
                dx, dy, dz = _round(dx, sides[0]), _round(dy, sides[1]), _round(dz, sides[2])
            across, along = dx * dx + dy * dy, dz * dz
            squared = across + along
            if grid.sight != LAST_AXIS:
                depths = simd.load(grid.other_depths, start + column, COLUMNS)
                along = _along(grid.sight, grid.depths[row], depths, squared)
                across = squared - along
            _enter(grid, pairs, k * LEAF_SIZE + column, across if grid.cylinder else squared, along)
    for k in range(n_rows):
        products = simd.splat(0.0, LEAF_SIZE)
        if len(weights.points):
            products = weights.points[rows[k]] * simd.load(weights.other_points, start, LEAF_SIZE)
        simd.store(pairs.products, k * LEAF_SIZE, products)
        if job.auto and meeting.leaf == meeting.node:  # a point pairs only with later ones
            for column in range(rows[k] - start + 1):
                pairs.first[k * LEAF_SIZE + column] = np.inf
                pairs.rough_first[k * LEAF_SIZE + column] = np.inf
    return n_rows * LEAF_SIZE


@helper(inline=True)
def _enter(grid: Grid, pairs: Pairs, place: int, first: Any, along: Any) -> None:
    simd.store(pairs.first, place, first)
    simd.store(pairs.along, place, along)
    rough = simd.convert(first * grid.first_ruler.scale, np.float32)
    simd.store(pairs.rough_first, place, rough)
    scale = grid.second_ruler.scale * (1.0 if grid.cylinder else grid.first_ruler.scale)
    rough_along = simd.convert(along * scale, np.float32)
    simd.store(pairs.rough_second, place, rough_along if grid.cylinder else rough_along / rough)


@helper(inline=True)
def _round(apart: Any, side: float) -> Any:
    """Differences to the nearest image."""
    return simd.minimum(abs(apart), side - abs(apart))


@helper(inline=True)
def _along(sight: int, depth: float, other_depths: Any, squared: Any) -> Any:
    """π², from the three sides of the triangle that a pair makes with the observer.

    Where the line of sight has no direction, the pair is in line with the observer: the ratio is
    then NaN, and `simd.minimum` gives the whole separation.
    """
    radial, total = depth - other_depths, depth + other_depths
    radial, total = radial * radial, total * total
    if sight == MIDPOINT:
        ratio = total / (total - squared + radial)
    else:
        ratio = (total - squared) / (total - radial)
    return simd.minimum(abs(radial * ratio), squared)


@helper(inline=True)
def _list_rows(job: Job, grid: Grid, meeting: Meeting, rows: np.ndarray) -> int:
    """Put in ``rows`` the leaf's positions that may have a partner in the node; count them."""
    n_rows = 0
    for position in range(job.tree.start[meeting.leaf], job.tree.stop[meeting.leaf], LANES):
        across = _gaps(job, meeting.node, position, 0) + _gaps(job, meeting.node, position, 1)
        along = _gaps(job, meeting.node, position, 2)
        within = across + along < grid.reach
        if grid.cylinder and grid.sight == LAST_AXIS:
            within &= (across < job.bins.reach) & (along < grid.bins.reach)
        elif grid.cylinder:
            within &= ~_off_to_the_side(job, grid, meeting.node, position)
        simd.store(rows, n_rows, compress(simd.lane_numbers(np.int64) + position, within))
        n_rows += simd.count(within)
    return n_rows


@helper(inline=True)
def _gaps(job: Job, node: int, position: int, axis: int) -> Any:
    """The squared gaps along one axis, from a vector of points to a node's box."""
    values = simd.load(job.tree.coordinates[axis], position)
    ahead, behind = job.others.low[node, axis] - values, values - job.others.high[node, axis]
    gap = simd.maximum(simd.maximum(ahead, behind), 0.0)
    near = simd.minimum(job.sides[axis] + simd.minimum(ahead, behind), gap)
    return near * near


@helper(inline=True)
def _off_to_the_side(job: Job, grid: Grid, node: int, position: int) -> Any:
    """Which of a vector of points p are past the last edge of rp from every point q of a node.

    Both lines of sight have ``rp >= 2 |p × q| / (|p| + |q|)``, and q lies in a ball about the
    middle of the box.
    """
    low, high = job.others.low[node], job.others.high[node]
    a, b, c = (low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2
    radius = np.sqrt((a - low[0]) ** 2 + (b - low[1]) ** 2 + (c - low[2]) ** 2)
    distance = np.sqrt(a * a + b * b + c * c)
    a, b, c = a / distance, b / distance, c / distance
    points, depths = job.tree.coordinates, simd.load(grid.depths, position)
    x, y = simd.load(points[0], position), simd.load(points[1], position)
    z = simd.load(points[2], position)
    u, v, w = y * c - z * b, z * a - x * c, x * b - y * a
    widest = depths * radius + (depths + (distance + radius)) * (np.sqrt(job.bins.reach) / 2)
    widest *= _SLACK / distance
    return u * u + v * v + w * w > widest * widest
