"""The pair correlation function of a pattern in a window, smoothed by a kernel."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import one_of
from fastastro._core.results import PlottableResult
from fastastro._core.units import Unit, unit_power, with_unit
from fastastro.spatial.patterns.estimator import CORRECTIONS, Choices, Estimator
from fastastro.spatial.patterns.pattern import (
    UNIT_BALL,
    Patterns,
    read_others,
    read_pattern,
    read_radii,
)
from fastastro.spatial.patterns.window_shape import Window

_HALF_WIDTH = {2: 0.15, 3: 0.26}  # by default, in mean separations
_SIGMAS = math.sqrt(5)  # in the half-width of Epanechnikov's kernel
_NARROWEST = 1e-9  # of the window's diameter: a kernel must stand out from a radius's rounding


@dataclass(frozen=True, eq=False, repr=False)
class PairCorrelation(PlottableResult):
    """The pair correlation function of a point pattern.

    Attributes
    ----------
    radii : ndarray or Quantity
        The radii, in the order given.
    g : ndarray
        The density of neighbours at each radius, over the mean density: 1 + ξ, and 1 for random
        points. NaN where the correction is not defined.
    bandwidth : float or Quantity
        The kernel's standard deviation.
    correction : str
        The edge correction.
    n : int
        The number of points used.
    """

    radii: Any
    g: np.ndarray
    bandwidth: Any
    correction: str
    n: int

    _drawn_by = "ripley.draw_pair_correlation"

    def _columns(self) -> dict[str, Any]:
        return {"radius": self.radii, "g": self.g}


def pair_correlation(
    points: Any,
    radii: Any,
    *,
    window: Any,
    bandwidth: Any = None,
    correction: str = "isotropic",
    others: Any = None,
    intensity: Any = None,
    other_intensity: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> PairCorrelation:
    """Estimate the density of neighbours at each radius, relative to that of random points.

    Pairs are weighted as in `ripley_k`, and smoothed by Epanechnikov's kernel. Their sum is
    divided by what the same kernel gives for random points, so that ``g`` is unbiased for those at
    every radius, zero included.

    Parameters
    ----------
    points, radii, window, others, intensity, other_intensity, nan_policy, workers
        As for `ripley_k`.
    bandwidth : float or Quantity, optional
        The kernel's standard deviation. It reaches √5 times as far, by default 0.15 of the
        neighbours' mean separation in the plane and 0.26 of it in space.
    correction : {"isotropic", "translation", "ohser", "border", "none"}
        As for `ripley_k`. ``g`` is NaN where K would be at the far end of the kernel.

    Returns
    -------
    PairCorrelation

    References
    ----------
    Stoyan & Stoyan 1994, Fractals, Random Shapes and Point Fields (Wiley)
    """
    one_of("correction", correction, CORRECTIONS)
    given, shape = read_pattern(points, window, nan_policy, intensity)
    second = read_others(others, other_intensity, given, nan_policy)
    length = unit_power(given.column.unit, 1)
    radii = read_radii(radii, length)
    half_width = half_width_of(bandwidth, length, shape, len((second or given).points))
    pattern, neighbors = given.inside(shape, workers), second and second.inside(shape, workers)
    (g,) = smoother(shape, correction, radii, half_width, workers).g(pattern, neighbors, workers)
    sigma = with_unit(half_width / _SIGMAS, length)
    return PairCorrelation(with_unit(radii, length), g, sigma, correction, len(given.points))


class Smoother(NamedTuple):
    """An estimator with the kernel that it centres on each radius."""

    estimator: Estimator
    radii: np.ndarray
    half_width: float

    def g(self, patterns: Patterns, others: Patterns | None, workers: int | None) -> np.ndarray:
        """The pair correlation function, with a row a pattern."""
        sums = self.estimator.smoothed(patterns, others, self.radii, self.half_width, workers)
        return sums / self._of_random_points(patterns.points.shape[1])

    def _of_random_points(self, dimensions: int) -> np.ndarray:
        """The kernel's integral over shells of positive radius, which three nodes give exactly."""
        radii = np.minimum(self.radii, 2 * self.estimator.window.diameter + self.half_width)
        nodes, weights = np.polynomial.legendre.leggauss(3)
        half_range = (1 + np.minimum(radii / self.half_width, 1)) / 2
        u = 1 - np.outer(1 - nodes, half_range)
        shells = (
            dimensions * UNIT_BALL[dimensions] * (radii + self.half_width * u) ** (dimensions - 1)
        )
        return self.half_width * half_range * (weights @ ((1 - u**2) * shells))


def smoother(
    window: Window, correction: str, radii: np.ndarray, half_width: float, workers: int | None
) -> Smoother:
    """The way to estimate ``g`` at these radii."""
    estimator = Choices(correction).estimator(window, radii + half_width, workers)
    return Smoother(estimator, radii, half_width)


def half_width_of(bandwidth: Any, unit: Unit | None, window: Window, n: int) -> float:
    """How far the kernel reaches, from the ``bandwidth`` argument or for ``n`` neighbours."""
    if bandwidth is None:
        dimensions = len(window.limits)
        return _HALF_WIDTH[dimensions] * (window.area / n) ** (1 / dimensions)
    sigma, least = inputs.setting("bandwidth", bandwidth, unit), _NARROWEST * window.diameter
    if sigma.ndim or not least <= sigma <= window.diameter:
        raise InputError(
            f"bandwidth must be one length from {least:.3g} to the window's diameter, "
            f"{window.diameter:.6g}; got {sigma}"
        )
    return _SIGMAS * float(sigma)
