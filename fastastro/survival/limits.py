"""Read which rows are limits, and which way they point."""

from typing import Any, Literal, TypeAlias

import numpy as np

from fastastro._core import inputs

Direction: TypeAlias = Literal["upper", "lower"]


def read_flags(
    upper_limit: Any, lower_limit: Any, prefix: str = ""
) -> dict[Direction, inputs.Column]:
    """The flag columns that were given, by direction. Their names start with ``prefix``."""
    given: dict[Direction, Any] = {"upper": upper_limit, "lower": lower_limit}
    return {
        direction: inputs.flags(f"{prefix}{direction}_limit", flags)
        for direction, flags in given.items()
        if flags is not None
    }


def refuse_both(flags: dict[Direction, inputs.Column]) -> None:
    """Raise for a row that is flagged both ways. The columns must be of one length."""
    if len(flags) == 2:
        upper, lower = flags["upper"], flags["lower"]
        both = upper.values & lower.values & (True if lower.null is None else ~lower.null)
        upper.refuse(
            both, f"and {lower.name} are both true", "a value is one kind of limit at most"
        )


def main_direction(flags: dict[Direction, np.ndarray]) -> Direction:
    """The direction of most limits or, if no row is one, of the first flag that was given."""
    if len(flags) < 2:
        return next(iter(flags), "upper")
    return max(flags, key=lambda direction: np.count_nonzero(flags[direction]))


def sign_of(direction: Direction) -> float:
    """The factor that turns limits into lower limits, which is what the kernels take."""
    return -1.0 if direction == "upper" else 1.0
