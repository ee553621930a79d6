"""Where a source may be, and where it fits best, to a fraction of a pixel."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import optimize

from fastastro._core.errors import InputError
from fastastro._kernels.sources.fit import Field, exposure_at, fit_at
from fastastro.fitting.sources.image import Image
from fastastro.fitting.sources.psf import in_pixels

_HIDDEN_GAIN = 9.0  # in TS, or 3 sigma: what it takes to believe in a source that is mostly unseen
_UNRESOLVED = 0.8  # of the PSF in one pixel, as for a Gaussian of 0.3 pixels


@dataclass(frozen=True)
class Region:
    """The positions within ``radius`` of ``(x, y)``, and at most ``margin`` off the image."""

    x: float
    y: float
    radius: float
    margin: float = 0.499999  # from the centre of the outermost pixel

    def nearest(self, image: Image, place: np.ndarray) -> np.ndarray:
        """The closest position in the region."""
        centre = np.array([self.x, self.y])
        distance = math.dist(place, centre)
        if distance > self.radius:
            place = centre + (place - centre) * self.radius / distance
        last = np.array(image.field.exposure.shape[::-1]) - 1
        return np.clip(place, -self.margin, last + self.margin)

    def field(self, image: Image) -> Field:
        """With trial sources at whole pixels' distance from the centre."""
        column, row = round(self.x), round(self.y)
        height, width = image.field.searched.shape
        j, i = np.ogrid[:height, :width]
        searched = image.field.searched & ((i - column) ** 2 + (j - row) ** 2 <= self.radius**2)
        searched[row, column] |= math.isfinite(self.radius)  # a known source may be masked
        psf = image.psf(self.x - column, self.y - row)
        return image.field._replace(searched=searched, psf=psf)


def read_region(position: Any, radius: Any, shape: tuple[int, ...]) -> Region:
    """Check ``position`` and ``search_radius``, for an image of this ``shape``."""
    if position is None:
        if radius is not None:
            raise InputError("search_radius needs a position; give both, or neither to search all")
        return Region(0.0, 0.0, math.inf)
    place = in_pixels("position", position)
    if place.shape != (2,) or np.any(place < -0.5) or np.any(place + 0.5 >= shape[::-1]):
        raise InputError(
            f"position must be (x, y) in pixels from 0, on an image {shape[1]} wide and "
            f"{shape[0]} high; got {place.ravel()[:3].tolist()}. Note that x is the column"
        )
    reach = in_pixels("search_radius", 0 if radius is None else radius)
    if reach.ndim or reach < 0:
        raise InputError(f"search_radius must be one number of pixels, not below 0; got {radius}")
    return Region(float(place[0]), float(place[1]), min(float(reach), sum(shape)))


def fit_here(image: Image, place: np.ndarray) -> tuple[float, float, float]:
    """The TS and the relative flux of a source here, and the counts from a unit of that flux."""
    x, y = place.tolist()
    column, row = round(x), round(y)
    field = image.field._replace(psf=image.psf(x - column, y - row))
    ts, flux = fit_at(field, image.patch, row, column, image.scratch())
    return ts, flux, exposure_at(field, row, column)


def refined(
    image: Image, region: Region, start: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """The best position near a trial, with its errors if the information matrix cannot give them.

    One count beside a mask or an edge fits best as the wing of a brilliant source hidden beyond
    it. So the source stays mostly in view, unless the counts clearly say otherwise.
    """
    seen = fit_here(image, start)[2]
    place, ts = _climb(image, region, start, seen / 3)
    if image.psf(0.0, 0.0).max() > _UNRESOLVED:
        return _mean_and_spread(image, region, place, seen / 3)
    wider = replace(region, margin=min(image.field.psf.shape) // 2)  # the PSF still reaches in
    hidden, hidden_ts = _climb(image, wider, place, seen * 1e-4)
    return (hidden if hidden_ts > ts + _HIDDEN_GAIN else place), None


def _ts_in_view(image: Image, place: np.ndarray, least_seen: float) -> float:
    ts, _, seen = fit_here(image, place)
    return ts if seen >= least_seen else 0.0


def _climb(
    image: Image, region: Region, start: np.ndarray, least_seen: float
) -> tuple[np.ndarray, float]:
    """The summit of TS and its height. The simplex copes with kinks at edges and masks."""

    def loss(trial: np.ndarray) -> float:
        allowed = region.nearest(image, trial)
        # Outside the region the surface must keep rising, or the simplex would drift along it.
        return math.dist(trial, allowed) - _ts_in_view(image, allowed, least_seen)

    simplex = start + min(region.radius, 0.5) * np.array([[0, 0], [1, 0], [0, 1]])
    options = {"initial_simplex": simplex, "xatol": 1e-5, "fatol": np.inf, "maxfev": 2000}
    found = optimize.minimize(loss, start, method="Nelder-Mead", options=options)
    if not found.success:
        raise InputError("the position did not converge; give position, and check the psf")
    return region.nearest(image, found.x), -found.fun


def _mean_and_spread(
    image: Image, region: Region, summit: np.ndarray, least_seen: float
) -> tuple[np.ndarray, np.ndarray]:
    """Of the likelihood within a pixel of its summit, along each axis.

    A source that lights one pixel may be anywhere in it. The likelihood is then a plateau, on
    which neither the summit nor the curvature there means anything.
    """
    steps = np.sinh(np.linspace(-12, 12, 241)) / math.sinh(12)  # fine enough for a sharp peak too
    mean, spread = summit.copy(), np.zeros(2)
    for axis, direction in enumerate(np.eye(2)):
        places = [region.nearest(image, summit + step * direction) for step in steps]
        ts = np.array([_ts_in_view(image, place, least_seen) for place in places])
        weights = np.exp((ts - ts.max()) / 2) * np.gradient(steps)
        along = np.array(places)[:, axis]
        mean[axis] = np.average(along, weights=weights)
        spread[axis] = math.sqrt(np.average((along - mean[axis]) ** 2, weights=weights))
    # Between two rival summits the source may fit nothing at all.
    return (mean if _ts_in_view(image, mean, least_seen) > 0 else summit), spread
