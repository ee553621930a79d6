"""Read catalogs of X, Y and Z, and their box."""

from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.units import Unit
from fastastro.compat.corrfunc._arguments import Catalog, is_weighted, read_catalog, require_second
from fastastro.spatial.samples import lengths

_OPEN, _MEASURED = -1, 0  # sides of a box


def in_box(
    given: tuple[tuple, tuple | None], weight_type: Any, unit: Unit | None
) -> tuple[Catalog, Catalog | None]:
    """One catalog or two, from each one's X, Y, Z and weights."""
    one, other = given
    weighted = is_weighted(weight_type, one[3], other and other[3])
    first = in_space("1", one[:3], one[3] if weighted else None, unit)
    if other is None:
        return first, None
    require_second(X2=other[0], Y2=other[1], Z2=other[2])
    return first, in_space("2", other[:3], other[3] if weighted else None, unit)


def in_space(suffix: str, coordinates: tuple, weights: Any, unit: Unit | None) -> Catalog:
    """The catalog whose arguments are X, Y, Z and weights, each with a ``suffix``."""
    axes = [inputs.numbers(name + suffix, each) for name, each in zip("XYZ", coordinates)]
    axes = [axis if axis.unit is unit else axis.to(unit) for axis in axes]
    return read_catalog(axes, f"weights{suffix}", weights)


def read_sides(boxsize: Any, unit: Unit | None, first: Catalog, second: Catalog) -> np.ndarray:
    """The three sides: one that is -1 is open, and one that is 0 is the points' extent."""
    if boxsize is None:
        raise InputError("boxsize is needed when periodic is true; give it, or periodic=False")
    given = lengths("boxsize", boxsize, unit)
    if given.shape not in ((), (1,), (3,)):
        raise InputError(f"boxsize must be one side or three; got shape {given.shape}")
    sides = np.full(3, given)
    for axis, side in enumerate(sides.tolist()):
        if side == _OPEN:
            sides[axis] = np.inf
        elif side == _MEASURED:
            both = np.concatenate([first.axes[axis], second.axes[axis]])
            sides[axis] = np.ptp(both) if len(both) and both.min() < both.max() else np.inf
    return sides
