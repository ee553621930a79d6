"""Hard boundaries, at which a kernel is reflected back in (Schuster 1985)."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from fastastro._core.containers import unpack
from fastastro._core.errors import InputError
from fastastro._core.inputs import Column, setting
from fastastro._core.units import Unit
from fastastro.density.sample import Ellipsoid

MOST_BOUNDED_AXES = 4  # the mirror images multiply with each


class Images(NamedTuple):
    """The mirror images of some ``rows`` of an array of points."""

    rows: np.ndarray
    points: np.ndarray


class Walls(NamedTuple):
    """The least and greatest possible value on each axis, infinite where there is none."""

    low: np.ndarray
    high: np.ndarray

    @property
    def bounded(self) -> np.ndarray:
        """Which axes have a wall."""
        return np.isfinite(self.low) | np.isfinite(self.high)

    @property
    def exist(self) -> bool:
        """Whether there is any wall."""
        return any(map(math.isfinite, self.low.tolist() + self.high.tolist()))

    @property
    def widest_kernel(self) -> float:
        """Between facing walls the images multiply with each axis, unless a kernel stays narrow."""
        room = self.high - self.low
        return float(room.min() / max(2 * np.isfinite(room).sum() - 1, 1))

    def outside(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(((points < self.low) | (points > self.high)).any(axis=1))

    def rounded(self, ellipsoid: Ellipsoid, center: np.ndarray) -> "Walls":
        """As `Ellipsoid.rounded` does to points, which leaves the bounded axes unmixed."""
        return Walls(*((side - center) / ellipsoid.widths for side in self))

    def images(self, points: np.ndarray, reach: Any, axis: int = 0) -> Iterator[Images]:
        """The reflections of ``points``, repeated ones too, that lie within ``reach`` of the walls.

        ``reach`` is one distance or one a point. Axes before ``axis`` are left alone.
        """
        for each in range(axis, len(self.low)):
            if math.isinf(self.low[each]) and math.isinf(self.high[each]):
                continue
            for rows, mirrored, left in self._reflections(points, reach, each):
                yield Images(rows, mirrored)
                for further in self.images(mirrored, left, each + 1):
                    yield Images(rows[further.rows], further.points)

    def _reflections(
        self, points: np.ndarray, reach: Any, axis: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Rows, their images along one axis, and the reach that is left for the other axes."""
        x, low, high = points[:, axis], self.low[axis], self.high[axis]
        reach = np.broadcast_to(reach, len(points))
        for wall, outward, near, far in (
            (low, -1, x - low, high - x),
            (high, 1, high - x, x - low),
        ):
            passed = 0.0
            while math.isfinite(wall + passed) and len(
                rows := np.flatnonzero(passed + near <= reach)
            ):
                beyond = passed + near[rows]
                mirrored = points[rows]
                mirrored[:, axis] = wall + outward * beyond
                left = np.sqrt(reach[rows] - beyond) * np.sqrt(reach[rows] + beyond)
                yield rows, mirrored, left
                passed, near, far = passed + (high - low), far, near


def read_walls(bounds: Any, data: Column) -> Walls:
    """The ``bounds`` argument, in the unit of the data."""
    dimensions = data.values.shape[1]
    if bounds is None:
        return open_walls(dimensions)
    if dimensions == 1 and _length(bounds) == 2:
        bounds = [bounds]
    if _length(bounds) != dimensions or any(_length(pair) != 2 for pair in bounds):
        raise InputError(
            f"bounds must be one (low, high) pair for each of the {dimensions} axes of data, "
            "with None for an open side"
        )
    walls = Walls(
        np.array([_side(low, -np.inf, data.unit) for low, _ in bounds]),
        np.array([_side(high, np.inf, data.unit) for _, high in bounds]),
    )
    if not (walls.low < walls.high).all():
        raise InputError("bounds has a low side that is not below its high side; give (low, high)")
    if walls.bounded.sum() > MOST_BOUNDED_AXES:
        raise InputError(
            f"bounds may close at most {MOST_BOUNDED_AXES} axes; give (None, None) for the others"
        )
    return walls


@cache
def open_walls(dimensions: int) -> Walls:
    return Walls(np.full(dimensions, -np.inf), np.full(dimensions, np.inf))


def _length(items: Any) -> int | None:
    return len(items) if isinstance(items, list | tuple) or np.ndim(items) else None


def _side(value: Any, open_side: float, unit: Unit | None) -> float:
    if value is None or np.array_equal(unpack("bounds", value).values, open_side):
        return open_side
    side = setting("bounds", value, unit)
    if side.ndim:
        raise InputError("bounds must hold (low, high) pairs of single numbers; check its shape")
    return float(side)
