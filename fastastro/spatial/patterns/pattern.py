"""Read a point pattern and its radii, and check them against the window."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.inputs import Column, NanPolicy, Rows
from fastastro._core.units import Unit, unit_power
from fastastro.spatial.patterns.window import window_shape
from fastastro.spatial.patterns.window_shape import Window
from fastastro.spatial.samples import lengths

UNIT_BALL = {2: np.pi, 3: 4 * np.pi / 3}  # its area or volume


class Patterns(NamedTuple):
    """Patterns end to end, cut at ``offsets``, with the intensity at each point if it varies."""

    points: np.ndarray
    offsets: np.ndarray
    intensity: np.ndarray | None = None

    def choose(self, chosen: np.ndarray) -> "Patterns":
        """The patterns for which ``chosen`` is true."""
        sizes = np.diff(self.offsets)
        rows = np.repeat(chosen, sizes)
        intensity = None if self.intensity is None else self.intensity[rows]
        return Patterns(self.points[rows], np.append(0, np.cumsum(sizes[chosen])), intensity)

    def only(self, index: int) -> "Patterns":
        """One of the patterns."""
        rows = slice(*self.offsets[index : index + 2])
        intensity = None if self.intensity is None else self.intensity[rows]
        return Patterns(self.points[rows], np.array([0, rows.stop - rows.start]), intensity)


def stacked(points: np.ndarray) -> Patterns:
    """Patterns of equal size, from an array of shape ``(patterns, n, d)``."""
    count, n, dimensions = points.shape
    return Patterns(points.reshape(-1, dimensions), n * np.arange(count + 1))


class Given(NamedTuple):
    """An argument that holds points, its usable rows, and their values."""

    column: Column
    rows: Rows
    points: np.ndarray
    intensity: np.ndarray | None

    def inside(self, window: Window, workers: int | None) -> Patterns:
        """The pattern, once all its points are known to be in the window."""
        self.column.refuse(
            self.rows.restore(window.clearances(self.points, workers) < 0, False),
            "is outside the window",
            "widen the window, or select the points inside it",
        )
        return Patterns(self.points, np.array([0, len(self.points)]), self.intensity)


def read_rows(column: Column, intensity: Column | None, nan_policy: NanPolicy, least: int) -> Given:
    """The usable rows of points and their intensity, of which there must be ``least`` or more."""
    rows = inputs.usable_rows(column, intensity, nan_policy=nan_policy)
    points, values = rows.take(column), rows.take(intensity)
    if len(points) < least:
        raise InputError(f"{column.name} has {len(points)} usable rows; give at least {least}")
    if intensity is not None and values is not None:
        cure = "give the expected density at each point, or mask the row"
        intensity.refuse(rows.restore(values <= 0, False), "is not above zero", cure)
    return Given(column, rows, points, values)


def read_pattern(
    points: Any, window: Any, nan_policy: NanPolicy, intensity: Any = None
) -> tuple[Given, Window]:
    """The ``points`` and ``window`` arguments."""
    column = inputs.points("points", points, dimensions=(2, 3))
    densities = inputs.optional(inputs.numbers, "intensity", intensity)
    given = read_rows(column, densities, nan_policy, 2)
    return given, window_shape(window, column.unit, column.values.shape[1])


def read_others(others: Any, intensity: Any, like: Given, nan_policy: NanPolicy) -> Given | None:
    """The ``others`` and ``other_intensity`` arguments, in the unit of the points."""
    if others is None:
        if intensity is not None:
            raise InputError("other_intensity needs others; for one pattern, give intensity")
        return None
    column = inputs.points("others", others, dimensions=like.points.shape[1:]).to(like.column.unit)
    densities = inputs.optional(inputs.numbers, "other_intensity", intensity)
    return read_rows(column, densities, nan_policy, 1)


def read_radii(radii: Any, unit: Unit | None) -> np.ndarray:
    """The ``radii`` argument, in the unit of the points."""
    values = np.atleast_1d(lengths("radii", radii, unit_power(unit, 1)))
    if values.ndim != 1 or not len(values):
        raise InputError(f"radii must be a list of one or more lengths; got shape {values.shape}")
    if values.min() < 0:
        raise InputError(f"radii must be zero or more; got {values.min():g}")
    return values
