"""Give each point to the nearest of a few centres."""

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import kernel

_AT_ONCE = 16


@kernel
def find_nearest_centers(points: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> None:
    """Fill ``labels``, for points and centres in three dimensions. A tie goes to the first."""
    for first in range(0, len(points), _AT_ONCE):
        at = 3 * simd.minimum(simd.lane_numbers(np.int64, _AT_ONCE) + first, len(points) - 1)
        x, y, z = simd.gather(points, at), simd.gather(points, at + 1), simd.gather(points, at + 2)
        least, nearest = simd.splat(np.inf, _AT_ONCE), simd.splat(0, _AT_ONCE)
        for index in range(len(centers)):
            dx, dy, dz = x - centers[index, 0], y - centers[index, 1], z - centers[index, 2]
            squared = dx * dx + dy * dy + dz * dz
            nearest = simd.where(squared < least, index, nearest)
            least = simd.minimum(squared, least)
        for lane in range(min(_AT_ONCE, len(points) - first)):
            labels[first + lane] = nearest[lane]
