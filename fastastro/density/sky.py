"""Kernel density estimation on the sky."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.containers import unpack
from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy, Rows
from fastastro._core.options import one_of
from fastastro._core.parallel import thread_count
from fastastro._core.results import PlottableResult
from fastastro._core.sphere import unit_vectors
from fastastro._core.units import Unit, unit_power, with_unit, without_unit
from fastastro.density.sample import weighted_sample
from fastastro.density.shapes import KERNEL_NAMES, Shape, gauss_legendre
from fastastro.density.sums import Sums, density_sums

LEAST_BANDWIDTH = 1e-100  # degrees, so that the kernel's solid angle is still a number


@dataclass(frozen=True, eq=False, repr=False)
class SkyDensityEstimate(PlottableResult):
    """A kernel density estimate on the sphere.

    ``to_table()`` gives ``density`` at each input row, and NaN for a dropped one.

    Attributes
    ----------
    bandwidth : float or Quantity
        The kernel's standard deviation along each axis, in degrees, were the sky flat.
    kernel : str
        The kernel's name.
    solid_angle : float or Quantity
        The kernel's integral over its peak, in square degrees.
    n : int
        The number of rows used.
    """

    bandwidth: Any
    kernel: str
    solid_angle: Any
    n: int
    _sums: Sums
    _log_weight: float
    _ra: np.ndarray
    _dec: np.ndarray
    _rows: Rows
    _unit: Unit | None
    _nan_policy: NanPolicy

    _drawn_by = "density.draw_sky_density"

    def pdf(self, ra: Any, dec: Any) -> Any:
        """The probability per square degree, in the shape that ``ra`` and ``dec`` share."""
        return with_unit(np.exp(self.logpdf(ra, dec)), unit_power(self._unit, -2))

    def logpdf(self, ra: Any, dec: Any) -> Any:
        """The natural log of `pdf`, in plain numbers. It stays right where `pdf` underflows."""
        (ra, shape), (dec, dec_shape) = _flat("ra", ra), _flat("dec", dec)
        if shape != dec_shape:
            raise InputError(f"dec has shape {dec_shape} but ra has {shape}; give one of each")
        longitude, latitude = inputs.degrees("ra", ra), inputs.declinations("dec", dec)
        rows = inputs.usable_rows(longitude, latitude, nan_policy=self._nan_policy)
        places = unit_vectors(rows.take(longitude), rows.take(latitude))
        log_sums = self._sums.log_sums(places, math.radians(without_unit(self.bandwidth)))
        log_sums -= self._log_weight + math.log(without_unit(self.solid_angle))
        return rows.restore(log_sums, np.nan).reshape(shape)[()]

    def _columns(self) -> dict[str, Any]:
        density = self._rows.restore(np.exp(self.logpdf(self._ra, self._dec)), np.nan)
        return {"density": with_unit(density, unit_power(self._unit, -2))}


def sky_kde(
    ra: Any,
    dec: Any,
    bandwidth: Any,
    *,
    kernel: str = "gaussian",
    weights: Any = None,
    direct: bool = False,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> SkyDensityEstimate:
    """Estimate a density on the sky: `kde` with great-circle distances [1]_.

    Parameters
    ----------
    ra, dec : array_like, shape (n,)
        Longitude and latitude, in degrees unless they have a unit.
    bandwidth : float or Quantity
        The kernel's standard deviation along each axis, were the sky flat; in degrees unless it has
        a unit. Kernels of any width have unit mass on the sphere.
    kernel, weights, direct, nan_policy, workers
        As for `kde`.

    Returns
    -------
    SkyDensityEstimate
        With ``.pdf(ra, dec)`` and ``.logpdf(ra, dec)``, per square degree.

    References
    ----------
    .. [1] Hall, Watson & Cabrera 1987, Biometrika 74, 751.
    """
    longitude, latitude = inputs.degrees("ra", ra), inputs.declinations("dec", dec)
    weight = inputs.optional(inputs.weights, "weights", weights)
    rows = inputs.usable_rows(longitude, latitude, weight, nan_policy=nan_policy)
    if not len(rows):
        raise InputError("ra and dec have no usable rows; give at least one")
    shape, width = Shape(one_of("kernel", kernel, KERNEL_NAMES), 2), _one_width(bandwidth)
    if workers is not None:
        thread_count(workers)
    ra, dec, unit = rows.take(longitude).copy(), rows.take(latitude).copy(), longitude.unit
    sample = weighted_sample(unit_vectors(ra, dec), rows.take(weight))
    return SkyDensityEstimate(
        bandwidth=with_unit(np.float64(width), unit),
        kernel=kernel,
        solid_angle=with_unit(_solid_angle(shape, width), unit_power(unit, 2)),
        n=len(sample.weights),
        _sums=density_sums(sample, shape, direct, workers),
        _log_weight=math.log(sample.weights.sum()),
        _ra=ra,
        _dec=dec,
        _rows=rows,
        _unit=unit,
        _nan_policy=nan_policy,
    )


def _one_width(bandwidth: Any) -> float:
    width = inputs.angle_setting("bandwidth", bandwidth)
    if width.ndim or width < LEAST_BANDWIDTH:
        raise InputError(
            f"bandwidth must be one angle above zero, at least {LEAST_BANDWIDTH}°; "
            f"got {np.ravel(width)[:4]}"
        )
    return float(width)


def _solid_angle(shape: Shape, width: float) -> np.float64:
    """The integral of the kernel's height over the sphere, in square degrees."""
    nodes, weights = gauss_legendre(48)
    end = min(shape.radius * width, 180.0)
    rings = 360 * np.sin(math.radians(end) * nodes)
    return end * (weights @ (rings * shape.height(end / width * nodes)))


def _flat(name: str, angles: Any) -> tuple[Any, tuple[int, ...]]:
    """Angles of any shape as one a row, and that shape."""
    shape = unpack(name, angles).values.shape
    return angles if len(shape) == 1 else np.ravel(angles), shape
