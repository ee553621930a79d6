"""Text tables that describe their own columns, which astropy reads whole.

They are ECSV, VOTable, IPAC, and the machine-readable tables of the AAS journals and the CDS.
"""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from astropy.io import ascii, votable
from astropy.io.votable import exceptions
from astropy.table import MaskedColumn, Table, represent_mixins_as_columns

from fastastro._core.containers import is_astropy_time
from fastastro._core.errors import InputError
from fastastro.catalog.formats import describing_readme, opened
from fastastro.catalog.formats.arrays import arrow_type, from_rows, to_array
from fastastro.catalog.formats.layout import Field, Layout
from fastastro.catalog.names import chosen_table

_READERS = {"ecsv": ascii.Ecsv, "ipac": ascii.Ipac, "cds": ascii.Cds}
_REMOTE_ROWS = re.compile(rb"<(\w+:)?STREAM\b[^<]*href")
_TITLES = {"ecsv": "ECSV", "votable": "VOTable", "ipac": "IPAC", "cds": "CDS or AAS"}


def layout(path: Path, kind: str, extension: str | int | None) -> Layout:
    """A field for each column, which carries the column's values as its key."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about units and the standards' fine print
            table = _votable(path, extension) if kind == "votable" else _text_table(path, kind)
    except (InputError, OSError, MemoryError):
        raise
    except Exception as error:  # astropy's parsers raise whatever a damaged file leads them into
        raise InputError(f"{path} is not a readable {_TITLES[kind]} file: {error}") from None
    for name in table.colnames:
        if is_astropy_time(table[name]):
            table[name] = _days(table[name])
    table = represent_mixins_as_columns(table)
    return Layout([_field(name, column) for name, column in table.columns.items()], _read)


def _votable(path: Path, extension: str | int | None) -> Any:
    with opened(path, "rb") as file:
        text = file.read()
    if _REMOTE_ROWS.search(text):  # astropy would fetch them
        raise InputError(f"{path} keeps its rows in another file; give that one")
    # Astropy would mask what is no number, clip a long integer and cut a long text short.
    warnings.filterwarnings("error", r".* (W46|W51|W30: (?!.*'\s*(null|na|n/a|none|-+)\s*'))")
    try:
        with exceptions.conf.set_temp("max_warnings", 2**62):
            tables = dict(enumerate(votable.parse(BytesIO(text), verify="warn").iter_tables(), 1))
    except (ValueError, exceptions.VOWarning) as error:
        raise ValueError(_with_cell(str(error), text)) from None
    if not tables:
        raise InputError(f"{path} holds no table; check the query that made it")
    names = {number: table.name or table.ID or "" for number, table in tables.items()}
    table = tables[chosen_table(extension, names, path)]
    return table.to_table(use_names_over_ids=True)


def _with_cell(message: str, text: bytes) -> str:
    """Astropy's complaint, with the row and column of the cell in place of its line and letter."""
    found = re.match(r"None:(\d+):(\d+): \w+: (.*?)(\.  Treating|\(in row|$)", message)
    if not found:
        return message
    *above, line = text.split(b"\n")[: int(found[1])]
    before = b"".join([*above, line[: int(found[2])]]).decode(errors="replace")
    header, _, rows = before.rpartition("<TABLEDATA>")
    names = re.findall(r"<FIELD\b[^>]*\bname=.(.*?)[\"']", header.rpartition("</TABLE>")[2])
    cell = rows.rpartition("<TR")[2].count("<TD")
    if not 0 < cell <= len(names):
        return f"line {found[1]}: {found[3]}"
    return f"column {names[cell - 1]!r}, row {rows.count('<TR')}: {found[3]}"


def _text_table(path: Path, kind: str) -> Any:
    with opened(path, "rt") as file:
        lines = [line.rstrip("\n") for line in file if not line.isspace()]
    if kind == "ecsv":
        with suppress(ValueError):  # as text, the bad cell gets its row named, if it is needed
            return ascii.read(lines, format="ecsv", guess=False)
    readme = describing_readme(path) if kind == "cds" else None
    reader = ascii.Cds(str(readme)) if readme else _READERS[kind]()
    reader.data.table_name = path.name.removesuffix(".gz")
    reader.outputter = _AsText()
    return reader.read(lines)


class _AsText(ascii.TableOutputter):
    """Leaves the cells as they are written, with the sign of -00 and the zeros of 007."""

    def __call__(self, columns: list, meta: Any) -> Any:
        table = Table()
        for each in columns:
            mask = getattr(each, "mask", False) | _is_placeholder(each)
            unit = getattr(each, "unit", None)
            table[each.name] = MaskedColumn(each.str_vals, dtype=str, mask=mask, unit=unit)
            table[each.name].meta["untyped"] = each.type is not ascii.StrType
        return table


def _is_placeholder(column: Any) -> Any:
    """Where a CDS column has the null that it declares. Astropy would miss -99.0 for ``?=-99``."""
    null = _number(str(getattr(column, "null", "")))
    if np.isnan(null) or column.type is ascii.StrType:
        return False
    return np.array(list(map(_number, column.str_vals))) == null


def _number(text: str) -> float:
    with suppress(ValueError):
        return float(text)
    return np.nan


def _days(time: Any) -> Any:
    days = time.mjd if "mjd" in time.FORMATS and time.format != "jd" else time.jd
    return MaskedColumn(np.asarray(days), mask=time.mask, unit="d")


def _field(name: str, column: Any) -> Field:
    values = np.asarray(column)
    arrays = values.dtype == object and any(isinstance(each, np.ndarray) for each in values)
    dtype = next(each.dtype for each in values if np.ndim(each)) if arrays else values.dtype
    nest = "" if arrays or values.ndim > 1 else None
    n_rows = None if arrays else values.size
    kind = None if column.meta.get("untyped") else arrow_type(dtype)
    return Field(name, _Values(column, dtype), kind, column.unit, nest, n_rows=n_rows)


class _Values:
    """A column that is turned into Arrow's only if the job needs it."""

    def __init__(self, column: Any, dtype: np.dtype) -> None:
        self.values, self.null, self.dtype = np.asarray(column), np.ma.getmaskarray(column), dtype

    def to_arrow(self, is_list: bool) -> Any:
        if self.values.dtype != object:
            return to_array(self.values, self.null)
        if is_list:
            rows: list = [[] if null else row for row, null in zip(self.values, self.null)]
            return from_rows(rows, self.dtype)
        return to_array(self.values.astype(str), self.null)


def _read(fields: Sequence[Field], n_rows: int) -> Iterator[list]:
    yield [field.key.to_arrow(field.nest is not None) for field in fields]
