"""A measured variable with its limits, as the tests and regressions read it."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.units import Unit
from fastastro.survival.limits import Direction, main_direction, read_flags, refuse_both, sign_of


class Variable(NamedTuple):
    """The usable rows of one argument. The names of its flags start with ``prefix``.

    ``direction`` is that of most limits or, if no row is one, of the flag that was given.
    """

    name: str
    prefix: str
    values: np.ndarray
    upper: np.ndarray
    lower: np.ndarray
    direction: Direction
    unit: Unit | None

    @property
    def detected(self) -> np.ndarray:
        """Which rows are not limits."""
        return ~(self.upper | self.lower)

    @property
    def n_limits(self) -> int:
        """How many rows are limits."""
        return int(np.count_nonzero(self.upper) + np.count_nonzero(self.lower))

    @property
    def is_mixed(self) -> bool:
        """Whether there are both upper and lower limits."""
        return bool(self.upper.any() and self.lower.any())

    @property
    def sign(self) -> float:
        """The factor that turns the values into times, in which all limits are lower limits."""
        return sign_of(self.direction)

    def at(self, rows: Any) -> "Variable":
        """A copy of some rows."""
        return self._replace(
            values=self.values[rows], upper=self.upper[rows], lower=self.lower[rows]
        )

    def refuse_constant(self) -> None:
        """Raise if the values are all the same."""
        if not np.ptp(self.values):
            raise InputError(f"{self.name} is constant; give a variable that varies")

    def unranked(self) -> InputError:
        """The error for a variable whose limits and ties leave no pair of rows in order."""
        return InputError(
            f"no two rows of {self.name} can be ranked, as the values are tied or the limits too "
            "shallow; give more detections"
        )

    def refuse_mixed(self, method: str, cure: str) -> None:
        """Raise if there are both upper and lower limits."""
        if self.is_mixed:
            raise InputError(
                f"{self.prefix}upper_limit and {self.prefix}lower_limit both flag rows, but "
                f"{method} takes limits in one direction only; {cure}"
            )

    def refuse_limits(self, method: str, cure: str) -> None:
        """Raise if there are any limits."""
        if self.n_limits:
            raise InputError(
                f"{self.prefix}{self.direction}_limit flags rows, but {method} takes no limits "
                f"in {self.name}; {cure}"
            )


class Argument(NamedTuple):
    """An argument and its flags, before any row is dropped."""

    column: inputs.Column
    flags: dict[Direction, inputs.Column]
    prefix: str

    @classmethod
    def of(
        cls, column: inputs.Column, upper: Any = None, lower: Any = None, prefix: str = ""
    ) -> "Argument":
        """Read the flags that go with ``column``."""
        return cls(column, read_flags(upper, lower, prefix), prefix)

    @property
    def columns(self) -> tuple[inputs.Column, ...]:
        """Whatever holds one entry a row."""
        return self.column, *self.flags.values()

    def take(self, rows: Any) -> Variable:
        """The variable in the usable ``rows``, which must hold a detection."""
        name, values = self.column.name, rows.take(self.column)
        taken = {direction: rows.take(flags) for direction, flags in self.flags.items()}
        none = np.zeros(len(values), bool)
        upper, lower = taken.get("upper", none), taken.get("lower", none)
        if not len(values):
            raise InputError(f"{name} has no usable rows; give some that are not masked")
        refuse_both(self.flags)
        if (upper | lower).all():
            raise InputError(f"{name} has only limits; give at least one detection")
        direction = main_direction(taken)
        return Variable(name, self.prefix, values, upper, lower, direction, self.column.unit)


def read_variables(*arguments: Argument, nan_policy: inputs.NanPolicy) -> list[Variable]:
    """The arguments in the rows that are usable in all of them."""
    columns = [column for argument in arguments for column in argument.columns]
    rows = inputs.usable_rows(*columns, nan_policy=nan_policy)
    for argument in arguments:
        rows.refuse_huge(argument.column)
    return [argument.take(rows) for argument in arguments]


def in_fixed_order(*variables: Variable) -> list[Variable]:
    """The variables with their rows sorted, so that a seed draws alike however they were given."""
    keys = [key for each in variables for key in np.atleast_2d(each.values.T)]
    flags = [flag for each in variables for flag in (each.upper, each.lower)]
    order = np.lexsort([*flags, *keys[::-1]])
    return [each.at(order) for each in variables]
