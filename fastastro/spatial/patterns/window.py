"""The region in which points were looked for."""

from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.units import Unit, unit_power, with_unit
from fastastro.spatial.patterns.window_shape import (
    NEGLIGIBLE_AREA,
    Box,
    Shape,
    Window,
    cross,
    rounding_of,
    signed_area,
)
from fastastro.spatial.samples import lengths

MOST_VERTICES = 10_000
# Areas are multiplied by counts of pairs, and must neither underflow nor overflow.
_LEAST_SIZE, _MOST_SIZE = 1e-100, 1e100
_FORMS = {
    2: "window must be ((xmin, xmax), (ymin, ymax)) or a Polygon(vertices)",
    3: "window must be ((xmin, xmax), (ymin, ymax), (zmin, zmax))",
}


class Polygon:
    """A window with straight edges, which need not be convex. Its boundary belongs to it.

    Parameters
    ----------
    vertices : array_like, shape (m, 2)
        Up to 10,000 corners in order around the boundary, in either direction. The first may be
        repeated at the end. Edges must not cross or touch, so there can be no holes.
    """

    def __init__(self, vertices: Any) -> None:
        column = inputs.points("vertices", vertices, dimensions=(2,))
        cure = "a polygon needs all its corners"
        if column.null is not None and column.null.any():
            raise InputError(f"vertices is masked in row {column.null.argmax()}; {cure}")
        column.refuse(~np.isfinite(column.values).all(axis=1), "is NaN or infinite", cure)
        self._corners = _simple_outline("vertices", column.values)
        self._unit = column.unit

    @property
    def vertices(self) -> Any:
        """The corners, anticlockwise and each once."""
        return with_unit(self._corners.copy(), self._unit)

    @property
    def area(self) -> Any:
        """The area inside."""
        return with_unit(signed_area(self._corners), unit_power(self._unit, 2))

    def contains(self, points: Any) -> np.ndarray:
        """Which ``(n, 2)`` points are inside or on the boundary. A masked or NaN point is not."""
        column = inputs.points("points", points, dimensions=(2,))
        if self._unit is not None:  # plain vertices are in the unit of the points, as in `ripley_k`
            column = column.to(self._unit)
        rows = inputs.usable_rows(column, nan_policy="omit")
        return rows.restore(Shape(self._corners).clearances(rows.take(column), None) >= 0, False)

    def __repr__(self) -> str:
        return f"Polygon({len(self._corners):,} vertices, area {self.area:.8g})"


def window_shape(window: Any, unit: Unit | None, dimensions: int = 2) -> Window:
    """The ``window`` argument, a box's limits or a `Polygon`, in the unit of the points."""
    if isinstance(window, Polygon):
        if dimensions != 2:
            raise InputError(f"{_FORMS[dimensions]}, since points has 3 columns; got a Polygon")
        shape = Shape(inputs.setting("window", window.vertices, unit))
        return Box(shape.limits, shape.sides.tolist()) if shape.is_rectangle else shape
    limits = lengths("window", window, unit)
    if limits.shape != (dimensions, 2):
        raise InputError(
            f"{_FORMS[dimensions]}, since points has {dimensions} columns; got shape {limits.shape}"
        )
    rows = limits.tolist()
    sides = [high - low for low, high in rows]
    if not all(side > 0 for side in sides):
        raise InputError(f"{_FORMS[dimensions]}, with each minimum below its maximum; got {rows}")
    _check_size("window", max([max(-low, high) for low, high in rows]))
    _check_area("window", min(sides) * max(sides), max(sides))
    return Box(limits, sides)


def _simple_outline(name: str, vertices: np.ndarray) -> np.ndarray:
    """The distinct corners, anticlockwise, once they are known to bound one region."""
    if not 3 <= len(vertices) <= MOST_VERTICES + 1:
        raise InputError(f"{name} must hold 3 to {MOST_VERTICES:,} corners; got {len(vertices):,}")
    _check_size(name, np.abs(vertices).max())
    steps = np.abs(np.roll(vertices, -1, axis=0) - vertices).max(axis=1)
    rows = np.flatnonzero(steps > rounding_of(vertices))
    corners = vertices[rows]
    if meeting := _edges_that_meet(corners):
        one, other = rows[list(meeting)]
        raise InputError(
            f"{name} makes a polygon that crosses or touches itself, on the edges from row "
            f"{one} and row {other}; list the corners in order around the boundary"
        )
    area = signed_area(corners) if len(corners) >= 3 else 0.0
    _check_area(name, abs(area), np.ptp(vertices, axis=0).max())
    return corners if area > 0 else corners[::-1].copy()


def _check_size(name: str, size: float) -> None:
    if not _LEAST_SIZE <= size <= _MOST_SIZE:
        raise InputError(
            f"{name} must reach a size between {_LEAST_SIZE} and {_MOST_SIZE}; got {size:g}. "
            "Use another unit"
        )


def _check_area(name: str, area: float, longer_side: float) -> None:
    if area <= NEGLIGIBLE_AREA * longer_side**2:
        raise InputError(f"{name} encloses next to no area; give corners that are not in a line")


def _edges_that_meet(corners: np.ndarray) -> tuple[int, int] | None:
    """Two edges that are not neighbours and yet have a point in common, if there are any."""
    starts, ends = corners, np.roll(corners, -1, axis=0)
    (left, bottom), (right, top) = np.minimum(starts, ends).T, np.maximum(starts, ends).T
    for one in range(len(corners) - 2):
        later = slice(one + 2, len(corners) - (one == 0))
        in_x = (left[later] <= right[one]) & (right[later] >= left[one])
        others = (
            one
            + 2
            + np.flatnonzero(in_x & (bottom[later] <= top[one]) & (top[later] >= bottom[one]))
        )
        if len(others):
            edge, rest = (starts[one], ends[one]), (starts[others], ends[others])
            meets = _straddles(edge, rest) & _straddles(rest, edge)
            if meets.any():
                return one, int(others[meets.argmax()])
    return None


def _straddles(edge: tuple[np.ndarray, ...], line: tuple[np.ndarray, ...]) -> np.ndarray:
    """Whether an edge reaches or crosses the line through two points."""
    sides = [np.sign(cross(line[1] - line[0], end - line[0])) for end in edge]
    return sides[0] * sides[1] <= 0
