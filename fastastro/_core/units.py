"""Units are taken off at the door and put back on the result. Astropy loads only if one is met."""

from typing import Any, TypeAlias

import numpy as np

from fastastro._core.errors import InputError

Unit: TypeAlias = Any


def unit_of(data: Any) -> Unit | None:
    """The astropy unit of ``data``; None if it has none, or one that astropy does not know."""
    unit = getattr(data, "unit", None)
    if not hasattr(unit, "is_equivalent") or type(unit).__name__ == "UnrecognizedUnit":
        return None
    return unit


def difference_unit(unit: Unit) -> Unit:
    """The unit of a difference or an error: ``mag`` for AB magnitudes, otherwise ``unit``."""
    return getattr(unit, "function_unit", unit)


def unit_power(unit: Unit | None, power: float) -> Unit | None:
    """The unit of a difference raised to ``power``, as for a variance or a frequency."""
    return None if unit is None else difference_unit(unit) ** power


def with_unit(values: Any, unit: Unit | None) -> Any:
    """``values`` as a Quantity, or unchanged if there is no unit."""
    return values if unit is None else values << unit


def without_unit(values: Any) -> Any:
    """The plain numbers of a result's field, whether or not it is a Quantity."""
    return values if unit_of(values) is None else values.value


def convert(name: str, values: np.ndarray, unit: Unit | None, target: Unit | None) -> np.ndarray:
    """``values``, given in ``unit``, in the unit of the data. Plain numbers already are."""
    if unit is None or unit == target or (target is None and unit == ""):
        return values
    if target is None:
        raise InputError(
            f"{name} is in {unit} but the data have no unit; give units to both or to neither"
        )
    if not unit.is_equivalent(target):
        raise InputError(f"{name} is in {unit}, which does not convert to {target}; check its unit")
    return np.asarray(unit.to(target, values))
