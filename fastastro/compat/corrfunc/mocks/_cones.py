"""Read catalogs of RA, Dec and cz."""

from functools import cache
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.sphere import unit_vectors
from fastastro._core.units import Unit
from fastastro.compat.corrfunc._arguments import Catalog, is_weighted, read_catalog, require_second
from fastastro.spatial.comoving import comoving_positions

_SPEED_OF_LIGHT = 299_800.0  # Corrfunc's, in km/s
_LEAST_CZ = 10.0  # a catalog that stays under this holds redshifts
_MATTER_DENSITIES = {1: 0.25, 2: 0.302}


def in_cones(
    given: tuple[tuple, tuple | None],
    cosmology: Any,
    comoving: bool,
    weight_type: Any,
    unit: Unit | None,
) -> tuple[Catalog, Catalog | None]:
    """Cartesian catalogs from each one's RA, DEC, CZ and weights.

    If ``comoving``, CZ holds distances in ``unit``.
    """
    first, second = given
    weighted = is_weighted(weight_type, first[3], second and second[3])
    if second:
        require_second(RA2=second[0], DEC2=second[1], CZ2=second[2])
    model = None if comoving else _model(cosmology)
    return (
        _in_cone("1", first, weighted, model, unit),
        _in_cone("2", second, weighted, model, unit) if second else None,
    )


def _in_cone(suffix: str, given: tuple, weighted: bool, model: Any, unit: Unit | None) -> Catalog:
    ra, dec, cz, weights = given
    depth = inputs.numbers(f"CZ{suffix}", cz)
    if depth.unit is not None:
        depth = depth.to(unit) if model is None else depth.to(_kilometres_a_second())
    depth.refuse(depth.values < 0, "is negative", "mask or drop such rows")
    angles = [inputs.degrees(f"RA{suffix}", ra), inputs.declinations(f"DEC{suffix}", dec)]
    catalog = read_catalog([*angles, depth], f"weights{suffix}", weights if weighted else None)
    ra, dec, cz = catalog.axes
    if model is None:
        positions = unit_vectors(ra, dec) * cz[:, np.newaxis]
    else:
        are_redshifts = depth.unit is None and cz.max(initial=0) < _LEAST_CZ
        redshift = cz if are_redshifts else cz / _SPEED_OF_LIGHT
        positions = comoving_positions(ra, dec, redshift, cosmology=model, workers=1)
    return Catalog(list(positions.T), catalog.weights)


def _kilometres_a_second() -> Unit:
    from astropy.units import km, s

    return km / s


@cache
def _model(cosmology: Any) -> Any:
    """One whose distances in Mpc are Corrfunc's in Mpc/h, which follow from its rounded c."""
    from astropy.cosmology import FlatLambdaCDM
    from scipy.constants import c

    if cosmology not in _MATTER_DENSITIES:
        raise InputError(
            f"cosmology must be 1 (LasDamas) or 2 (Planck); got {cosmology!r}. For another, give "
            "distances and is_comoving_dist=True"
        )
    return FlatLambdaCDM(100 * (c / 1000) / _SPEED_OF_LIGHT, _MATTER_DENSITIES[cosmology])
