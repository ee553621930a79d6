"""A point source over a background, fitted through the PSF."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import positive
from fastastro._core.results import PlottableResult
from fastastro._kernels.sources.fit import Field, exposure_at, fit_at
from fastastro.fitting.sources.cutout import Cutout
from fastastro.fitting.sources.image import Image, read_image
from fastastro.fitting.sources.measurements import confidence
from fastastro.fitting.sources.search import highest, log_chance_of_peak, read_draws, scan
from fastastro.fitting.sources.tails import sigmas


@dataclass(frozen=True, eq=False, repr=False)
class SourceFitResult(PlottableResult):
    """The result of `fit_source`.

    Attributes
    ----------
    flux, flux_error : float
        In counts over exposure, including what falls off the image or in masked pixels.
    upper_limit : float
        At ``confidence_level``, under a flat prior. It is given however bright the source is.
    x, y, x_error, y_error : float
        In pixels. The errors are zero for a fixed position, and infinite if there is no flux.
    background, background_error : float
        The factor on the given background. With none given, the counts a pixel where the
        exposure is greatest.
    statistic : float
        The TS: twice the gain in log-likelihood from the source.
    significance : float
        The one-sided Gaussian equivalent of ``pvalue``, in sigma; 0 for a p-value above a half.
    pvalue, log_pvalue : float
        The chance of as good a source from noise alone, anywhere in the region searched.
    confidence_level : float
    """

    flux: Any
    flux_error: Any
    upper_limit: Any
    x: float
    x_error: float
    y: float
    y_error: float
    background: float
    background_error: float
    statistic: float
    significance: float
    pvalue: float
    log_pvalue: float
    confidence_level: float
    _rings: np.ndarray

    _drawn_by = "sources.source_fit"

    def _columns(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name[0] != "_"}


@dataclass(frozen=True)
class _Region:
    """The positions within ``radius`` of ``(x, y)`` that lie on the image."""

    x: float
    y: float
    radius: float
    shape: tuple[int, ...]

    def nearest(self, x: float, y: float) -> tuple[float, float]:
        distance = math.hypot(x - self.x, y - self.y)
        if distance > self.radius:
            shrink = self.radius / distance
            x, y = self.x + (x - self.x) * shrink, self.y + (y - self.y) * shrink
        height, width = self.shape
        return min(max(x, -0.5), width - 0.500001), min(max(y, -0.5), height - 0.500001)

    def field(self, image: Image) -> Field:
        """With trial sources at whole pixels' distance from the centre."""
        column, row = round(self.x), round(self.y)
        j, i = np.ogrid[: self.shape[0], : self.shape[1]]
        searched = image.field.searched & ((i - column) ** 2 + (j - row) ** 2 <= self.radius**2)
        searched[row, column] |= math.isfinite(self.radius)  # a known source may be masked
        psf = image.psf(self.x - column, self.y - row)
        return image.field._replace(searched=searched, psf=psf)


def fit_source(
    counts: Any,
    psf: Any,
    *,
    position: Any = None,
    search_radius: float | None = None,
    background: Any = None,
    rescale_background: bool = False,
    exposure: Any = None,
    confidence_level: float = 0.95,
    n_resamples: int = 4000,
    nan_policy: NanPolicy = "raise",
    rng: Any = None,
    workers: int | None = None,
) -> SourceFitResult:
    """Fit a point source and a background to an image of counts, by Poisson likelihood.

    Parameters
    ----------
    counts, psf, background, rescale_background, exposure
        As in `ts_map`.
    position : (float, float), optional
        The source's ``(x, y)``, where ``counts[y, x]`` is centred on whole numbers. By default
        the best position in the whole image is found, to a fraction of a pixel.
    search_radius : float, optional
        How far the source may be from ``position``, in pixels. By default it is fixed there.
    confidence_level : float
        Of the upper limit.
    n_resamples, nan_policy, rng, workers
        As in `ts_map`. The p-value counts the trials of the region searched.

    Returns
    -------
    SourceFitResult

    References
    ----------
    Cash 1979, ApJ 228, 939. Mattox et al. 1996, ApJ 461, 396. Helene 1983, NIM 212, 319.
    """
    level, draws = confidence(confidence_level), read_draws(n_resamples, rng)
    image = read_image(counts, psf, background, rescale_background, exposure, nan_policy)
    region = _read_region(position, search_radius, image.field.searched.shape)
    field = region.field(image)
    ts, _ = scan(image, field, workers)
    row, column = highest(ts)
    x, y = region.x, region.y
    is_moving = bool(region.radius and ts[row, column] > 0)
    if is_moving or position is None:
        x, y = x + column - round(x), y + row - round(y)
    if is_moving:
        x, y = _refined(image, region, x, y)
    statistic, relative, _ = _fit(image, x, y)

    cutout, total = Cutout.at(image, x, y), float(image.patch.counts.sum())
    flux = relative * cutout.seen
    errors = cutout.errors(flux, is_moving)
    if region.radius and not is_moving:
        errors[1:3] = np.inf
    # The limit is for this position. Beside an edge or a mask, doubt about that widens it.
    widening = errors[0] / cutout.errors(flux, is_moving=False)[0]
    limit = cutout.upper_limit(total, level)
    limit += max(limit - flux, 0.0) * (widening - 1)
    factor = max(total - flux, 0.0) * field.per_count if field.per_count else 1.0
    log_pvalue = log_chance_of_peak(image, field, ts, draws, workers)
    return SourceFitResult(
        flux=image.flux(relative),
        flux_error=image.flux(float(errors[0]) / cutout.seen),
        upper_limit=image.flux(float(limit) / cutout.seen),
        x=x,
        x_error=float(errors[1]),
        y=y,
        y_error=float(errors[2]),
        background=float(factor * image.background_scale),
        background_error=float(errors[3] * image.background_scale),
        statistic=statistic,
        significance=float(sigmas(np.array(log_pvalue))),
        pvalue=math.exp(log_pvalue),
        log_pvalue=log_pvalue,
        confidence_level=level,
        _rings=cutout.rings(flux, factor),
    )


def _read_region(position: Any, radius: Any, shape: tuple[int, ...]) -> _Region:
    if position is None:
        if radius is not None:
            raise InputError("search_radius needs a position; give both, or neither to search all")
        return _Region(0.0, 0.0, math.inf, shape)
    place = inputs.setting("position", position)
    if place.shape != (2,) or np.any(place < -0.5) or np.any(place + 0.5 >= shape[::-1]):
        raise InputError(
            f"position must be (x, y) in pixels from 0, on an image {shape[1]} wide and "
            f"{shape[0]} high; got {place.ravel()[:3].tolist()}. Note that x is the column"
        )
    reach = 0.0 if radius is None else min(positive("search_radius", radius), sum(shape))
    return _Region(float(place[0]), float(place[1]), reach, shape)


def _fit(image: Image, x: float, y: float) -> tuple[float, float, float]:
    """The TS and the relative flux of a source here, and the counts from a unit of that flux."""
    column, row = round(x), round(y)
    field = image.field._replace(psf=image.psf(x - column, y - row))
    ts, flux = fit_at(field, image.patch, row, column, image.scratch())
    return ts, flux, exposure_at(field, row, column)


def _refined(image: Image, region: _Region, x: float, y: float) -> tuple[float, float]:
    """Climb from the best trial position. The simplex copes with kinks at edges and masks."""
    # Else one count beside a mask is taken for the wing of a brilliant source hidden under it.
    least_seen = _fit(image, x, y)[2] / 3

    def loss(trial: np.ndarray) -> float:
        allowed = region.nearest(*trial)
        ts, _, seen = _fit(image, *allowed)
        # Outside the region the surface must keep rising, or the simplex would drift along it.
        return math.dist(trial, allowed) - (ts if seen >= least_seen else 0.0)

    step = min(region.radius, 0.5)
    simplex = np.array([x, y]) + step * np.array([[0, 0], [1, 0], [0, 1]])
    options = {"initial_simplex": simplex, "xatol": 1e-5, "fatol": np.inf, "maxfev": 2000}
    found = optimize.minimize(loss, (x, y), method="Nelder-Mead", options=options)
    if not found.success:
        raise InputError("the position did not converge; give position, and check the psf")
    return region.nearest(*found.x.tolist())
