"""Read the columns that a job needs from a CSV, FITS or Parquet table."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError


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
    columns = {name: _masked(inputs.numbers, name, raw) for name, raw in zip(numbers, raw_numbers)}
    n_rows = len(columns[numbers[0]])
    if not n_rows:
        raise InputError(f"{path} has column names but no rows")
    ids = {name: _masked(inputs.labels, name, raw) for name, raw in zip(labels, raw_labels)}
    return Catalog(columns, ids, n_rows)


def is_fits(path: Path) -> bool:
    """Whether the name is that of a FITS file."""
    return _suffix(path) in (".fits", ".fit", ".fts", ".ftz", ".evt")


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _reader(path: Path) -> Callable[[Path, Sequence[str], Sequence[str]], tuple[list, list]]:
    suffix = _suffix(path)
    if suffix in (".parquet", ".parq", ".pq", ".pqt"):
        from fastastro.catalog.parquet import read_parquet

        return read_parquet
    if is_fits(path):
        from fastastro.catalog.fits import read_fits

        return read_fits
    if suffix in (".csv", ".tsv", ".txt", ".dat", ".tab"):
        from fastastro.catalog.delimited import read_delimited

        return read_delimited
    raise InputError(f"{path} is not a known kind of table; give a .csv, .tsv, .fits or .parquet")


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
