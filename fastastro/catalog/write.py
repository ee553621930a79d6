"""Write result tables, whole or not at all."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.units import unit_of, without_unit


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the name ``path`` only if the block succeeds."""
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def table_writer(path: Path) -> Callable[[Any, Path], None]:
    """The function that writes an astropy table in the format that ``path``'s ending names."""
    try:
        return _WRITERS[path.suffix.lower()]
    except KeyError:
        raise InputError(f"{path} names no table format; end it in {', '.join(_WRITERS)}") from None


def _write_parquet(table: Any, path: Path) -> None:
    from pyarrow import parquet

    parquet.write_table(_to_arrow(table), str(path.resolve()))


def _write_csv(table: Any, path: Path) -> None:
    from pyarrow import csv

    table = table.copy(copy_data=False)
    names = table.colnames
    for name in names:
        if table[name].dtype.kind == "U":
            table[name] = np.ma.array(
                _inert(np.asarray(table[name])), mask=np.ma.getmask(table[name])
            )
    csv.write_csv(_to_arrow(table).rename_columns(_inert(np.array(names)).tolist()), path)


def _inert(text: np.ndarray) -> np.ndarray:
    """Text that a spreadsheet would run as a formula gets the leading ' that keeps it text."""
    risky = np.isin(text.astype("U1"), list("=+-@\t\r"))
    return np.where(risky, np.strings.add("'", text), text)


def _to_arrow(table: Any) -> Any:
    import pyarrow

    arrays, fields = [], []
    for name, column in table.columns.items():
        unit = unit_of(column)
        arrays.append(
            pyarrow.array(np.asarray(without_unit(column)), mask=getattr(column, "mask", None))
        )
        metadata = None if unit is None else {"unit": str(unit)}
        fields.append(pyarrow.field(name, arrays[-1].type, metadata=metadata))
    return pyarrow.table(arrays, schema=pyarrow.schema(fields))


def _write_fits(table: Any, path: Path) -> None:
    try:
        table.write(path, format="fits")
    except ValueError as error:
        raise InputError(f"FITS holds ASCII text only; write .parquet or .csv ({error})") from None


def _write_ecsv(table: Any, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        table.write(file, format="ascii.ecsv")


_WRITERS = {
    ".parquet": _write_parquet,
    ".fits": _write_fits,
    ".ecsv": _write_ecsv,
    ".csv": _write_csv,
}
