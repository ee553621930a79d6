"""Inverse-distance weighting, and what it shares with kriging."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.neighbors import nearest
from fastastro._core.options import positive, whole_number
from fastastro._core.parallel import run_chunks, spans
from fastastro._core.results import PlottableResult
from fastastro._core.sphere import angle_of
from fastastro._core.tree import build_tree
from fastastro._core.units import with_unit
from fastastro.spatial.fields.positions import Positions, Sites, distinct_sites, read_positions

MOST_NEIGHBORS = 256
_NEIGHBORS_AT_ONCE, _NEIGHBORS_A_CHUNK = 2**22, 2**15


@dataclass(frozen=True, eq=False, repr=False)
class InterpolatedField(PlottableResult):
    """A field at the positions asked for.

    Attributes
    ----------
    estimate : ndarray or Quantity
        One value a position; NaN for one that was masked or dropped.
    """

    estimate: Any
    _positions: Positions

    _drawn_by = "fields.draw_field"

    def _columns(self) -> dict[str, Any]:
        return {"estimate": self.estimate}


class Targets(NamedTuple):
    """Where to predict. If ``left_out``, these are the sites, each predicted from the others."""

    positions: Positions
    sites: Sites
    left_out: bool

    @property
    def points(self) -> np.ndarray:
        return self.sites.points if self.left_out else self.positions.points

    def restore(self, values: np.ndarray) -> np.ndarray:
        """From one value a point to one a row."""
        by_row = values[self.sites.of_row] if self.left_out else values
        return self.positions.rows.restore(by_row, np.nan)

    def neighborhood(self, neighbors: Any) -> int | None:
        """The number of neighbours to use, or None if that is all there are."""
        if neighbors is None:
            return None
        k = whole_number("neighbors", neighbors, most=MOST_NEIGHBORS)
        return k if k < len(self.sites.points) - self.left_out else None

    def from_neighbors(
        self, predict: Callable[..., np.ndarray], k: int, workers: int | None
    ) -> Iterator[np.ndarray]:
        """``predict(points, distances, sites)`` for runs of targets and their k nearest sites."""
        tree = build_tree(self.sites.points, workers)
        for start, stop in spans(len(self.points), _NEIGHBORS_AT_ONCE // k):
            points = self.points[start:stop]
            found = nearest(tree, k + self.left_out, points, workers=workers)
            distances, rows = (each[:, int(self.left_out) :] for each in found)
            chunks = [
                (points[a:b], distances[a:b], rows[a:b])
                for a, b in spans(len(points), _NEIGHBORS_A_CHUNK // k)
            ]
            yield from run_chunks(lambda chunk: predict(*chunk), chunks, workers, "Interpolating")


def read_targets(positions: Positions, at: tuple[Any, Any, Any], nan_policy: NanPolicy) -> Targets:
    """From the arguments ``at``, ``at_ra`` and ``at_dec``."""
    sites = distinct_sites(positions.points)
    if any(each is not None for each in at):
        return Targets(positions.like(at, ("at", "at_ra", "at_dec"), nan_policy), sites, False)
    if len(sites.points) < 2:
        raise InputError("points are all at one position, with no other to predict it; give at")
    return Targets(positions, sites, True)


def inverse_distance_weighting(
    values: Any,
    points: Any = None,
    *,
    ra: Any = None,
    dec: Any = None,
    at: Any = None,
    at_ra: Any = None,
    at_dec: Any = None,
    power: float = 2.0,
    neighbors: int | None = 32,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> InterpolatedField:
    """Interpolate by the mean of nearby values, each weighted by ``distance**-power``.

    Parameters
    ----------
    values, points, ra, dec, nan_policy, workers
        As in `variogram`.
    at, at_ra, at_dec : array_like, optional
        Where to predict: points, or positions on the sky. By default each row is predicted from
        those at other positions, which cross-validates the settings.
    power : float
        The higher, the more the nearest row dominates.
    neighbors : int or None
        Use the rows at this many nearest positions, up to 256. None uses all.

    Returns
    -------
    InterpolatedField
        At a position that was measured, the estimate is the mean of the rows there.

    References
    ----------
    Shepard 1968, Proc. 23rd ACM National Conference, 517.
    """
    from scipy.spatial.distance import cdist

    power, column = positive("power", power), inputs.numbers("values", values)
    positions = read_positions((points, ra, dec), column, nan_policy=nan_policy, least=1)
    targets = read_targets(positions, (at, at_ra, at_dec), nan_policy)
    totals, counts = targets.sites.total(positions.rows.take(column)), targets.sites.total()

    def predict(_: Any, distances: np.ndarray, sites: Any) -> np.ndarray:
        distances = angle_of(distances) if positions.angular else distances
        closest, ratios = distances.min(axis=1, keepdims=True), np.ones(distances.shape)
        weights = np.divide(closest, distances, out=ratios, where=distances > 0) ** power
        return (weights * totals[sites]).sum(axis=1) / (weights * counts[sites]).sum(axis=1)

    def from_all(span: tuple[int, int]) -> np.ndarray:
        distances = cdist(targets.points[slice(*span)], targets.sites.points)
        if targets.left_out:
            np.fill_diagonal(distances[:, span[0] :], np.inf)
        return predict(None, distances, slice(None))

    if k := targets.neighborhood(neighbors):
        parts = list(targets.from_neighbors(predict, k, workers))
    else:
        chunks = spans(len(targets.points), 4 * _NEIGHBORS_A_CHUNK // len(counts) + 1)
        parts = run_chunks(from_all, chunks, workers, "Interpolating")
    estimate = targets.restore(np.concatenate([[], *parts]))
    return InterpolatedField(with_unit(estimate, column.unit), targets.positions)
