"""Count the pairs of a few points in two directions, by trying them all."""

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.pairs.direct import bin_of
from fastastro._kernels.pairs.job import SEPARATIONS, WEIGHTED_SEPARATIONS, WEIGHTS
from fastastro._kernels.pairs.sight import split, squared_cosines
from fastastro._kernels.simd import LANES

MOST_POINTS = 160


@kernel
def count_grid_directly(
    points: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    other_weights: np.ndarray,
    auto: bool,
    sides: np.ndarray,
    first_edges: np.ndarray,
    second_edges: np.ndarray,
    sight: int,
    cylinder: bool,
    counts: np.ndarray,
    sums: np.ndarray,
) -> None:
    """As `count_directly`, with squared edges for each direction. It always sums separations."""
    for row in range(len(points)):
        x, y, z = points[row, 0], points[row, 1], points[row, 2]
        point = x, y, z, np.sqrt(x * x + y * y + z * z)
        weight = weights[row] if len(weights) else 1.0
        for start in range(row + 1 if auto else 0, len(others), LANES):
            first, along = split(
                point, _from(others, start), sides, len(sides) > 0, sight, cylinder
            )
            second = along if cylinder else squared_cosines(first, along)
            for lane in range(min(LANES, len(others) - start)):
                i, j = _bin(first_edges, first[lane]), _bin(second_edges, second[lane])
                if i >= 0 and j >= 0:
                    cell, separation = i * (len(second_edges) - 1) + j, np.sqrt(first[lane])
                    product = weight * (other_weights[start + lane] if len(other_weights) else 1.0)
                    counts[cell] += 1
                    sums[WEIGHTS, cell] += product
                    sums[SEPARATIONS, cell] += separation
                    sums[WEIGHTED_SEPARATIONS, cell] += product * separation


@helper(inline=True)
def _from(points: np.ndarray, start: int) -> tuple:
    """Vectors of x, y, z and depth, in which the last point repeats."""
    at = 3 * simd.minimum(simd.lane_numbers(np.int64) + start, len(points) - 1)
    x, y, z = simd.gather(points, at), simd.gather(points, at + 1), simd.gather(points, at + 2)
    return x, y, z, simd.sqrt(x * x + y * y + z * z)


@helper(inline=True)
def _bin(squared_edges: np.ndarray, squared: float) -> int:
    """The bin, or -1 for none."""
    inside = squared_edges[0] <= squared < squared_edges[-1]
    return bin_of(squared_edges, squared) if inside else -1
