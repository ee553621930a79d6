"""Number densities from the distance to the k-th nearest neighbour."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.box import box_sides, into_box
from fastastro._core.errors import InputError
from fastastro._core.neighbors import kth_distance
from fastastro._core.options import whole_number
from fastastro._core.results import PlottableResult
from fastastro._core.sphere import angle_of, unit_vectors
from fastastro._core.tree import build_tree
from fastastro._core.units import Unit, unit_power, with_unit
from fastastro.density.places import read_directions, read_places

_SQUARE_DEGREES = math.degrees(1) ** 2  # in a steradian


class _Field(NamedTuple):
    """The points to look among: in space, or unit vectors if ``on_sky``."""

    points: np.ndarray
    sides: np.ndarray | None
    on_sky: bool
    workers: int | None

    @property
    def dimensions(self) -> int:
        return 2 if self.on_sky else self.points.shape[1]

    def around(self, k: int, places: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """The distance and the density at the places or, without any, at the points."""
        # A power of two changes no digit, and keeps squares in range whatever the unit.
        scale = 2.0 ** -math.frexp(np.ptp(self.points, axis=0).max())[1]
        sides = None if self.sides is None else scale * self.sides
        queries = None if places is None else (scale * places).clip(-1e140, 1e140)
        tree = build_tree(scale * self.points, self.workers)
        radii = kth_distance(tree, k, queries, sides=sides, workers=self.workers) / scale
        if self.sides is not None and radii.max(initial=0) > self.sides.min() / 2:
            raise InputError(f"k={k:,} reaches past half of boxsize; give a smaller k")
        # A cap on the unit sphere has the area of a flat disc whose radius is the cap's chord.
        d = self.dimensions
        log_ball = d / 2 * math.log(math.pi) - math.lgamma(d / 2 + 1)
        with np.errstate(divide="ignore", over="ignore"):
            density = (k - 1) * np.exp(-log_ball - d * np.log(radii))
        return (angle_of(radii), density / _SQUARE_DEGREES) if self.on_sky else (radii, density)


@dataclass(frozen=True, eq=False, repr=False)
class NeighborDensity(PlottableResult):
    """The number density around each point.

    ``to_table()`` gives ``density`` and ``distance`` for each input row, and NaN for a dropped one.

    Attributes
    ----------
    density : (rows,) array
        The number of other points for each unit of volume; on the sky, each square degree.
    distance : (rows,) array
        To the ``k``-th nearest other point; on the sky, in degrees.
    k : int
        Which neighbour that is.
    n : int
        The number of rows used.
    """

    density: Any
    distance: Any
    k: int
    n: int
    _field: _Field
    _unit: Unit | None
    _nan_policy: inputs.NanPolicy

    _drawn_by = "density.draw_neighbor_density"

    @property
    def relative_error(self) -> float:
        """The standard deviation of `density` over its mean, among points placed at random."""
        return 1 / math.sqrt(self.k - 2) if self.k > 2 else math.inf

    def at(self, *place: Any) -> Any:
        """The density elsewhere: ``at(x)``, shaped as for `kde`, or on the sky ``at(ra, dec)``."""
        among = self._field
        if len(place) != 1 + among.on_sky:
            raise InputError(f"give the places as at({'ra, dec' if among.on_sky else 'x'})")
        if among.on_sky:
            places = read_directions(place[0], place[1], self._nan_policy)
        else:
            places = read_places(place[0], among.dimensions, self._unit, self._nan_policy)
        _, density = among.around(self.k, into_box("x", places.points, among.sides))
        return with_unit(places.restore(density), unit_power(self._unit, -among.dimensions))

    def _columns(self) -> dict[str, Any]:
        return {"density": self.density, "distance": self.distance}


def knn_density(
    points: Any,
    k: int = 10,
    *,
    boxsize: Any = None,
    nan_policy: inputs.NanPolicy = "raise",
    workers: int | None = None,
) -> NeighborDensity:
    """Estimate the number density around each point from its k-th nearest neighbour [1]_.

    It is ``k - 1`` over the volume out to that neighbour, which has no bias among points placed at
    random [2]_. A point is not its own neighbour.

    Parameters
    ----------
    points : (n,) or (n, d) array_like
        Cartesian coordinates, all in one unit.
    k : int
        Which neighbour, at least the second. The relative error is ``1 / sqrt(k - 2)``.
    boxsize : float or (d,) array_like, optional
        The sides of a periodic box.
    nan_policy : {"raise", "omit"}
        Whether a NaN or an infinity is an error, here and in the result's ``at``.
    workers : int, optional
        The number of threads; by default, all cores.

    Returns
    -------
    NeighborDensity
        With ``.density`` and ``.distance`` for each row, and ``.at(x)``.

    References
    ----------
    .. [1] Loftsgaarden & Quesenberry 1965, Ann. Math. Statist. 36, 1049.
    .. [2] Casertano & Hut 1985, ApJ 298, 80.
    """
    column = inputs.points("points", points)
    rows = inputs.usable_rows(column, nan_policy=nan_policy)
    rows.refuse_huge(column)
    sides = box_sides(boxsize, column)
    among = _Field(into_box("points", rows.take(column), sides).copy(), sides, False, workers)
    return _estimate(among, k, column, rows, nan_policy)


def sky_knn_density(
    ra: Any,
    dec: Any,
    k: int = 10,
    *,
    nan_policy: inputs.NanPolicy = "raise",
    workers: int | None = None,
) -> NeighborDensity:
    """Estimate the sources per square degree around each source: `knn_density` on the sphere.

    Parameters
    ----------
    ra, dec : array_like, shape (n,)
        Longitude and latitude, in degrees unless they have a unit.
    k, nan_policy, workers
        As for `knn_density`. The Σ of Dressler [1]_ divides ``k`` by the area, and not ``k - 1``.

    Returns
    -------
    NeighborDensity
        With ``.density`` and ``.distance`` for each row, and ``.at(ra, dec)``.

    References
    ----------
    .. [1] Dressler 1980, ApJ 236, 351.
    """
    longitude, latitude = inputs.degrees("ra", ra), inputs.declinations("dec", dec)
    rows = inputs.usable_rows(longitude, latitude, nan_policy=nan_policy)
    among = _Field(unit_vectors(rows.take(longitude), rows.take(latitude)), None, True, workers)
    return _estimate(among, k, longitude, rows, nan_policy)


def _estimate(
    among: _Field, k: int, column: inputs.Column, rows: inputs.Rows, nan_policy: inputs.NanPolicy
) -> NeighborDensity:
    k = whole_number("k", k, least=2)
    if len(rows) <= k:
        raise InputError(
            f"{column.name} has {len(rows):,} usable rows, too few for k={k:,} neighbours; "
            "give more rows, or a smaller k"
        )
    distance, density = (rows.restore(values, np.nan) for values in among.around(k, None))
    column.refuse(
        distance == 0,
        f"has {k:,} or more other rows at the same place, and so no finite density,",
        "mask placeholders and repeated rows, or give a larger k",
    )
    return NeighborDensity(
        density=with_unit(density, unit_power(column.unit, -among.dimensions)),
        distance=with_unit(distance, unit_power(column.unit, 1)),
        k=k,
        n=len(rows),
        _field=among,
        _unit=column.unit,
        _nan_policy=nan_policy,
    )
