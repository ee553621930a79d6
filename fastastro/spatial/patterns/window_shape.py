"""Measure a window, and lay it out for the kernels."""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar, TypeAlias

import numpy as np

from fastastro._core.parallel import run_chunks, spans
from fastastro._kernels.ripley.boundary import Outline, find_clearances
from fastastro._kernels.ripley.overlap import Segments, shift_that_clears
from fastastro._kernels.simd import LANES

NEGLIGIBLE_AREA = 1e-12  # of the square of the window's longer side
_EPSILON = np.finfo(float).eps
_EDGE_TESTS_A_CHUNK = 2**21
_NONE = np.empty(0)
_BEARINGS = np.linspace(0, np.pi, 720, endpoint=False)
_SEARCH_MARGIN = 1.01  # makes up for the steps in bearing and in length


def cross(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The cross product of vectors in the plane."""
    return one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]


def signed_area(corners: np.ndarray) -> float:
    """A polygon's area, which is negative if it runs clockwise."""
    spokes = corners[1:] - corners[0]
    return float(cross(spokes[:-1], spokes[1:]).sum() / 2)


def rounding_of(corners: np.ndarray) -> float:
    """How far rounding can move a point that was meant to lie on the boundary."""
    return float(8 * _EPSILON * np.abs(corners).max())


@dataclass(frozen=True)
class Shape:
    """A simple polygon, from its distinct corners in anticlockwise order."""

    corners: np.ndarray

    @cached_property
    def area(self) -> float:
        return signed_area(self.corners)

    @cached_property
    def limits(self) -> np.ndarray:
        """The bounding box, a row an axis."""
        return np.column_stack([self.corners.min(axis=0), self.corners.max(axis=0)])

    @cached_property
    def sides(self) -> np.ndarray:
        """The width and height of the bounding box."""
        return np.ptp(self.corners, axis=0)

    @cached_property
    def diameter(self) -> float:
        """The greatest distance between two of its points."""
        places = self.corners[:, 0] + 1j * self.corners[:, 1]
        return float(max(np.abs(places[k:] - place).max() for k, place in enumerate(places)))

    @property
    def is_rectangle(self) -> bool:
        """Whether it is a rectangle along the axes."""
        return len(self.corners) == 4 and bool((self._edges == 0).any(axis=1).all())

    @cached_property
    def _edges(self) -> np.ndarray:
        return np.roll(self.corners, -1, axis=0) - self.corners

    @cached_property
    def outline(self) -> Outline:
        """The edges in order."""
        n_padding = -len(self.corners) % LANES
        x, y = np.vstack([self.corners, *[self.corners[0]] * (n_padding + 1)]).T.copy()
        along = self._edges / np.hypot(*self._edges.T)[:, np.newaxis]
        along_x, along_y = np.vstack([along, *[along[0]] * n_padding]).T.copy()
        return Outline(x, y, along_x, along_y, rounding_of(self.corners))

    @cached_property
    def segments(self) -> Segments:
        """The edges from left to right."""
        run, rise = self._edges.T
        ends = np.roll(self.corners, -1, axis=0)
        x, y = np.where(run[:, np.newaxis] > 0, self.corners, ends).T
        order = np.flatnonzero(np.abs(run) > _EPSILON * np.abs(rise))
        order = order[np.argsort(x[order], kind="stable")]
        run, rise = run[order], rise[order]
        table = np.zeros((5, len(order) + LANES))
        table[:, :-LANES] = x[order], y[order], np.abs(run), rise / run, np.sign(run)
        table[0, -LANES:] = np.inf
        x, y, width, slope, sign = table
        return Segments(x, y, width, slope, sign, NEGLIGIBLE_AREA * float(self.sides.max()) ** 2)

    def clearances(self, points: np.ndarray, workers: int | None) -> np.ndarray:
        """Each point's distance to the boundary, which is negative outside."""
        outline, found = self.outline, np.empty(len(points))
        chunks = spans(len(points), _EDGE_TESTS_A_CHUNK // len(outline.x))
        place = partial(find_clearances, outline, points, found)
        run_chunks(lambda span: place(*span), chunks, workers, "Placing points in the window")
        return found

    def clearing_shift(self, longest: float, workers: int | None) -> float:
        """The shortest shift that takes it clear of itself, or any length past ``longest``.

        It is searched for, and errs 1% short.
        """
        segments, perimeter = self.segments, float(np.hypot(*self._edges.T).sum())
        safe, longest = 2 * self.area / perimeter, longest * _SEARCH_MARGIN
        if safe > longest:
            return np.inf
        shifts = run_chunks(
            lambda bearing: shift_that_clears(segments, perimeter, bearing, safe, longest),
            _BEARINGS.tolist(),
            workers,
            "Measuring the window",
        )
        return min(shifts) / _SEARCH_MARGIN


@dataclass(frozen=True)
class Box:
    """A rectangle or a cuboid along the axes, whose ``limits`` have a row an axis."""

    limits: np.ndarray
    sides: list[float]

    # Only a polygon's weights look at these.
    outline: ClassVar = Outline(_NONE, _NONE, _NONE, _NONE, 0.0)
    segments: ClassVar = Segments(_NONE, _NONE, _NONE, _NONE, _NONE, 0.0)

    @property
    def corners(self) -> np.ndarray:
        """The corners of a rectangle, anticlockwise."""
        across, up = self.limits
        return np.column_stack([across[[0, 1, 1, 0]], up[[0, 0, 1, 1]]])

    @property
    def area(self) -> float:
        """The area, or the volume."""
        return math.prod(self.sides)

    @property
    def diameter(self) -> float:
        return math.hypot(*self.sides)

    def clearances(self, points: np.ndarray, workers: int | None) -> np.ndarray:
        """Each point's distance to the boundary if it is inside, or else a negative number."""
        least = np.full(len(points), np.inf)
        for values, (low, high) in zip(points.T, self.limits):
            np.minimum(least, np.minimum(values - low, high - values), out=least)
        return np.where(least >= -rounding_of(self.limits), np.abs(least), least)

    def clearing_shift(self, longest: float, workers: int | None) -> float:
        return min(self.sides)


Window: TypeAlias = Shape | Box
