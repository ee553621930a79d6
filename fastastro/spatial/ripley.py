"""Ripley's K function, with exact edge corrections."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.budget import sum_in_rounds
from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import one_of
from fastastro._core.results import PlottableResult
from fastastro._core.tree import build_tree
from fastastro._core.units import Unit, unit_power, with_unit
from fastastro._kernels.ripley import pairs
from fastastro._kernels.ripley.pairs import Bins, Correction, sum_pairs
from fastastro.spatial.window import window_shape
from fastastro.spatial.window_shape import Shape

CORRECTIONS = ("none", "border", "translation", "isotropic")
_CELLS_A_RADIUS, _FEWEST_CELLS = 8, 2048


@dataclass(frozen=True, eq=False, repr=False)
class RipleyK(PlottableResult):
    """Ripley's K function of a point pattern.

    Attributes
    ----------
    radii : ndarray or Quantity
        The radii, in the order given.
    k : ndarray or Quantity
        K at each radius: π r² for random points. NaN where the correction is not defined.
    l : ndarray or Quantity
        Besag's L, which is √(K / π): r for random points.
    correction : str
        The edge correction.
    n_points : int
        The number of points used.
    area : float or Quantity
        The area of the window.
    """

    radii: Any
    k: Any
    l: Any  # noqa: E741
    correction: str
    n_points: int
    area: Any

    _drawn_by = "ripley.draw_ripley_k"

    def _columns(self) -> dict[str, Any]:
        return {"radius": self.radii, "k": self.k, "l": self.l}


def ripley_k(
    points: Any,
    radii: Any,
    *,
    window: Any,
    correction: str = "isotropic",
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> RipleyK:
    """Estimate the mean number of neighbours within each radius, divided by the density.

    ``K(r) = area / (n (n - 1)) × Σ w``, over the ordered pairs at a distance ``d <= r``. The
    weight ``w`` makes up for the neighbours that lie unseen outside the window.

    Parameters
    ----------
    points : array_like, shape (n, 2)
        Positions in the plane, all inside the window or on its boundary. They may coincide.
    radii : array_like
        The radii at which to estimate K, none negative, in any order.
    window : ((xmin, xmax), (ymin, ymax)) or Polygon
        The region that was searched for points.
    correction : {"isotropic", "translation", "border", "none"}
        ``"isotropic"``
            ``1 / w`` is the part of the circle around one point and through the other that lies
            in the window. K is NaN from half the window's diameter on.
        ``"translation"``
            ``1 / w`` is the part of the window that is still in it when shifted from one point to
            the other. K is NaN from the shortest shift that leaves none: a rectangle's short side.
        ``"border"``
            Only the ``m`` points that are at least ``r`` from the boundary serve as centres, with
            ``w = n / m``. K is NaN where there are none.
        ``"none"``
            ``w = 1``, which is biased low.
    nan_policy : {"raise", "omit"}
        Whether a row with NaN or infinity is an error, or is dropped as a masked one is.
    workers : int, optional
        The number of threads; by default, the cores that this process may use.

    Returns
    -------
    RipleyK

    References
    ----------
    Ripley 1977, J. R. Stat. Soc. B, 39, 172; Ohser 1983, Math. Operationsforsch. Stat. Ser. Stat.,
    14, 63
    """
    one_of("correction", correction, CORRECTIONS)
    column = inputs.points("points", points, dimensions=(2,))
    rows = inputs.usable_rows(column, nan_policy=nan_policy)
    radii = _radii(radii, column.unit)
    shape, values = window_shape(window, column.unit), rows.take(column)
    if len(values) < 2:
        raise InputError(f"points has {len(values)} usable rows; K needs at least 2")
    clearances = shape.clearances(values, workers)
    column.refuse(
        rows.restore(clearances < 0, False),
        "is outside the window",
        "widen the window, or select the points inside it",
    )
    # No pair is further apart than the diameter, so larger radii are all alike.
    distinct, place = np.unique(np.minimum(radii, 2 * shape.diameter), return_inverse=True)
    k = _estimate(values, clearances, distinct, shape, correction, workers)[place]
    length, area = unit_power(column.unit, 1), unit_power(column.unit, 2)
    return RipleyK(
        with_unit(radii, length),
        with_unit(k, area),
        with_unit(np.sqrt(k / np.pi), length),
        correction,
        len(values),
        with_unit(shape.area, area),
    )


def _radii(radii: Any, unit: Unit | None) -> np.ndarray:
    values = np.atleast_1d(inputs.setting("radii", radii, unit_power(unit, 1)))
    if values.ndim != 1 or not len(values):
        raise InputError(f"radii must be a list of one or more lengths; got shape {values.shape}")
    if values.min() < 0:
        raise InputError(f"radii must be zero or more; got {values.min():g}")
    return values


def _estimate(
    points: np.ndarray,
    clearances: np.ndarray,
    radii: np.ndarray,
    shape: Shape,
    correction: str,
    workers: int | None,
) -> np.ndarray:
    """K at ascending radii."""
    n, k = len(points), np.full(len(radii), np.nan)
    if correction == "border":
        n_usable = np.searchsorted(radii, clearances, "right")
        n_centers = n - np.cumsum(np.bincount(n_usable))[:-1]
    else:
        n_centers = np.full(np.searchsorted(radii, _limit(shape, correction, radii, workers)), n)
        n_usable = np.full(n, len(n_centers))
    if n_defined := len(n_centers):
        sums = _pair_sums(points, radii[:n_defined], n_usable, _weights(shape, correction), workers)
        k[:n_defined] = np.where(np.isfinite(sums), shape.area * sums / n_centers / (n - 1), np.nan)
    return k


def _limit(shape: Shape, correction: str, radii: np.ndarray, workers: int | None) -> float:
    """The radius from which some pairs cannot be seen at all, which no weight makes up for."""
    if correction == "translation":
        return shape.clearing_shift(radii[-1], workers)
    return shape.diameter / 2 if correction == "isotropic" else np.inf


def _weights(shape: Shape, correction: str) -> Correction:
    shifted = pairs.SHIFTED_RECTANGLE if shape.is_rectangle else pairs.SHIFTED_POLYGON
    kind = {"isotropic": pairs.CIRCLE, "translation": shifted}.get(correction, pairs.UNWEIGHTED)
    return Correction(kind, shape.outline, shape.segments, shape.area, *shape.sides.tolist())


def _pair_sums(
    points: np.ndarray,
    radii: np.ndarray,
    n_usable: np.ndarray,
    correction: Correction,
    workers: int | None,
) -> np.ndarray:
    """The weight of the ordered pairs within each radius."""
    tree = build_tree(points, workers)
    bins, n_parts = _bins(radii, n_usable[tree.order]), _parts_a_center(correction, len(points))

    def sum_from(first: int, last: int) -> tuple[int, np.ndarray]:
        near, sums = np.empty((len(correction.outline.x), 4)), np.zeros(len(radii) + 1)
        return sum_pairs(tree, bins, correction, near, sums, n_parts, first, last), sums

    n_items = len(points) * n_parts
    size = max(512, n_items // 256)
    return np.cumsum(sum_in_rounds(sum_from, n_items, size, workers, "Counting pairs")[:-1])


def _parts_a_center(correction: Correction, n_points: int) -> int:
    """Shifting a polygon is so dear that one centre's pairs alone could hold up Ctrl-C."""
    if correction.kind != pairs.SHIFTED_POLYGON:
        return 1
    edges_above_a_point = correction.segments.width.sum() / correction.width
    steps_a_pair = len(correction.segments.x) * edges_above_a_point
    return 1 + int(n_points * steps_a_pair / pairs.BUDGET)


def _bins(radii: np.ndarray, n_usable: np.ndarray) -> Bins:
    reach = radii**2
    for _ in range(2):  # at most three neighbouring floats have the same root
        above = np.nextafter(reach, np.inf)
        reach = np.where(np.sqrt(above) <= radii, above, reach)
    reach[np.sqrt(reach) > radii] = 0.0  # a square that underflowed
    n_cells = max(_CELLS_A_RADIUS * len(radii), _FEWEST_CELLS)
    scale = n_cells / radii[-1] if reach[-1] else 0.0
    first = np.searchsorted((radii * scale).astype(np.int64), np.arange(n_cells + 1))
    return Bins(radii, reach, first, float(scale), n_usable)
