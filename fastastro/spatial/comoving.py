"""From RA, Dec and redshift to comoving positions, with the observer at the origin."""

from importlib import import_module
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.inputs import Column, NanPolicy
from fastastro._core.units import Unit
from fastastro.spatial.samples import Sample, directions, read_weights, sky_columns

_STEP = 0.002  # in ln(1 + z)
_MOST_DISTORTION = 1e-3  # of separations across the line of sight, by curvature
_LAST_SCATTERING = 1100


def comoving_positions(
    ra: Any,
    dec: Any,
    redshift: Any,
    *,
    cosmology: Any = None,
    unit: Any = "Mpc",
    workers: int | None = None,
) -> np.ndarray:
    """Cartesian positions for the functions that take ``points``.

    Parameters
    ----------
    ra, dec : array_like
        Positions on the sky. Plain numbers are degrees.
    redshift : array_like
        Redshifts, from 0 to 1,100.
    cosmology : astropy.cosmology.FLRW, optional
        By default ``Planck18``. It must be flat, to 0.1% of a separation at these redshifts.
    unit : str or astropy.units.Unit
        A length, or a length over ``astropy.cosmology.units.littleh``.
    workers : int, optional
        The number of threads. By default, all cores.

    Returns
    -------
    ndarray, shape (n, 3)
        Plain numbers in ``unit``: each direction times its line-of-sight comoving distance, which
        is good to a relative 1e-9. If any input is masked, so is that row. NaN stays NaN.
    """
    columns = *sky_columns("", ra, dec), read_redshifts("redshift", redshift)
    rows = inputs.usable_rows(*columns, nan_policy="omit")
    longitude, latitude, z = map(rows.take, columns)
    distances = comoving_distances(z, cosmology, import_module("astropy.units").Unit(unit), "unit")
    positions = directions(longitude, latitude, workers) * distances[:, np.newaxis]
    positions = rows.restore(positions, np.nan)
    null = inputs.any_of([column.null for column in columns])
    return positions if null is None else np.ma.array(positions, mask=np.tile(null, (3, 1)).T)


def comoving_sample(
    prefix: str,
    columns: tuple[Any, Any, Any, Any],
    patches: Column | None,
    space: tuple[Any, Unit | None],
    nan_policy: NanPolicy,
    workers: int | None,
) -> Sample:
    """From ``ra``, ``dec``, ``redshift`` and ``weights``, in a cosmology and a unit of length."""
    ra, dec = sky_columns(prefix, columns[0], columns[1])
    if columns[2] is None:
        raise InputError(f"{prefix}redshift is missing; give one for each row of {prefix}ra")
    redshift = read_redshifts(f"{prefix}redshift", columns[2])
    weights = read_weights(f"{prefix}weights", columns[3])
    rows = inputs.usable_rows(ra, dec, redshift, weights, patches, nan_policy=nan_policy)
    points = directions(rows.take(ra), rows.take(dec), workers)
    points *= comoving_distances(rows.take(redshift), *space, "edges")[:, np.newaxis]
    return Sample(ra.name, points, rows.take(weights), weights and weights.unit, rows.take(patches))


def read_redshifts(name: str, data: Any) -> Column:
    """One redshift a row."""
    column = inputs.numbers(name, data)
    if column.unit is not None and str(column.unit) not in ("", "redshift"):
        raise InputError(f"{name} is in {column.unit}; give redshifts, such as a velocity over c")
    finite = np.isfinite(column.values)
    column.refuse(finite & (column.values < 0), "is negative", "mask or drop such rows")
    cure = "if these are velocities, divide them by c"
    column.refuse(finite & (column.values > _LAST_SCATTERING), f"is over {_LAST_SCATTERING}", cure)
    return column


def comoving_distances(z: np.ndarray, cosmology: Any, unit: Unit | None, name: str) -> np.ndarray:
    """Distances in the ``unit`` of the argument ``name``, or in Mpc.

    They are read from one table, where astropy would integrate once for each redshift. Each piece
    of it is local, so a redshift gets the same bits in any catalog.
    """
    from scipy.interpolate import CubicHermiteSpline

    cosmology = import_module("astropy.cosmology").Planck18 if cosmology is None else cosmology
    if not hasattr(cosmology, "inv_efunc"):
        raise InputError("cosmology must be one of astropy's, such as FlatLambdaCDM(70, 0.3)")
    expansion = np.log1p(z)
    halves = _STEP / 2 * np.arange(2 * (expansion.max(initial=0) // _STEP) + 5)
    slopes = cosmology.inv_efunc(np.expm1(halves)) * np.exp(halves)
    steps = _STEP / 6 * (slopes[:-2:2] + 4 * slopes[1::2] + slopes[2::2])  # Simpson's rule
    table = CubicHermiteSpline(halves[::2], np.append(0, steps.cumsum()), slopes[::2])
    distances = table(expansion)
    _check_flat(cosmology.Ok0, distances.max(initial=0))
    distances *= _hubble_distance(cosmology, "Mpc" if unit is None else unit, name)
    return distances


def _check_flat(curvature: float, depth: float) -> None:
    """Refuse a space that is not Euclidean out to ``depth`` Hubble distances."""
    if abs(curvature) * depth**2 / 6 > _MOST_DISTORTION:
        raise InputError(
            f"cosmology has Ok0 = {curvature:.3g}, which at these redshifts changes separations by "
            f"over {_MOST_DISTORTION:.1%} from Euclidean ones; give a flat one, such as "
            "FlatLambdaCDM(70, 0.3)"
        )


def _hubble_distance(cosmology: Any, unit: Unit, name: str) -> float:
    from astropy.cosmology.units import littleh

    distance = cosmology.hubble_distance
    if not distance.unit.is_equivalent(unit):
        distance = distance * cosmology.h / littleh
    if distance.unit.is_equivalent(unit):
        return distance.to_value(unit)
    raise InputError(f"{name} must be in a length, such as Mpc or Mpc / littleh; got {unit}")
