"""The smoothing kernels: functions of distance, with unit variance along every axis."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from fastastro._kernels.density import radial
from fastastro._kernels.density.terms import Compact

_FORMS = {
    "gaussian": radial.GAUSSIAN,
    "epanechnikov": radial.EPANECHNIKOV,
    "triangular": radial.TRIANGULAR,
    "boxcar": radial.BOXCAR,
    "cosine": radial.COSINE,
    "exponential": radial.EXPONENTIAL,
}
KERNEL_NAMES = tuple(_FORMS)
# The terms in u and u**2 that a polynomial kernel subtracts from its peak, with its edge at u = 1.
_POLYNOMIALS = {"epanechnikov": (0.0, 1.0), "triangular": (1.0, 0.0), "boxcar": (0.0, 0.0)}


@dataclass(frozen=True)
class Shape:
    """A named kernel in so many dimensions, at bandwidth 1, of the distance of this ``power``."""

    name: str
    dimensions: int
    power: float = 2.0

    @property
    def form(self) -> int:
        """The kernel's number in the compiled sums."""
        return _FORMS[self.name]

    @property
    def is_gaussian(self) -> bool:
        return self.name == "gaussian"

    @property
    def has_edge(self) -> bool:
        return self.name not in ("gaussian", "exponential")

    @property
    def is_polynomial(self) -> bool:
        return self.name in _POLYNOMIALS

    @property
    def scale(self) -> float:
        """The distance at which ``u`` is 1: the edge, or the unit of length in the exponent."""
        return _scale_and_log_peak(self.name, self.dimensions, self.power)[0]

    @property
    def log_peak(self) -> float:
        """The log of the density at the centre."""
        return _scale_and_log_peak(self.name, self.dimensions, self.power)[1]

    @property
    def radius(self) -> float:
        """Where the kernel ends, or has fallen to 2e-11 of its peak or less."""
        if self.has_edge:
            return self.scale
        return self.scale * (7.0 if self.is_gaussian else 24.0 + self.dimensions)

    @property
    def overlap_radius(self) -> float:
        """How far apart two kernels still overlap; without an edge, by 1e-7 of the most."""
        if self.has_edge:
            return 2 * self.radius
        return 8.0 if self.is_gaussian else self.radius

    def reach(self, fall: np.ndarray) -> np.ndarray | float:
        """The straight distance beyond which the log of the height is below ``-fall``."""
        to_corner = self.scale * self.dimensions ** max(0.5 - 1 / self.power, 0)
        if self.has_edge:
            return to_corner
        return to_corner * (np.sqrt(2 * fall) if self.is_gaussian else fall)

    def compact(self, bandwidth: float) -> Compact:
        """A polynomial kernel as the compiled sums on a line take it."""
        return Compact(self.radius * bandwidth, *_POLYNOMIALS[self.name])

    def height(self, distance: np.ndarray) -> np.ndarray:
        """The density as a fraction of the peak."""
        if not self.has_edge:
            return np.exp(self.log_height(distance))
        u = distance / self.scale
        if not self.is_polynomial:
            return np.sin(np.pi / 2 * np.maximum(1 - u, 0))
        linear, quadratic = _POLYNOMIALS[self.name]
        return np.where(u <= 1, 1 - linear * u - quadratic * u**2, 0.0)

    def log_height(self, distance: np.ndarray) -> np.ndarray:
        """The log of `height`, which stays right where that underflows."""
        if self.has_edge:
            with np.errstate(divide="ignore"):
                return np.log(self.height(distance))
        u = distance / self.scale
        return -(u**2) / 2 if self.is_gaussian else -u

    def overlap(self, distance: np.ndarray) -> np.ndarray:
        """The integral of the product of two kernels this far apart, as a fraction of the peak."""
        d = self.dimensions
        if self.is_gaussian:
            return np.exp(-(distance**2) / 4) / 2 ** (d / 2)
        if not self.has_edge:
            return _matern(d / 2 + 1, distance / self.scale) / 2**d
        # Twice the half of the lens that is nearer the second kernel, in slices across the axis.
        # The slices are spaced in angle, and split at the second peak, for a smooth integrand.
        apart = distance[:, np.newaxis]
        angles = np.arccos(np.minimum([apart / 2, apart], self.radius) / self.radius)
        nodes, weights = gauss_legendre(20)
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
        for node, weight in zip(*gauss_legendre(20)):
            off_axis = node * across
            first, second = np.hypot(along, off_axis), np.hypot(along - apart, off_axis)
            ring = weight * across * off_axis ** (self.dimensions - 2)
            total += ring * self.height(first) * self.height(second)
        return math.exp(_log_sphere(self.dimensions - 1)) * total


@cache
def _scale_and_log_peak(name: str, d: int, power: float) -> tuple[float, float]:
    """What gives the kernel unit variance and unit mass, from the moments of its height in u."""
    if name == "gaussian":
        mean_square, log_mass = float(d), (d / 2 - 1) * math.log(2) + math.lgamma(d / 2)
    elif name == "exponential":
        mean_square, log_mass = d * (d + 1.0), math.lgamma(d)
    else:
        mass = _moment_inside(name, d - 1)
        mean_square, log_mass = _moment_inside(name, d + 1) / mass, math.log(mass)
    stretch = math.exp(_log_ball_variance(d, 2.0) - _log_ball_variance(d, power))
    scale = math.sqrt(stretch * d / mean_square)
    return scale, -_log_sphere(d, power) - log_mass - d * math.log(scale)


def _moment_inside(name: str, k: int) -> float:
    """The integral of ``u**k`` times the height, out to the edge."""
    if name == "cosine":
        series = ((-(math.pi**2) / 4) ** j / math.factorial(2 * j) for j in range(12))
        return math.fsum(term / (k + 2 * j + 1) for j, term in enumerate(series))
    linear, quadratic = _POLYNOMIALS[name]
    return 1 / (k + 1) - linear / (k + 2) - quadratic / (k + 3)


def _log_sphere(d: int, power: float = 2.0) -> float:
    """The log of ``d`` times the volume of the unit ball: for a round one, of its area."""
    return math.log(d) + d * (math.log(2) + math.lgamma(1 + 1 / power)) - math.lgamma(1 + d / power)


def _log_ball_variance(d: int, power: float) -> float:
    """The log of the variance of one coordinate within the unit ball."""
    one, three, volume, second = (math.lgamma(1 + k / power) for k in (1, 3, d, d + 2))
    return three - one + volume - second - math.log(3)


def _matern(order: float, u: np.ndarray) -> np.ndarray:
    """The Matérn correlation, which is the shape of an exponential convolved with itself."""
    from scipy.special import kv

    bessel = kv(order, u)
    with np.errstate(all="ignore"):  # at and near zero, where the correlation is 1
        log_value = order * np.log(u / 2) + np.log(bessel) - math.lgamma(order)
        return np.where(np.isfinite(bessel), 2 * np.exp(log_value), 1.0)


@cache
def gauss_legendre(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Nodes and weights for an integral from 0 to 1."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return (nodes + 1) / 2, weights / 2
