"""Kernels whose width goes as the inverse square root of the density (Abramson 1982)."""

import math
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.tree import in_tree_order
from fastastro._kernels.density import radial
from fastastro._kernels.density.space import Cloud
from fastastro.density.sample import Sample
from fastastro.density.shapes import Shape
from fastastro.density.sums import EVALUATING, Sums, cloud_of, places_a_chunk

_WIDEST = 1e6  # times the bandwidth; only a row of next to no weight comes near it


def read_adaptive(adaptive: Any, direct: bool) -> bool:
    """The ``adaptive`` argument."""
    if not isinstance(adaptive, bool | np.bool_):
        raise InputError(f"adaptive must be True or False; got {adaptive!r}")
    if adaptive and direct:
        raise InputError("direct is for kernels of one width; leave it out with adaptive")
    return bool(adaptive)


def width_factors(log_pilot: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each kernel's width over the bandwidth, given the log of a first estimate at its point."""
    log_factors = (np.average(log_pilot, weights=weights) - log_pilot) / 2
    return np.exp(np.minimum(log_factors, math.log(_WIDEST)))


def factor_in_peaks(log_pilot: np.ndarray, weights: np.ndarray) -> float:
    """The factor where the squared density lies, which is what a fixed bandwidth is tuned to."""
    heights = np.exp(log_pilot - log_pilot.max())
    log_level = log_pilot.max() + math.log(np.average(heights, weights=weights * heights))
    return math.exp((np.average(log_pilot, weights=weights) - log_level) / 2)


class _Octave(NamedTuple):
    """Points whose kernels are at least half as wide as the ``widest``."""

    cloud: Cloud
    squeezes: np.ndarray
    widest: float
    log_height: float


class AdaptiveSums(Sums):
    """Sums in which each point's kernel is wider by its factor, and has its own height.

    Each octave of widths has its own tree, so that a few wide kernels do not lengthen every walk.
    """

    def __init__(
        self,
        sample: Sample,
        shape: Shape,
        workers: int | None,
        factors: np.ndarray,
        log_heights: np.ndarray,
    ) -> None:
        super().__init__(sample, shape, workers, EVALUATING)
        self.factors, self.log_heights = factors, log_heights

    def __reduce__(self) -> tuple:
        return type(self), (self.sample, self.shape, self.workers, self.factors, self.log_heights)

    def log_sums(self, places: np.ndarray, bandwidth: float, beside: Any = -np.inf) -> np.ndarray:
        total = np.full(len(places), -np.inf)
        for cloud, squeezes, widest, log_height in self._octaves:
            profile = self._profile(widest * bandwidth)
            fill = partial(radial.walked_log_sums, cloud, squeezes, *profile)
            log_sums = self._in_chunks(fill, places, places_a_chunk(cloud), -np.inf)
            np.logaddexp(total, log_sums + log_height, out=total)
        return total

    @cached_property
    def _octaves(self) -> list[_Octave]:
        numbers = np.floor(np.log2(self.factors / self.factors.min()))
        return [self._octave(np.flatnonzero(numbers == number)) for number in np.unique(numbers)]

    def _octave(self, rows: np.ndarray) -> _Octave:
        points, weights = self.sample.take(rows)
        factors, log_heights = self.factors[rows], self.log_heights[rows]
        widest, log_height = float(factors.max()), float(log_heights.max())
        cloud = cloud_of(Sample(points, weights * np.exp(log_heights - log_height)), self.workers)
        squeezes = in_tree_order(cloud.tree, (widest / factors) ** 2)
        squeezes[len(rows) :] = 1  # which leaves the padding infinitely far
        return _Octave(cloud, squeezes, widest, log_height)
