"""Friends-of-friends groups on the sky, with a separate link in velocity."""

from functools import partial
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.budget import sum_in_rounds
from fastastro._core.containers import unpack
from fastastro._core.errors import InputError
from fastastro._core.inputs import Column, NanPolicy, Rows
from fastastro._core.neighbors import least_by_node
from fastastro._core.sphere import chord, unit_vectors
from fastastro._core.tree import build_tree, in_tree_order
from fastastro._kernels.groups.friends import NO_ANCHOR, Galaxies, find_roots, join_friends
from fastastro._kernels.union_find import ROOT
from fastastro.cluster.friends import Groups, groups_of
from fastastro.cluster.positions import (
    CHORD_ROUNDING,
    checked_angles,
    checked_lengths,
    coordinates_in,
)

_POINTS_A_CHUNK = 2**14


def sky_friends_of_friends(
    ra: Any,
    dec: Any,
    sky_link: Any,
    min_members: int = 2,
    *,
    velocity: Any = None,
    velocity_link: Any = None,
    distance: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Groups:
    """Find groups of galaxies that are close on the sky, and in velocity.

    Two galaxies are friends if they are within both links. Either link may have one value a row,
    to grow with distance in a flux-limited survey; a pair then uses the mean of its two.

    Parameters
    ----------
    ra, dec : array_like, shape (n,)
        Longitude and latitude, in degrees unless they have a unit.
    sky_link : float, Quantity or array_like of shape (n,)
        The greatest separation across the line of sight, inclusive. With ``distance`` it is a
        length, and without it an angle, in degrees unless it has a unit.
    min_members : int
        The fewest galaxies that make a group.
    velocity : array_like, shape (n,), optional
        The coordinate along the line of sight: a velocity, a redshift or a distance.
    velocity_link : float, Quantity or array_like of shape (n,), optional
        The greatest difference in ``velocity``, inclusive.
    distance : array_like, shape (n,), optional
        Each galaxy's distance, such as ``velocity / H0``. A pair at an angle θ is then
        ``2 sin(θ / 2)`` times its mean distance apart.
    nan_policy, workers
        As for `dbscan`.

    Returns
    -------
    Groups

    References
    ----------
    Huchra & Geller 1982, ApJ 257, 423
    """
    if (velocity is None) != (velocity_link is None):
        raise InputError("velocity and velocity_link go together; give both or neither")
    longitude, latitude = inputs.degrees("ra", ra), inputs.declinations("dec", dec)
    n = len(longitude.values)
    depth = inputs.optional(inputs.numbers, "distance", distance)
    speed = inputs.optional(inputs.numbers, "velocity", velocity)
    across = _link("sky_link", sky_link, depth, n)
    along = None if speed is None else _link("velocity_link", velocity_link, speed, n)
    rows = inputs.usable_rows(
        longitude, latitude, depth, speed, across, along, nan_policy=nan_policy
    )
    axes = {"RA": rows.take(longitude).copy(), "Dec": rows.take(latitude).copy()}

    if depth is None:
        distances = np.ones(len(rows))
        sky_links = chord(checked_angles("sky_link", _positive(across, rows)))
    else:
        distances, sky_links = _positive(depth, rows), _positive(across, rows)
    sky_links = sky_links + CHORD_ROUNDING * distances
    if speed is None or along is None:
        velocities, velocity_links = np.zeros(len(rows)), np.ones(len(rows))
    else:
        velocities, velocity_links = coordinates_in(speed, rows), _positive(along, rows)
    points = np.column_stack([unit_vectors(*axes.values()), velocities])
    roots = _roots(points, distances, sky_links, velocity_links, workers)
    return groups_of(roots, min_members, rows, axes)


def _link(name: str, given: Any, measured: Column | None, n: int) -> Column:
    """One link a row, in the unit of what it is measured along; for None, in degrees."""
    if unpack(name, given).values.ndim:
        if measured is None:
            return inputs.degrees(name, given)
        return inputs.numbers(name, given).to(measured.unit)
    if measured is None:
        link = inputs.angle_setting(name, given)
    else:
        link = inputs.setting(name, given, measured.unit)
    return Column(name, np.full(n, checked_lengths(name, link)))


def _positive(column: Column, rows: Rows) -> np.ndarray:
    values = rows.take(column)
    column.refuse(rows.restore(values <= 0, False), "is not above zero", "mask or drop such rows")
    return checked_lengths(column.name, values)


def _roots(
    points: np.ndarray,
    distances: np.ndarray,
    sky_links: np.ndarray,
    velocity_links: np.ndarray,
    workers: int | None,
) -> np.ndarray:
    """The lowest row in each row's group. The velocities in ``points`` are rescaled in place."""
    n = len(points)
    # The tree splits best where the two links are about as long. A power of two rounds nothing.
    ratios = np.log2(sky_links / distances) - np.log2(velocity_links)
    exponent = round(np.clip(np.median(ratios), -400, 400)) if n else 0
    np.ldexp(points[:, 3], exponent, out=points[:, 3])
    tree = build_tree(points, workers)
    along = in_tree_order(tree, np.ldexp(velocity_links, exponent))
    longest = -least_by_node(tree, -along)
    galaxies = Galaxies(
        in_tree_order(tree, distances), in_tree_order(tree, sky_links), along, longest
    )
    parent, roots = np.full(n, ROOT), np.empty(n, np.int64)
    join = partial(join_friends, tree, galaxies, parent, np.full(len(tree.start), NO_ANCHOR))
    sum_in_rounds(lambda *span: (join(*span), 0), n, _POINTS_A_CHUNK, workers, "Joining friends")
    find_roots(tree, parent, roots)
    return roots
