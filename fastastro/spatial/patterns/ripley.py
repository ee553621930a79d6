"""Ripley's K function, with exact edge corrections."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import one_of
from fastastro._core.parallel import thread_count
from fastastro._core.results import PlottableResult
from fastastro._core.units import Unit, unit_power, with_unit
from fastastro._kernels.ripley import rectangle
from fastastro.spatial.patterns.ripley_sums import Estimator
from fastastro.spatial.patterns.window import window_shape
from fastastro.spatial.patterns.window_shape import Shape
from fastastro.spatial.samples import lengths

_KINDS = {
    "none": rectangle.UNWEIGHTED,
    "border": rectangle.BORDER,
    "translation": rectangle.SHIFTED_RECTANGLE,
    "isotropic": rectangle.CIRCLE,
    "ohser": rectangle.TURNED_RECTANGLE,
}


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
    inclusive: bool = True,
    allow_bias: bool = False,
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
    correction : {"isotropic", "translation", "ohser", "border", "none"}
        ``"isotropic"``
            ``1 / w`` is the part of the circle around one point and through the other that lies
            in the window. K is NaN from half the window's diameter on.
        ``"translation"``
            ``1 / w`` is the part of the window that is still in it when shifted from one point to
            the other. K is NaN from the shortest shift that leaves none: a rectangle's short side.
        ``"ohser"``
            As ``"translation"``, with that part averaged over all directions of the shift. For
            rectangles only. K is NaN from the diagonal on.
        ``"border"``
            Only the ``m`` points that are at least ``r`` from the boundary serve as centres, with
            ``w = n / m``. K is NaN where there are none.
        ``"none"``
            ``w = 1``, which is biased low.
    inclusive : bool
        If false, a pair exactly ``r`` apart does not count, and for ``"border"`` nor does a centre
        exactly ``r`` from the boundary.
    allow_bias : bool
        Whether to give K, biased low, at the large radii where the first three corrections would
        give NaN. It is still NaN once it holds a pair of infinite weight.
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
    one_of("correction", correction, _KINDS)
    column = inputs.points("points", points, dimensions=(2,))
    rows = inputs.usable_rows(column, nan_policy=nan_policy)
    radii = _radii(radii, column.unit)
    shape, values = window_shape(window, column.unit), rows.take(column)
    if len(values) < 2:
        raise InputError(f"points has {len(values)} usable rows; K needs at least 2")
    limit = np.inf if allow_bias else _limit(shape, correction, radii, workers)
    estimator = Estimator(shape, _kind(shape, correction), bool(inclusive), limit)
    if workers is not None:
        thread_count(workers)  # a few points need no threads, but a mistake is still one
    k = estimator.of_few(values, radii)
    if k is None:
        clearances = shape.clearances(values, workers)
        column.refuse(
            rows.restore(clearances < 0, False),
            "is outside the window",
            "widen the window, or select the points inside it",
        )
        k = estimator.of_any(values, clearances, radii, workers)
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
    values = np.atleast_1d(lengths("radii", radii, unit_power(unit, 1)))
    if values.ndim != 1 or not len(values):
        raise InputError(f"radii must be a list of one or more lengths; got shape {values.shape}")
    if values.min() < 0:
        raise InputError(f"radii must be zero or more; got {values.min():g}")
    return values


def _kind(shape: Shape, correction: str) -> int:
    if correction == "ohser" and not shape.is_rectangle:
        raise InputError(
            "correction 'ohser' needs a rectangular window; for a polygon use 'translation'"
        )
    if correction == "translation" and not shape.is_rectangle:
        return rectangle.SHIFTED_POLYGON
    return _KINDS[correction]


def _limit(shape: Shape, correction: str, radii: np.ndarray, workers: int | None) -> float:
    """The radius from which some pairs cannot be seen at all, which no weight makes up for."""
    if correction == "translation":
        return shape.clearing_shift(min(radii.max(), 2 * shape.diameter), workers)
    if correction == "isotropic":
        return shape.diameter / 2
    return shape.diameter if correction == "ohser" else np.inf
