"""The columns that a command works on."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import fastastro as fa
from fastastro._core.units import unit_of
from fastastro.catalog import read_catalog


class Sample:
    """The named columns of a table; None stands for an option that was not given.

    Columns keep every row, with the missing values masked, so that the library's row numbers and
    per-row output match the file. A row is ``dropped`` if it lacks a number, group or band.
    """

    def __init__(
        self,
        path: Path,
        numbers: Sequence[str | None],
        *,
        group: str | None = None,
        band: str | None = None,
        labels: Sequence[str | None] = (),
    ) -> None:
        self._catalog = read_catalog(path, _given(numbers), _given([group, band, *labels]))
        needed = [*self._catalog.numbers.values(), *map(self.labels, _given([group, band]))]
        missing = np.logical_or.reduce([np.ma.getmaskarray(column) for column in needed])
        self.n_rows, self.dropped = self._catalog.n_rows, int(missing.sum())
        if self.dropped == self.n_rows:
            names = ", ".join(map(repr, _given([*numbers, group, band])))
            raise fa.InputError(f"no row of {path} has values in {names}; check those columns")

    def numbers(self, name: str | None) -> Any:
        return None if name is None else self._catalog.numbers[name]

    def labels(self, name: str | None) -> Any:
        return None if name is None else self._catalog.labels[name]

    def points(self, names: Sequence[str]) -> Any:
        """Several columns as points. Unless their units convert, they count as plain numbers."""
        axes = [self.numbers(name) for name in names]
        units: list[Any] = list(map(unit_of, axes))
        if any(unit is None or not unit.is_equivalent(units[0]) for unit in units):
            return np.ma.column_stack(
                [np.ma.array(np.asarray(axis), mask=axis.mask) for axis in axes]
            )
        from astropy.table import Table

        return Table(axes, names=list(map(str, range(len(axes)))), copy=False)

    def counts(self) -> dict[str, int]:
        """The rows used and dropped, for the summary."""
        return {"n": self.n_rows - self.dropped, "dropped": self.dropped}


def position_columns(
    columns: list[str], ra: str | None, dec: str | None, boxsize: Any
) -> list[str]:
    """The columns of a command that works either in space or on the sky."""
    if columns and ra is None and dec is None:
        return columns
    if columns or ra is None or dec is None:
        raise fa.InputError("give either --columns x,y,... or both --ra and --dec")
    if boxsize is not None:
        raise fa.InputError("--boxsize does not apply on the sky; leave it out, or use --columns")
    return [ra, dec]


def _given(names: Sequence[Any]) -> list:
    return [name for name in names if name is not None]
