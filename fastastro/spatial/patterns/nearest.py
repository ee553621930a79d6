"""The distributions of the distance to the nearest point: F, G and J."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastastro._core.inputs import NanPolicy
from fastastro._core.neighbors import kth_distance
from fastastro._core.options import one_of
from fastastro._core.results import PlottableResult
from fastastro._core.tree import build_tree
from fastastro._core.units import unit_power, with_unit
from fastastro.spatial.patterns.pattern import UNIT_BALL, read_pattern, read_radii
from fastastro.spatial.patterns.scatter import read_probes
from fastastro.spatial.patterns.window_shape import Window

CORRECTIONS = ("kaplan-meier", "border", "none")


@dataclass(frozen=True, eq=False, repr=False)
class NearestNeighborFunctions(PlottableResult):
    """The F, G and J functions of a point pattern. Each is NaN where it is not defined.

    Attributes
    ----------
    radii : ndarray or Quantity
        The radii, in the order given.
    f : ndarray
        The empty-space function: the chance that a place has a point within each radius.
    g : ndarray
        The chance that a point has another within each radius.
    j : ndarray
        ``(1 - g) / (1 - f)``: 1 for random points, and less for clustered ones.
    poisson : ndarray
        What ``f`` and ``g`` both are for random points of the same density.
    correction : str
        The edge correction.
    n, n_probes : int
        The number of points used, and of places from which ``f`` was measured.
    """

    radii: Any
    f: np.ndarray
    g: np.ndarray
    j: np.ndarray
    poisson: np.ndarray
    correction: str
    n: int
    n_probes: int

    _drawn_by = "ripley.draw_nearest_neighbor_functions"

    def _columns(self) -> dict[str, Any]:
        return {
            "radius": self.radii,
            "f": self.f,
            "g": self.g,
            "j": self.j,
            "poisson": self.poisson,
        }


def nearest_neighbor_functions(
    points: Any,
    radii: Any,
    *,
    window: Any,
    correction: str = "kaplan-meier",
    probes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> NearestNeighborFunctions:
    """Estimate the distribution of the distance to the nearest point, from places and from points.

    Parameters
    ----------
    points, radii, window, nan_policy, workers
        As for `ripley_k`.
    correction : {"kaplan-meier", "border", "none"}
        ``"kaplan-meier"``
            A distance that is longer than that to the boundary is only known to be at least the
            latter, and enters as a lower limit. NaN past the longest distance, if that is a limit.
        ``"border"``
            Only the places or points at least ``r`` from the boundary count. NaN if there are none.
        ``"none"``
            All count, which is biased low.
    probes : int or array_like, shape (m, d), optional
        The places from which F is measured, or how many to spread evenly over the window. By
        default there are 8 a point, but no fewer than 4,096 and no more than 2²¹.

    Returns
    -------
    NearestNeighborFunctions

    References
    ----------
    Baddeley & Gill 1997, Ann. Stat., 25, 263; van Lieshout & Baddeley 1996, Stat. Neerl., 50, 344
    """
    one_of("correction", correction, CORRECTIONS)
    given, shape = read_pattern(points, window, nan_policy)
    length, n = unit_power(given.column.unit, 1), len(given.points)
    radii = read_radii(radii, length)
    pattern = given.inside(shape, workers).points[np.newaxis]
    places = read_probes(probes, default_probes(n), given, shape, workers)
    distributions = Distributions(shape, correction, radii, workers)
    (f,), (g,) = distributions.f(pattern, places), distributions.g(pattern)
    poisson = poisson_chance(radii, n, shape)
    return NearestNeighborFunctions(
        with_unit(radii, length), f, g, j_from(f, g), poisson, correction, n, len(places)
    )


class Distributions(NamedTuple):
    """Estimates F and G, with a row for each of the ``(some, n, d)`` patterns."""

    window: Window
    correction: str
    radii: np.ndarray
    workers: int | None

    def f(self, patterns: np.ndarray, probes: np.ndarray) -> np.ndarray:
        """The empty-space function."""
        distances = neighbor_distances(patterns, 1, probes, self.window, self.workers)
        clearances = self._clearances(probes)
        return np.array([self._cdf(each, clearances) for each in distances])

    def g(self, patterns: np.ndarray) -> np.ndarray:
        """The nearest-neighbour function."""
        distances = neighbor_distances(patterns, 1, None, self.window, self.workers)
        clearances = self._clearances(np.concatenate(patterns)).reshape(distances.shape)
        return np.array([self._cdf(*each) for each in zip(distances, clearances)])

    def _clearances(self, places: np.ndarray) -> np.ndarray:
        if self.correction == "none":
            return np.full(len(places), np.inf)
        return self.window.clearances(places, self.workers)

    def _cdf(self, distances: np.ndarray, clearances: np.ndarray) -> np.ndarray:
        estimate = _kaplan_meier if self.correction == "kaplan-meier" else _reduced_sample
        return estimate(distances, clearances, self.radii)


def neighbor_distances(
    patterns: np.ndarray, k: int, probes: np.ndarray | None, window: Window, workers: int | None
) -> np.ndarray:
    """For each pattern, how far its ``k``-th nearest point is from each probe, or from each point.

    Several patterns are laid in a row, too far apart to meet, so that one tree serves them all.
    """
    count, _, dimensions = patterns.shape
    shifts = np.zeros((count, 1, dimensions))
    shifts[:, 0, 0] = 3 * window.diameter * np.arange(count)
    tree = build_tree((patterns + shifts).reshape(-1, dimensions), workers)
    queries = None if probes is None else (probes + shifts).reshape(-1, dimensions)
    return kth_distance(tree, k, queries, workers=workers).reshape(count, -1)


def default_probes(n: int) -> int:
    """Enough places that their own error is small beside that of the pattern."""
    return min(max(8 * n, 2**12), 2**21)


def j_from(f: np.ndarray, g: np.ndarray) -> np.ndarray:
    """J, which is NaN where no empty space is left."""
    return (1 - g) / np.where(f < 1, 1 - f, np.nan)


def poisson_chance(radii: np.ndarray, n: int, window: Window) -> np.ndarray:
    """The chance that a Poisson process of this density has a point within each radius."""
    dimensions = len(window.limits)
    with np.errstate(over="ignore"):
        return -np.expm1(-n * UNIT_BALL[dimensions] * (radii**dimensions / window.area))


def _kaplan_meier(distances: np.ndarray, clearances: np.ndarray, radii: np.ndarray) -> np.ndarray:
    seen = distances <= clearances
    found, limits = np.sort(distances[seen]), np.sort(clearances[~seen])
    at_risk = len(distances) - np.arange(len(found)) - np.searchsorted(limits, found)
    survival = np.append(1.0, np.cumprod(1 - 1 / at_risk))[np.searchsorted(found, radii, "right")]
    unknown = (radii > limits.max(initial=0)) & (radii > found.max(initial=0)) & (survival > 0)
    return np.where(unknown, np.nan, 1 - survival)


def _reduced_sample(distances: np.ndarray, clearances: np.ndarray, radii: np.ndarray) -> np.ndarray:
    seen = distances <= clearances
    n_found = np.searchsorted(np.sort(distances[seen]), radii, "right")
    n_found -= np.searchsorted(np.sort(clearances[seen]), radii)
    n_usable = len(distances) - np.searchsorted(np.sort(clearances), radii)
    return n_found / np.where(n_usable, n_usable, np.nan)
