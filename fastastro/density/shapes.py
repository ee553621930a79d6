"""The smoothing kernels: functions of distance, with unit variance along every axis."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from fastastro._kernels.density.terms import Compact

# The terms in u and u**2 that a compact kernel subtracts from its peak, with its edge at u = 1.
_POLYNOMIALS = {"epanechnikov": (0.0, 1.0), "triangular": (1.0, 0.0), "boxcar": (0.0, 0.0)}
KERNEL_NAMES = ("gaussian", *_POLYNOMIALS)


@dataclass(frozen=True)
class Shape:
    """A named kernel in so many dimensions, at bandwidth 1."""

    name: str
    dimensions: int

    @property
    def is_gaussian(self) -> bool:
        return self.name == "gaussian"

    @property
    def radius(self) -> float:
        """Where a compact kernel ends, or a Gaussian has fallen to 2e-11 of its peak."""
        if self.is_gaussian:
            return 7.0
        d = self.dimensions
        return math.sqrt(d * self._radial_moment(d - 1) / self._radial_moment(d + 1))

    @property
    def overlap_radius(self) -> float:
        """How far apart two kernels still overlap; for Gaussians, by 1e-7 of the most."""
        return 8.0 if self.is_gaussian else 2 * self.radius

    @property
    def log_peak(self) -> float:
        """The log of the density at the centre."""
        d = self.dimensions
        if self.is_gaussian:
            return -d / 2 * math.log(2 * math.pi)
        return -_log_sphere(d) - d * math.log(self.radius) - math.log(self._radial_moment(d - 1))

    def compact(self, bandwidth: float) -> Compact:
        """A compact kernel as the compiled sums take it."""
        return Compact(self.radius * bandwidth, *_POLYNOMIALS[self.name])

    def height(self, distance: np.ndarray) -> np.ndarray:
        """The density as a fraction of the peak."""
        if self.is_gaussian:
            return np.exp(-(distance**2) / 2)
        radius, linear, quadratic = self.compact(1.0)
        u = distance / radius
        return np.where(u <= 1, 1 - linear * u - quadratic * u**2, 0.0)

    def overlap(self, distance: np.ndarray) -> np.ndarray:
        """The integral of the product of two kernels this far apart, as a fraction of the peak."""
        d = self.dimensions
        if self.is_gaussian:
            return np.exp(-(distance**2) / 4) / 2 ** (d / 2)
        # Twice the half of the lens that is nearer the second kernel, in slices across the axis.
        # The slices are spaced in angle, and split at the second peak, for a smooth integrand.
        apart = distance[:, np.newaxis]
        angles = np.arccos(np.minimum([apart / 2, apart], self.radius) / self.radius)
        nodes, weights = _gauss_legendre()
        total = np.zeros(len(distance))
        for low, high in ((0.0, angles[1]), (angles[1], angles[0])):
            angle = low + (high - low) * nodes
            along, across = self.radius * np.cos(angle), self.radius * np.sin(angle)
            total += ((high - low) * across * self._slices(along, across, apart)) @ weights
        return 2 * math.exp(self.log_peak) * total

    def _slices(self, along: np.ndarray, across: np.ndarray, apart: np.ndarray) -> np.ndarray:
        """The product of the two heights, integrated over discs of radius ``across``."""
        if self.dimensions == 1:
            return self.height(along) * self.height(abs(along - apart))
        total = np.zeros(along.shape)
        for node, weight in zip(*_gauss_legendre()):
            off_axis = node * across
            first, second = np.hypot(along, off_axis), np.hypot(along - apart, off_axis)
            ring = weight * across * off_axis ** (self.dimensions - 2)
            total += ring * self.height(first) * self.height(second)
        return math.exp(_log_sphere(self.dimensions - 1)) * total

    def _radial_moment(self, power: int) -> float:
        linear, quadratic = _POLYNOMIALS[self.name]
        return 1 / (power + 1) - linear / (power + 2) - quadratic / (power + 3)


def _log_sphere(dimensions: int) -> float:
    """The log of the area of the unit sphere."""
    return math.log(2) + dimensions / 2 * math.log(math.pi) - math.lgamma(dimensions / 2)


@cache
def _gauss_legendre() -> tuple[np.ndarray, np.ndarray]:
    nodes, weights = np.polynomial.legendre.leggauss(20)
    return (nodes + 1) / 2, weights / 2
