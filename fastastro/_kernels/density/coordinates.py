"""Move points to the coordinates in which a kernel is round."""

import numpy as np

from fastastro._kernels.jit import kernel

_FARTHEST = 1e140  # widths from the center, so that squared distances stay finite


@kernel
def scale_points(
    points: np.ndarray, center: np.ndarray, widths: np.ndarray, scaled: np.ndarray
) -> None:
    """Measure each axis from the center, in its width. NumPy is slow along so short a row."""
    for axis in range(len(widths)):
        middle, width = center[axis], widths[axis]
        for row in range(len(points)):
            scaled[row, axis] = min(
                max((points[row, axis] - middle) / width, -_FARTHEST), _FARTHEST
            )


@kernel
def untilt(root: np.ndarray, points: np.ndarray) -> None:
    """Solve by the lower triangular ``root`` for each point, in place.

    A library's rounding would depend on how many points come at once.
    """
    for axis in range(len(root)):
        scale = 1 / root[axis, axis]
        for row in range(len(points)):
            value = points[row, axis]
            for earlier in range(axis):
                value -= root[axis, earlier] * points[row, earlier]
            points[row, axis] = value * scale
