"""Kernel density estimation on the sky."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy, Rows
from fastastro._core.options import one_of
from fastastro._core.parallel import thread_count
from fastastro._core.results import PlottableResult
from fastastro._core.sphere import unit_vectors
from fastastro._core.units import Unit, unit_power, with_unit
from fastastro.density.adaptive import read_adaptive
from fastastro.density.band import bootstrap_band
from fastastro.density.places import read_directions
from fastastro.density.sample import weighted_sample
from fastastro.density.shapes import KERNEL_NAMES, Shape
from fastastro.density.sky_bandwidth import choose_width
from fastastro.density.sky_mixture import SkyMixture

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
    _mixture: SkyMixture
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
        places = read_directions(ra, dec, self._nan_policy)
        return places.restore(self._mixture.log_density(places.points))

    def band(
        self,
        ra: Any,
        dec: Any,
        confidence_level: float = 0.95,
        *,
        simultaneous: bool = False,
        n_resamples: int = 399,
        rng: Any = None,
    ) -> tuple[Any, Any]:
        """The ``(low, high)`` ends of an interval for the true density: `DensityEstimate.band`."""
        places, mixture = read_directions(ra, dec, self._nan_policy), self._mixture
        options = confidence_level, simultaneous, n_resamples, rng, mixture.workers
        low, high = map(
            places.restore, bootstrap_band(mixture, places.points, mixture.one_point, *options)
        )
        unit = unit_power(self._unit, -2)
        return with_unit(low, unit), with_unit(high, unit)

    def _columns(self) -> dict[str, Any]:
        density = self._rows.restore(np.exp(self.logpdf(self._ra, self._dec)), np.nan)
        return {"density": with_unit(density, unit_power(self._unit, -2))}


def sky_kde(
    ra: Any,
    dec: Any,
    bandwidth: Any = "lscv",
    *,
    kernel: str = "gaussian",
    weights: Any = None,
    adaptive: bool = False,
    direct: bool = False,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> SkyDensityEstimate:
    """Estimate a density on the sky: `kde` with great-circle distances [1]_.

    Parameters
    ----------
    ra, dec : array_like, shape (n,)
        Longitude and latitude, in degrees unless they have a unit.
    bandwidth : float, Quantity or "lscv"
        The kernel's standard deviation along each axis, were the sky flat; in degrees unless it has
        a unit. Kernels of any width have unit mass on the sphere. By default it is chosen by
        least-squares cross-validation, up to 20°.
    kernel, weights, adaptive, direct, nan_policy, workers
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
    shape = Shape(one_of("kernel", kernel, KERNEL_NAMES), 2)
    adaptive = read_adaptive(adaptive, direct)
    if workers is not None:
        thread_count(workers)
    ra, dec, unit = rows.take(longitude).copy(), rows.take(latitude).copy(), longitude.unit
    sample = weighted_sample(unit_vectors(ra, dec), rows.take(weight))
    if isinstance(bandwidth, str):
        one_of("bandwidth", bandwidth, ("lscv",))
        angles = weighted_sample(np.column_stack([ra % 360, dec]), rows.take(weight))
        width, least = choose_width(angles, shape, workers)
        mixture = SkyMixture(sample, shape, width, adaptive, least, direct, workers).retuned()
    else:
        mixture = SkyMixture(sample, shape, _one_width(bandwidth), adaptive, 0.0, direct, workers)
    return SkyDensityEstimate(
        bandwidth=with_unit(np.float64(mixture.width), unit),
        kernel=kernel,
        solid_angle=with_unit(mixture.solid_angle, unit_power(unit, 2)),
        n=len(sample.weights),
        _mixture=mixture,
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
