"""Ripley's K function, with exact edge corrections."""

from typing import Any

from fastastro._core.errors import InputError
from fastastro._core.groups import OK
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import one_of
from fastastro._core.parallel import thread_count
from fastastro._core.units import unit_power, with_unit
from fastastro.spatial.patterns.estimator import CORRECTIONS, Choices, besag_l
from fastastro.spatial.patterns.pattern import read_others, read_pattern, read_radii
from fastastro.spatial.patterns.ripley_groups import k_of_groups
from fastastro.spatial.patterns.ripley_result import RipleyK


def ripley_k(
    points: Any,
    radii: Any,
    *,
    window: Any,
    correction: str = "isotropic",
    others: Any = None,
    intensity: Any = None,
    other_intensity: Any = None,
    groups: Any = None,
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
    points : array_like, shape (n, 2) or (n, 3)
        Positions, all inside the window or on its boundary. They may coincide.
    radii : array_like
        The radii at which to estimate K, none negative, in any order.
    window : ((xmin, xmax), (ymin, ymax)), the same with (zmin, zmax), or Polygon
        The region that was searched for points. With ``groups``, it may be a dict that gives each
        label its own.
    correction : {"isotropic", "translation", "ohser", "border", "none"}
        ``"isotropic"``
            ``1 / w`` is the part of the circle or sphere around one point and through the other
            that lies in the window. K is NaN from half the window's diameter on.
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
    others : array_like, shape (m, d), optional
        A second pattern in the same window. Cross K counts the ``others`` around the ``points``,
        and has ``n m`` in place of ``n (n - 1)``.
    intensity, other_intensity : array_like, optional
        The expected density at each point, up to any constant factor. Inhomogeneous K counts a
        pair by one over the product of its two, both in the sum and in ``n (n - 1)``.
    groups : array_like, optional
        One label a row. Each label's rows are a pattern of their own.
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
    14, 63; Baddeley, Møller & Waagepetersen 2000, Stat. Neerl., 54, 329
    """
    choices = Choices(one_of("correction", correction, CORRECTIONS), bool(inclusive), allow_bias)
    if workers is not None:
        thread_count(workers)  # a few points need no threads, but a mistake is still one
    if groups is not None:
        if others is not None or other_intensity is not None:
            raise InputError("groups cannot go with others; make one call a group for cross K")
        return k_of_groups(points, radii, window, intensity, groups, choices, nan_policy, workers)
    if isinstance(window, dict):
        raise InputError("window is a dict, which needs groups; give those, or one window")
    given, shape = read_pattern(points, window, nan_policy, intensity)
    second = read_others(others, other_intensity, given, nan_policy)
    unit, (n, dimensions) = given.column.unit, given.points.shape
    radii = read_radii(radii, unit)
    estimator = choices.estimator(shape, radii, workers)
    k = estimator.k_of_few(given.points, radii) if second is None and intensity is None else None
    if k is None:
        pattern = given.inside(shape, workers)
        (k,) = estimator.k(pattern, second and second.inside(shape, workers), radii, workers)
    length, area = unit_power(unit, 1), unit_power(unit, dimensions)
    return RipleyK(
        None,
        with_unit(radii, length),
        with_unit(k, area),
        with_unit(besag_l(k, dimensions), length),
        correction,
        n,
        with_unit(shape.area, area),
        OK,
    )
