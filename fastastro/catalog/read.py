"""Read the columns that a job needs from a CSV, FITS or Parquet table."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro.catalog.names import column_index


class Catalog(NamedTuple):
    """Columns under the names asked for: masked where blank, null, NaN or infinite, with units."""

    numbers: dict[str, Any]
    labels: dict[str, Any]
    n_rows: int


def read_catalog(path: Path, numbers: Sequence[str], labels: Sequence[str] = ()) -> Catalog:
    """Read ``numbers`` as float64, and ``labels`` as exact integers or text."""
    if not path.is_file():
        raise InputError(f"{path} is {'not a file' if path.exists() else 'missing'}; name a table")
    raw_numbers, raw_labels = _reader(path)(path, numbers, labels)
    n_rows = len(raw_numbers[0])
    if not n_rows:
        raise InputError(f"{path} has column names but no rows")
    return Catalog(
        {name: _masked(inputs.numbers, name, raw) for name, raw in zip(numbers, raw_numbers)},
        {name: _masked(inputs.labels, name, raw) for name, raw in zip(labels, raw_labels)},
        n_rows,
    )


def _reader(path: Path) -> Callable[[Path, Sequence[str], Sequence[str]], tuple[list, list]]:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".parquet", ".parq", ".pq", ".pqt"):
        return _read_parquet
    if suffix in (".fits", ".fit", ".fts", ".evt"):
        return _read_fits
    if suffix in (".csv", ".tsv", ".txt", ".dat", ".tab"):
        from fastastro.catalog.delimited import read_delimited

        return read_delimited
    raise InputError(f"{path} is not a known kind of table; give a .csv, .tsv, .fits or .parquet")


def _read_parquet(path: Path, numbers: Sequence[str], labels: Sequence[str]) -> tuple[list, list]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            header = file.schema_arrow.names
            names = [header[column_index(name, header, path)] for name in (*numbers, *labels)]
            table = file.read(list(dict.fromkeys(names)))
    except pyarrow.ArrowException as error:
        raise InputError(f"{path} is not a readable Parquet file: {error}") from None
    columns = [table[name] for name in names]
    return columns[: len(numbers)], columns[len(numbers) :]


def _read_fits(path: Path, numbers: Sequence[str], labels: Sequence[str]) -> tuple[list, list]:
    import warnings

    from astropy.table import Table

    try:
        # The warnings are about header cards and further extensions, and not about the data.
        with warnings.catch_warnings(action="ignore"):
            table = Table.read(path, format="fits", memmap=True, unit_parse_strict="silent")
    except (OSError, EOFError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a readable FITS table: {error}") from None
    columns = [
        table.columns[column_index(name, table.colnames, path)] for name in (*numbers, *labels)
    ]
    return columns[: len(numbers)], columns[len(numbers) :]


def _masked(read: Callable[[str, Any], inputs.Column], name: str, raw: Any) -> Any:
    column = read(f"column {name!r}", raw)
    values, blank = column.values, None
    if values.dtype.kind == "U":
        values = np.strings.strip(values)  # FITS pads text with spaces
        blank = values == ""
    missing = inputs.any_of([column.null, column.not_finite(), blank])
    mask = np.ma.nomask if missing is None else missing
    if column.unit is None:
        return np.ma.array(values, mask=mask)
    from astropy.table import MaskedColumn

    return MaskedColumn(values, mask=mask, unit=column.unit, copy=False)
