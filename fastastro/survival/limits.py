"""Read which rows are limits, and which way they point."""

from typing import Any, Literal, TypeAlias

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError

Direction: TypeAlias = Literal["upper", "lower"]


def read_flags(upper_limit: Any, lower_limit: Any) -> dict[Direction, inputs.Column]:
    """The flag columns that were given, by direction."""
    given: dict[Direction, Any] = {"upper": upper_limit, "lower": lower_limit}
    return {
        direction: inputs.flags(f"{direction}_limit", flags)
        for direction, flags in given.items()
        if flags is not None
    }


def refuse_both(flags: dict[Direction, inputs.Column]) -> None:
    """Raise for a row that is flagged both ways. The columns must be of one length."""
    if len(flags) == 2:
        upper, lower = flags["upper"], flags["lower"]
        both = upper.values & lower.values & (True if lower.null is None else ~lower.null)
        upper.refuse(both, "and lower_limit are both true", "a value is one kind of limit at most")


def one_direction(flags: dict[Direction, np.ndarray], n: int) -> tuple[Direction, np.ndarray]:
    """The direction of the limits among ``n`` rows, and which rows they are."""
    used = [direction for direction, is_limit in flags.items() if is_limit.any()]
    if len(used) > 1:
        raise InputError(
            "upper_limit and lower_limit both flag rows, but this method takes limits in one "
            "direction only; kaplan_meier and fit_distribution take both"
        )
    if not flags:
        return "upper", np.zeros(n, bool)
    direction = (used or list(flags))[0]
    return direction, flags[direction]


def sign_of(direction: Direction) -> float:
    """The factor that turns limits into lower limits, which is what the kernels take."""
    return -1.0 if direction == "upper" else 1.0
