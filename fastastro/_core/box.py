"""Periodic boxes."""

from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.inputs import Column, setting
from fastastro._core.units import difference_unit

# In sides. Peculiar velocities spill a little past a box; Mpc in a box of Mpc/h span about 1.4.
_WIDEST_SPAN = 1.25


def box_sides(boxsize: Any, points: Column) -> np.ndarray | None:
    """One side for each axis of ``points``, in their unit; None for open space."""
    if boxsize is None:
        return None
    sides = setting("boxsize", boxsize, difference_unit(points.unit))
    dimensions = points.values.shape[1]
    if sides.shape not in ((), (dimensions,)) or (sides <= 0).any():
        raise InputError(
            f"boxsize must be one positive length, or one for each of the {dimensions} axes; "
            f"got {sides}"
        )
    return np.full(dimensions, sides)


def into_box(name: str, points: np.ndarray, sides: np.ndarray | None) -> np.ndarray:
    """``points`` wrapped into ``[0, side)`` on each axis; the same array if all are inside."""
    if sides is None or not points.size:
        return points
    if points.min() >= 0 and (points.max() < sides.min() or (points < sides).all()):
        return points
    extent = np.ptp(points, axis=0)
    if (extent > _WIDEST_SPAN * sides).any():
        raise InputError(
            f"{name} spans {extent}, well beyond boxsize {sides}; "
            "give both in the same unit, or wrap the points yourself"
        )
    wrapped = points % sides
    wrapped[wrapped == sides] = 0.0  # a tiny negative coordinate rounds up to the side
    return wrapped
