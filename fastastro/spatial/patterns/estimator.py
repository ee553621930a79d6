"""Turn sums over pairs into estimates: choose the edge weight, and divide by all the pairs."""

from typing import NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro._kernels.ripley import job, rectangle
from fastastro.spatial.patterns.pattern import UNIT_BALL, Patterns
from fastastro.spatial.patterns.ripley_sums import Weighted, make_bins, pair_sums
from fastastro.spatial.patterns.window_shape import Box, Window

CORRECTIONS = ("none", "border", "translation", "isotropic", "ohser")


class Estimator(NamedTuple):
    """A window, the kind of weight, where estimates turn NaN, and whether radii include ties."""

    window: Window
    kind: int
    limit: float
    inclusive: bool = True

    def k_of_few(self, points: np.ndarray, radii: np.ndarray) -> np.ndarray | None:
        """K, if these are a few points that are all inside a rectangle."""
        window, kind, limit, inclusive = self
        few = len(points) <= rectangle.MOST_POINTS and len(radii) <= rectangle.MOST_RADII
        if not (few and isinstance(window, Box) and points.shape[1] == 2):
            return None
        order, k = radii.argsort(), np.empty(len(radii))
        arguments = points, window.limits, radii, order, kind, inclusive, limit, k
        return k if rectangle.estimate_directly(*arguments) else None

    def k(
        self, patterns: Patterns, others: Patterns | None, radii: np.ndarray, workers: int | None
    ) -> np.ndarray:
        """K with a row a pattern. ``others`` are the neighbours of a single pattern."""
        return self._estimate(patterns, others, radii, 0.0, workers)

    def smoothed(
        self,
        patterns: Patterns,
        others: Patterns | None,
        radii: np.ndarray,
        half_width: float,
        workers: int | None,
    ) -> np.ndarray:
        """As `k`, but a pair at ``d`` counts by ``1 - ((d - r) / half_width)²`` if above zero."""
        return self._estimate(patterns, others, radii + half_width, half_width, workers)

    def _estimate(
        self,
        patterns: Patterns,
        others: Patterns | None,
        ends: np.ndarray,
        half_width: float,
        workers: int | None,
    ) -> np.ndarray:
        window, kind, limit, inclusive = self
        # No pair is further apart than the diameter, so larger radii are all alike.
        longest = 2 * (window.diameter + half_width)
        ends, place = np.unique(np.minimum(ends, longest), return_inverse=True)
        found = np.full((len(patterns.offsets) - 1, len(ends)), np.nan)
        ends = ends[: np.searchsorted(ends, limit)]
        if not (len(found) and len(ends)):
            return found[:, place]
        n_usable = np.full(len(patterns.points), len(ends))
        if kind == job.BORDER:
            clearances = window.clearances(patterns.points, workers)
            n_usable = np.searchsorted(ends, clearances, "right" if inclusive else "left")
        centers, neighbors = _weighted(patterns), None if others is None else _weighted(others)
        bins = make_bins(ends if inclusive else np.nextafter(ends, -np.inf), half_width)
        weights = job.Correction(kind, window.outline, window.segments, window.area, window.limits)
        sums = pair_sums(centers, neighbors, n_usable, weights, bins, workers)
        with np.errstate(invalid="ignore", divide="ignore"):
            sums /= _all_pairs(centers, neighbors, n_usable, len(ends))
        # Taking away the pairs of the centres that leave can round to just below zero.
        found[:, : len(ends)] = np.where(np.isfinite(sums), window.area * sums.clip(0), np.nan)
        return found[:, place]


class Choices(NamedTuple):
    """The options that choose an estimator."""

    correction: str
    inclusive: bool = True
    allow_bias: bool = False

    def estimator(self, window: Window, radii: np.ndarray, workers: int | None) -> Estimator:
        """The estimator for the pairs within these radii."""
        kind = _kind(window, self.correction)
        limit = np.inf if self.allow_bias else _limit(window, self.correction, radii, workers)
        return Estimator(window, kind, limit, self.inclusive)


def _limit(window: Window, correction: str, radii: np.ndarray, workers: int | None) -> float:
    """The radius from which some pairs cannot be seen at all, which no weight makes up for."""
    if correction == "translation":
        return window.clearing_shift(min(radii.max(), 2 * window.diameter), workers)
    if correction == "isotropic":
        return window.diameter / 2
    return window.diameter if correction == "ohser" else np.inf


def _kind(window: Window, correction: str) -> int:
    """The kernels' name for a correction in this window."""
    is_box, in_plane = isinstance(window, Box), len(window.limits) == 2
    if correction == "isotropic":
        if not is_box:
            return job.CIRCLE_IN_POLYGON
        return job.CIRCLE_IN_RECTANGLE if in_plane else job.SPHERE_IN_BOX
    if correction == "translation":
        return job.SHIFTED_BOX if is_box else job.SHIFTED_POLYGON
    if correction == "ohser":
        if not (is_box and in_plane):
            raise InputError(
                "correction 'ohser' needs a rectangular window in the plane; use 'translation'"
            )
        return job.TURNED_RECTANGLE
    return job.BORDER if correction == "border" else job.UNWEIGHTED


def besag_l(k: np.ndarray, dimensions: int) -> np.ndarray:
    """The radius of the disc or ball whose size is K."""
    return (np.sqrt if dimensions == 2 else np.cbrt)(k / UNIT_BALL[dimensions])


def _weighted(patterns: Patterns) -> Weighted:
    """Each point counts by one over its intensity, scaled so that products stay in range."""
    points, offsets, intensity = patterns
    owners = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    if intensity is None:
        return Weighted(points, offsets, owners, None)
    least = np.minimum.reduceat(intensity, offsets[:-1])
    return Weighted(points, offsets, owners, least[owners] / intensity)


def _all_pairs(
    centers: Weighted, neighbors: Weighted | None, n_usable: np.ndarray, n_radii: int
) -> np.ndarray:
    """For each pattern and radius, the weight of the pairs at any distance from a usable centre."""
    owners, count = centers.owners, len(centers.offsets) - 1
    factors = np.ones(len(owners)) if centers.factors is None else centers.factors
    if neighbors is None and centers.factors is None:
        pairs = np.diff(centers.offsets)[owners] - factors
    elif neighbors is None:
        # The greatest factors, which are 1, are summed apart, or they could swamp the rest.
        ones, rest = (np.bincount(owners, part) for part in np.divmod(factors, 1))
        pairs = factors * (ones[owners] - factors + rest[owners])
    elif neighbors.factors is None:
        pairs = factors * len(neighbors.points)
    else:
        pairs = factors * neighbors.factors.sum()
    if n_usable.min() == n_radii:
        return np.bincount(owners, pairs)[:, np.newaxis]
    leaving = np.bincount(owners * (n_radii + 1) + n_usable, pairs, count * (n_radii + 1))
    return np.cumsum(leaving.reshape(count, -1)[:, :0:-1], axis=1)[:, ::-1]
