"""Text tables that describe their own columns, which astropy reads whole.

They are ECSV, VOTable, IPAC, and the machine-readable tables of the AAS journals and the CDS.
"""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from astropy.io import ascii, votable
from astropy.table import represent_mixins_as_columns

from fastastro._core.containers import is_astropy_time
from fastastro._core.errors import InputError
from fastastro.catalog.formats import describing_readme, opened
from fastastro.catalog.formats.arrays import arrow_type, from_rows, to_array
from fastastro.catalog.formats.layout import Field, Layout
from fastastro.catalog.names import chosen_table

_TITLES = {"ecsv": "ECSV", "votable": "VOTable", "ipac": "IPAC", "cds": "machine-readable"}


def layout(path: Path, kind: str, extension: str | int | None) -> Layout:
    """A field for each column, which carries the column's values as its key."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about units and the standards' fine print
            table = _votable(path, extension) if kind == "votable" else _text_table(path, kind)
    except (InputError, OSError, MemoryError):
        raise
    except Exception as error:  # astropy's parsers raise whatever a damaged file leads them into
        raise InputError(f"{path} is not a readable {_TITLES[kind]} table: {error}") from None
    for name in table.colnames:
        if is_astropy_time(table[name]):
            table[name] = _days(table[name])
    table = represent_mixins_as_columns(table)
    return Layout([_field(name, column) for name, column in table.columns.items()], _read)


def _votable(path: Path, extension: str | int | None) -> Any:
    with opened(path, "rb") as file:
        tables = dict(enumerate(votable.parse(file, verify="ignore").iter_tables(), 1))
    if not tables:
        raise InputError(f"{path} holds no table; check the query that made it")
    names = {number: table.name or table.ID or "" for number, table in tables.items()}
    table = tables[chosen_table(extension, names, path)]
    if table.array is None or (table.nrows and len(table.array) < table.nrows):
        raise InputError(f"{path} does not hold all of its rows; fetch it again")
    return table.to_table(use_names_over_ids=True)


def _text_table(path: Path, kind: str) -> Any:
    with opened(path, "rt") as file:
        lines = file.read().split("\n")
    readme = describing_readme(path) if kind == "cds" else None
    if readme is None:
        return ascii.read(lines, format=kind, guess=False)
    reader = ascii.Cds(readme=str(readme))
    reader.data.table_name = path.name.removesuffix(".gz")
    return reader.read(lines)


def _days(time: Any) -> Any:
    from astropy.table import MaskedColumn

    days = time.mjd if hasattr(type(time), "utc") or time.format != "jd" else time.jd
    return MaskedColumn(np.asarray(days), mask=time.mask, unit="d")


def _field(name: str, column: Any) -> Field:
    values = np.asarray(column)
    arrays = values.dtype == object and any(isinstance(each, np.ndarray) for each in values)
    dtype = next(each.dtype for each in values if np.ndim(each)) if arrays else values.dtype
    nest = "" if arrays or values.ndim > 1 else None
    n_rows = None if arrays else values.size
    return Field(name, _Values(column, dtype), arrow_type(dtype), column.unit, nest, n_rows=n_rows)


class _Values:
    """A column that is turned into Arrow's only if the job needs it."""

    def __init__(self, column: Any, dtype: np.dtype) -> None:
        self.values, self.null, self.dtype = np.asarray(column), np.ma.getmaskarray(column), dtype

    def to_arrow(self, is_list: bool) -> Any:
        if self.values.dtype != object:
            return to_array(self.values, self.null)
        if is_list:
            rows = [[] if null else row for row, null in zip(self.values, self.null)]
            return from_rows(rows, self.dtype)
        return to_array(self.values.astype(str), self.null)


def _read(fields: Sequence[Field], n_rows: int) -> Iterator[list]:
    yield [field.key.to_arrow(field.nest is not None) for field in fields]
