"""A density estimate in plain numbers: one kernel a point, mirrored at the walls."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fastastro.density.sample import Ellipsoid, Sample
from fastastro.density.shapes import Shape
from fastastro.density.sums import Sums, sums_over
from fastastro.density.walls import Walls

_NEGLIGIBLE_IMAGE = 1e-12  # of the sum without images


@dataclass(frozen=True, eq=False)
class Mixture:
    """All that defines a density estimate."""

    sample: Sample
    shape: Shape
    ellipsoid: Ellipsoid
    walls: Walls
    workers: int | None

    def log_density(self, places: np.ndarray) -> np.ndarray:
        """The log of the density at finite ``(m, d)`` places."""
        if self.walls.bounded.any():
            inside = ~self.walls.outside(places)
            log_sums = np.full(len(places), -np.inf)
            log_sums[inside] = self._log_sums_with_images(self._rounded(places[inside]))
        else:
            log_sums = self._sums.log_sums(self._rounded(places), self._bandwidth)
        return log_sums + (self.shape.log_peak - self.ellipsoid.log_volume - self._log_weight)

    def first_two_axes(self) -> "Mixture":
        """The estimate of the first two coordinates alone, at the same bandwidths."""
        return Mixture(
            Sample(self.sample.points[:, :2], self.sample.weights),
            Shape(self.shape.name, 2),
            Ellipsoid(self.ellipsoid.widths[:2], self.ellipsoid.correlation[:2, :2]),
            Walls(self.walls.low[:2], self.walls.high[:2]),
            self.workers,
        )

    def _log_sums_with_images(self, places: np.ndarray) -> np.ndarray:
        """Mirror the places, which comes to the same as mirroring the points."""
        log_sums = self._sums.log_sums(places, self._bandwidth)
        walls = self.walls.rounded(self.ellipsoid, self._center) if self._in_space else self.walls
        for rows, images in walls.images(places, self._reach(log_sums) * self._bandwidth):
            more = self._sums.log_sums(images, self._bandwidth, log_sums[rows])
            log_sums[rows] = np.logaddexp(log_sums[rows], more)
        return log_sums

    def _reach(self, log_sums: np.ndarray) -> Any:
        """How many bandwidths beyond the walls an image can still add to these sums."""
        if not self.shape.is_gaussian:
            return self.shape.radius
        reach = np.sqrt(2 * (self._log_weight - math.log(_NEGLIGIBLE_IMAGE) - log_sums))
        # Where the log itself has no digits left for the images, none is needed.
        return np.where(reach < 1e9, reach, 0.0)

    def _rounded(self, points: np.ndarray) -> np.ndarray:
        """Make the kernel round. On a line it is, and the points keep all their digits."""
        if not self._in_space:
            return points
        return self.ellipsoid.rounded(points, self._center)

    @property
    def _in_space(self) -> bool:
        return self.shape.dimensions > 1

    @property
    def _bandwidth(self) -> float:
        return 1.0 if self._in_space else float(self.ellipsoid.widths[0])

    @cached_property
    def _center(self) -> np.ndarray:
        return np.median(self.sample.points, axis=0)

    @cached_property
    def _log_weight(self) -> float:
        return math.log(self.sample.weights.sum())

    @cached_property
    def _sums(self) -> Sums:
        rounded = Sample(self._rounded(self.sample.points), self.sample.weights)
        return sums_over(rounded, self.shape, self.workers, "Evaluating the density")
