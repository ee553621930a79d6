"""How an estimate follows from its rows, which the bootstrap repeats on resamples of them."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fastastro.density.adaptive import factor_in_peaks, width_factors
from fastastro.density.deconvolution import deconvolved, narrowing
from fastastro.density.mixture import Mixture
from fastastro.density.sample import Sample


class Recipe(NamedTuple):
    """The ``plain`` estimate of the rows as given, and what is to be made of it.

    ``errors`` has one value a point. No ``adaptive`` kernel is below ``narrowest`` bandwidths.
    """

    plain: Mixture
    errors: np.ndarray | None
    adaptive: bool
    narrowest: float

    @property
    def sample(self) -> Sample:
        return self.plain.sample

    def estimate(self) -> Mixture:
        plain = self.plain
        if self.errors is not None:
            cells = deconvolved(plain.sample, self.errors, plain.ellipsoid.widths[0], plain.walls)
            return replace(plain, sample=cells)
        if not self.adaptive:
            return plain
        factors = width_factors(plain.log_density(plain.sample.points), plain.sample.weights)
        return replace(plain, factors=factors.clip(self.narrowest, max(self._room, 1)))

    def retuned(self) -> "Recipe":
        """With a bandwidth that was chosen for the plain estimate, made to suit this one."""
        points, weights = self.sample
        if self.errors is not None:
            factor = narrowing(self.plain.ellipsoid.widths[0], self.errors, weights)
        elif self.adaptive:
            factor = 1 / factor_in_peaks(self.plain.log_density(points), weights)
        else:
            return self
        factor = min(factor, self._room)
        return self.widened(factor)._replace(narrowest=self.narrowest / factor)

    def for_band(self) -> "Recipe":
        """Beside errors, the bias at a peak falls too slowly with the width to be extrapolated."""
        return self if self.errors is None else self.widened(0.5)

    def widened(self, factor: float) -> "Recipe":
        return self._replace(
            plain=replace(self.plain, ellipsoid=self.plain.ellipsoid.scaled(factor))
        )

    def resampled(self, rows: np.ndarray, counts: np.ndarray) -> "Recipe":
        """For these ascending rows, each drawn so many times."""
        sample = Sample(self.sample.points[rows], self.sample.weights[rows] * counts)
        errors = None if self.errors is None else self.errors[rows]
        return self._replace(plain=replace(self.plain, sample=sample), errors=errors)

    def density(self, places: np.ndarray) -> np.ndarray:
        return np.exp(self.estimate().log_density(places))

    def one_point(self, estimate: Mixture) -> float:
        """The density that one lone row gives where it lies."""
        widths, widest = estimate.ellipsoid.widths, estimate.factor_range[1]
        if self.errors is not None:
            widest = math.hypot(1, np.median(self.errors) / widths[0])
        log_peak = estimate.shape.log_peak - estimate.ellipsoid.scaled(widest).log_volume
        return float(np.exp(log_peak)) / self.sample.effective_size

    @property
    def _room(self) -> float:
        """How many bandwidths fit between the nearest walls."""
        low, high = self.plain.walls
        return float(np.min((high - low) / self.plain.ellipsoid.widths))
