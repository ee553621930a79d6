"""A density on the sphere in plain numbers: one kernel a unit vector."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fastastro._core.parallel import spans
from fastastro.density.adaptive import AdaptiveSums, factor_in_peaks, width_factors
from fastastro.density.sample import Sample
from fastastro.density.shapes import Shape, gauss_legendre
from fastastro.density.sums import Sums, density_sums


@dataclass(frozen=True, eq=False)
class SkyMixture:
    """All that defines a density estimate on the sky. Widths are in degrees.

    No ``adaptive`` kernel is narrower than ``narrowest``.
    """

    sample: Sample
    shape: Shape
    width: float
    adaptive: bool
    narrowest: float
    direct: bool
    workers: int | None

    def log_density(self, places: np.ndarray) -> np.ndarray:
        """The log of the probability per square degree at ``(m, 3)`` unit vectors."""
        return self._sums.log_sums(places, math.radians(self.width)) - self._log_norm

    def density(self, places: np.ndarray) -> np.ndarray:
        return np.exp(self.log_density(places))

    def retuned(self) -> "SkyMixture":
        """With a width that was chosen for fixed kernels, made to suit these."""
        if not self.adaptive:
            return self
        return self.widened(1 / factor_in_peaks(self._log_pilot(), self.sample.weights))

    def widened(self, factor: float) -> "SkyMixture":
        return replace(self, width=self.width * factor)

    def resampled(self, rows: np.ndarray, counts: np.ndarray) -> "SkyMixture":
        """For these rows, each drawn so many times."""
        points, weights = self.sample.take(rows)
        return replace(self, sample=Sample(points, weights * counts))

    @property
    def one_point(self) -> float:
        """The density that one lone row gives where it lies."""
        widest = self.width * (self._factors.max() if self.adaptive else 1)
        return 1 / (float(self._solid_angles(widest)) * self.sample.effective_size)

    @cached_property
    def solid_angle(self) -> np.float64:
        """The integral of the kernel's height over the sphere, in square degrees."""
        return np.float64(self._solid_angles(self.width))

    @cached_property
    def _log_norm(self) -> float:
        return math.log(self.sample.weights.sum()) + math.log(self.solid_angle)

    @cached_property
    def _factors(self) -> np.ndarray:
        factors = width_factors(self._log_pilot(), self.sample.weights)
        return np.maximum(factors, self.narrowest / self.width)

    def _log_pilot(self) -> np.ndarray:
        return replace(self, adaptive=False).log_density(self.sample.points)

    @cached_property
    def _sums(self) -> Sums:
        if not self.adaptive:
            return density_sums(self.sample, self.shape, self.direct, self.workers)
        widths = self.width * self._factors
        areas = [self._solid_angles(widths[slice(*span)]) for span in spans(len(widths), 2**12)]
        log_heights = np.log(self.solid_angle / np.concatenate(areas))
        return AdaptiveSums(self.sample, self.shape, self.workers, self._factors, log_heights)

    def _solid_angles(self, widths: float | np.ndarray) -> np.ndarray:
        nodes, weights = gauss_legendre(48)
        ends = np.minimum(self.shape.radius * widths, 180.0)
        rings = 360 * np.sin(np.multiply.outer(np.radians(ends), nodes))
        return ends * (
            (rings * self.shape.height(np.multiply.outer(ends / widths, nodes))) @ weights
        )
