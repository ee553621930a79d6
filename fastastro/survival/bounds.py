"""Read ``truncation=(low, high)``: the values between which a source gets into the sample."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro.survival.places import read_places


class Bounds(NamedTuple):
    """Each end is a column with one bound a row, or one number, which is infinite if it is open."""

    low: inputs.Column | float
    high: inputs.Column | float

    @property
    def columns(self) -> list[inputs.Column]:
        """The ends that have a say in which rows are usable."""
        return [end for end in self if isinstance(end, inputs.Column)]

    def take(self, rows: inputs.Rows, values: inputs.Column) -> tuple[np.ndarray, np.ndarray]:
        """Both ends for each of the ``rows``, which must hold their values between them."""
        low, high = (
            rows.take(end) if isinstance(end, inputs.Column) else np.full(len(rows), end)
            for end in self
        )
        taken = rows.take(values)
        refuse(
            values,
            rows,
            (taken < low) | (taken > high),
            "lies outside its truncation",
            "give (low, high) in that order; a faint limit is high in magnitudes and low in flux",
        )
        return low, high


def read_bounds(truncation: Any, values: inputs.Column) -> Bounds:
    """The bounds of ``values``, in their unit."""
    if truncation is None:
        return Bounds(-np.inf, np.inf)
    if not isinstance(truncation, tuple | list) or len(truncation) != 2:
        raise InputError(
            "truncation must be a pair (low, high), each a number, a column or None; "
            "give (least, None) if faint sources are missing"
        )
    return Bounds(
        *(
            open_end if end is None else number_or_column("truncation", end, values)
            for end, open_end in zip(truncation, (-np.inf, np.inf))
        )
    )


def number_or_column(name: str, data: Any, values: inputs.Column) -> inputs.Column | float:
    """One number for all rows, or one a row, in the unit of ``values``."""
    if np.isscalar(data) or getattr(data, "ndim", None) == 0:
        return float(read_places(data, values.unit, name))
    return inputs.numbers(name, data).to(values.unit)


def refuse(column: inputs.Column, rows: inputs.Rows, bad: Any, problem: str, cure: str) -> None:
    """Raise for the first of the usable ``rows`` that is ``bad``, by its number in the input."""
    column.refuse(rows.restore(bad, False), problem, cure)
