"""Call a user's function of the values or the redshifts, and check what it returns."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.units import Unit, unit_of, with_unit


def evaluate(name: str, function: Callable, x: np.ndarray, unit: Unit | None, gives: str) -> Any:
    """``function(x)`` as one plain number for each ``x``. An answer's unit must be ``gives``."""
    with np.errstate(all="ignore"):  # far from the data a logistic overflows, to the right answer
        answer = function(with_unit(x.copy(), unit))
    if unit_of(answer) is not None and answer.unit.is_equivalent(gives):
        answer = answer.to_value(gives)
    if unit_of(answer) is not None or np.shape(answer) not in (x.shape, ()):
        raise InputError(f"{name} must take an array and return a plain number for each entry")
    return np.broadcast_to(np.asarray(answer, float), x.shape)


def completeness_at(function: Callable, x: np.ndarray, unit: Unit | None) -> np.ndarray:
    """The chance that a source of each value gets into the sample."""
    chance = evaluate("completeness", function, x, unit, "")
    bad = ~((chance >= 0) & (chance <= 1))
    if bad.any():
        raise InputError(
            f"completeness is {chance[bad][0]:g} at {x[bad][0]:g}; it must give a probability from "
            "0 to 1 there too, as np.interp or np.clip can ensure"
        )
    return chance
