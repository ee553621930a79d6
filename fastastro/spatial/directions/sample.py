"""Angles and sky positions as unit vectors, and the resultant that all their statistics share."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.containers import unpack
from fastastro._core.errors import InputError
from fastastro._core.inputs import Column, NanPolicy, Rows
from fastastro._core.options import positive
from fastastro._core.sphere import unit_vectors
from fastastro._core.units import Unit, unit_of, with_unit

_ROUNDING = 8 * np.finfo(float).eps  # of a mean of unit vectors: a shorter one points nowhere


class Resultant(NamedTuple):
    """The mean of unit vectors: its length, and its direction, which is NaN if it has no length."""

    direction: np.ndarray
    length: float
    variance: float  # 1 - length, to full precision
    squared_sines: np.ndarray  # of each vector's angle to the direction


class Directions(NamedTuple):
    """Unit vectors on the circle or the sphere, with weights that sum to 1."""

    vectors: np.ndarray
    weights: np.ndarray
    period: float
    unit: Unit | None

    def resultant(self) -> Resultant:
        """The mean vector."""
        mean = np.array([(self.weights * axis).sum() for axis in self.vectors.T])
        length = float(np.linalg.norm(mean))
        if length < _ROUNDING:
            return Resultant(mean * np.nan, 0.0, 1.0, self.weights * np.nan)
        direction = mean / length
        if (self.vectors == self.vectors[0]).all():
            direction = self.vectors[0]
        # 1 - length would round to nothing for a scatter of milliarcseconds; chords do not.
        versines = ((self.vectors - direction) ** 2).sum(axis=1) / 2
        variance = float((self.weights * versines).sum())
        length = 1 - variance if variance < 0.5 else length
        return Resultant(direction, length, variance, np.maximum(versines * (2 - versines), 0))

    def angle(self, radians: float) -> Any:
        """An angle between the vectors, in the unit of the data."""
        return with_unit(float(radians * self.period / (2 * np.pi)), self.unit)

    def longitude(self, vector: np.ndarray) -> Any:
        """A vector's angle from 0 up to the period; on the sphere, its right ascension."""
        radians = np.arctan2(vector[1], vector[0]) % (2 * np.pi)
        return self.angle(0.0 if radians == 2 * np.pi else radians)

    def latitude(self, vector: np.ndarray) -> Any:
        """A vector's declination."""
        return self.angle(np.arctan2(vector[2], np.hypot(vector[0], vector[1])))


def circle_vectors(angles: np.ndarray, period: float) -> np.ndarray:
    """Unit vectors along a last axis, for angles of which ``period`` make a turn."""
    radians = np.mod(angles, period) * (2 * np.pi / period)
    return np.stack([np.cos(radians), np.sin(radians)], axis=-1)


def turns_of(vectors: np.ndarray) -> np.ndarray:
    """The longitudes of vectors, from 0 to 1."""
    return np.arctan2(vectors[:, 1], vectors[:, 0]) / (2 * np.pi) % 1.0


def on_circle(
    angles: Any, period: Any, weights: Any, nan_policy: NanPolicy, least: int
) -> Directions:
    """At least ``least`` angles."""
    column = inputs.degrees("angles", angles)
    turn = positive("period", inputs.angle_setting("period", period)[()])
    is_unclear = column.unit and unit_of(period) is None and turn not in (180, 360)
    if is_unclear and (unit := unpack("angles", angles).unit) != column.unit:
        raise InputError(f"period could be in degrees or, like angles, in {unit}; give its unit")
    rows, shares = _weighed([column], weights, nan_policy, least)
    return Directions(circle_vectors(rows.take(column), turn), shares, turn, column.unit)


def on_sphere(ra: Any, dec: Any, weights: Any, nan_policy: NanPolicy, least: int) -> Directions:
    """At least ``least`` positions on the sky."""
    columns = [inputs.degrees("ra", ra), inputs.declinations("dec", dec)]
    rows, shares = _weighed(columns, weights, nan_policy, least)
    vectors = unit_vectors(*map(rows.take, columns))
    return Directions(vectors, shares, 360.0, columns[0].unit or columns[1].unit)


def _weighed(
    columns: list[Column], weights: Any, nan_policy: NanPolicy, least: int
) -> tuple[Rows, np.ndarray]:
    """The usable rows that have some weight, and their shares of it."""
    given = inputs.optional(inputs.weights, "weights", weights)
    rows = inputs.usable_rows(*columns, given, nan_policy=nan_policy)
    if given is not None:
        rows = Rows(rows.total, rows.restore(rows.take(given) > 0, False))
    if len(rows) < least:
        raise InputError(
            f"{columns[0].name} has {len(rows)} usable rows"
            f"{'' if given is None else ' with weights above zero'}; give at least {least}"
        )
    shares = np.ones(len(rows)) if given is None else rows.take(given) / rows.take(given).max()
    return rows, shares / shares.sum()
