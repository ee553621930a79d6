"""The pixels under one source: the errors of its fit, and its upper limit."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from fastastro._core.errors import InputError
from fastastro.fitting.sources.image import Image

_STEP = 0.01  # pixels, for the PSF's slope
_GRID = 1025
_DEPTH = 35.0  # of the log-likelihood below its peak, beyond which the posterior is left out


@dataclass(frozen=True)
class Cutout:
    """The usable pixels, as flat arrays. Flux is in counts, so ``source`` sums to 1."""

    counts: np.ndarray
    background: np.ndarray
    source: np.ndarray
    slopes: np.ndarray  # of the source, along x and y
    distance: np.ndarray
    seen: float  # counts from a unit relative flux
    per_count: float

    @classmethod
    def at(cls, image: Image, x: float, y: float) -> "Cutout":
        """Around a source at this position."""
        field, (column, row) = image.field, (round(x), round(y))
        j, i = np.indices(field.psf.shape)
        j, i = j + row - j.max() // 2, i + column - i.max() // 2
        height, width = field.exposure.shape
        used = (j >= 0) & (j < height) & (i >= 0) & (i < width)
        used[used] = field.exposure[j[used], i[used]] > 0
        pixels = j[used], i[used]

        def counts(dx: float, dy: float) -> np.ndarray:
            return image.psf(x - column + dx, y - row + dy)[used] * field.exposure[pixels]

        source = counts(0, 0)
        slopes = [counts(_STEP, 0) - counts(-_STEP, 0), counts(0, _STEP) - counts(0, -_STEP)]
        seen = float(source.sum())
        return cls(
            counts=image.patch.counts[pixels],
            background=field.background[pixels],
            source=source / seen,
            slopes=np.array(slopes) / (2 * _STEP * seen),
            distance=np.hypot(pixels[1] - x, pixels[0] - y),
            seen=seen,
            per_count=field.per_count,
        )

    def errors(self, flux: float, is_moving: bool) -> np.ndarray:
        """The errors of flux, x, y and the background's factor, from the expected information."""
        # With no counts a Poisson variance vanishes, so each component is given at least one.
        flux, factor = max(flux, 1.0), max(1 - flux * self.per_count, self.per_count)
        free = np.array([True, is_moving, is_moving, self.per_count > 0])
        slopes = np.vstack([self.source, flux * self.slopes, self.background])
        information = slopes / (factor * self.background + flux * self.source) @ slopes.T
        if self.per_count:
            information[3, 3] += max(1 / self.per_count - self.background.sum(), 0.0) / factor
        errors = np.where(free, np.inf, 0.0)
        free &= np.diag(information) > 0
        scale = np.sqrt(np.diag(information)[free])
        correlations = information[free][:, free] / np.outer(scale, scale)
        if np.linalg.eigvalsh(correlations)[0] < 1e-12:
            raise InputError(
                "counts has too few usable pixels under the psf to tell the source's flux from "
                "its position or the background; fix the position, or give the background"
            )
        errors[free] = np.sqrt(np.diag(np.linalg.inv(correlations))) / scale
        return errors

    def upper_limit(self, total: float, level: float) -> float:
        """A quantile of the flux under a flat prior, in an image of ``total`` counts.

        With a free background, under a flat prior too, the flux is the product of two independent
        numbers: the source's share of the counts, and their mean total, which is a gamma variate.
        """
        grid, below = self._posterior(total)
        if not self.per_count:
            return float(np.interp(level, below, grid))
        scores = np.linspace(-7, 7, 561)
        weights = np.exp(-(scores**2) / 2)
        totals = special.gammainccinv(total + 2, special.ndtr(scores))

        def margin(flux: float) -> float:
            return np.average(np.interp(flux / totals, grid, below), weights=weights) - level

        return optimize.brentq(margin, 0, grid[-1] * totals.max(), rtol=1e-12)

    def _posterior(self, total: float) -> tuple[np.ndarray, np.ndarray]:
        """The distribution function of the flux, or of its share if the background is free."""
        hit = self.counts > 0
        n, ratio = self.counts[hit], self.source[hit] / self.background[hit]
        inside = n.sum()
        if self.per_count:
            n, ratio = np.append(n, total - inside), np.append(ratio / self.per_count, 0.0) - 1
        low, high = 0.0, 1.0 if self.per_count else inside + 12 * math.sqrt(inside) + 50
        while True:  # close in on the peak until it spans a good part of the grid
            grid = np.linspace(low, high, _GRID)
            log_density = np.array([special.xlog1py(n, value * ratio).sum() for value in grid])
            log_density -= 0.0 if self.per_count else grid
            kept = np.flatnonzero(log_density >= log_density.max() - _DEPTH)
            if kept[-1] - kept[0] > _GRID // 3 or high - low < 1e-12 * high:
                break
            low, high = grid[max(kept[0] - 1, 0)], grid[min(kept[-1] + 1, _GRID - 1)]
        density = np.exp(log_density - log_density.max())
        below = np.append(0.0, np.cumsum(density[1:] + density[:-1]))
        return grid, below / below[-1]

    def rings(self, flux: float, factor: float) -> np.ndarray:
        """In rings about the source: mean distance, pixels, counts, background and whole model."""
        ring = (self.distance / max(self.distance.max() / 15, 1.0)).astype(int)
        background = factor * self.background
        parts = self.distance, None, self.counts, background, background + flux * self.source
        sums = np.array([np.bincount(ring, part) for part in parts])
        sums = sums[:, sums[1] > 0]
        sums[0] /= sums[1]
        return sums
