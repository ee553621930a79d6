"""Write result tables, whole or not at all."""

import json
import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from fastastro import __version__
from fastastro._core.errors import InputError
from fastastro._core.units import unit_of, without_unit


def check_output(path: Path, *, overwrite: bool, sources: Iterable[Path | None] = ()) -> None:
    """Refuse, before any work is done, a table that `write_table` should not write."""
    _writer(path)
    check_place(path, overwrite=overwrite, sources=sources)


def check_place(path: Path, *, overwrite: bool, sources: Iterable[Path | None] = ()) -> None:
    """Refuse a file that cannot be written, or would replace an input or an unwanted file."""
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}; name a file in a folder that is writable")
    if not path.exists():
        return
    from fastastro.catalog.folders import list_files

    if any(path.samefile(file) for source in sources if source for file in list_files(source)):
        raise InputError(f"{path} is also the input; choose another name for the output")
    if not overwrite:
        raise InputError(f"{path} exists; choose another name, or add --overwrite")


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the name ``path`` only if the block succeeds.

    The draft reaches the disk before its new name does, so a power cut cannot leave half a file.
    """
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        _flush(draft, os.O_RDWR)
        draft.replace(path)
        if os.name == "posix":  # elsewhere a folder cannot be opened
            _flush(path.parent, os.O_RDONLY)
    finally:
        draft.unlink(missing_ok=True)


def _flush(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_table(table: Any, path: str | os.PathLike, *, options: Mapping[str, Any]) -> None:
    """Write an astropy table in the format that the ending names, replacing any file there.

    All formats but CSV record the units, fastastro's version and ``options``.
    """
    write = _writer(Path(path))
    with written_whole(Path(path)) as draft:
        write(table, draft, options)


def to_arrow(table: Any, options: Mapping[str, Any]) -> Any:
    """An astropy table as an Arrow table, with its units, the version and ``options``."""
    import pyarrow as pa

    from fastastro.catalog.formats.arrays import to_array

    arrays, fields = [], []
    for name, column in table.columns.items():
        unit, mask = unit_of(column), getattr(column, "mask", None)
        values = np.asarray(without_unit(column))
        null = None if mask is None else np.broadcast_to(np.asarray(mask), values.shape)
        arrays.append(to_array(values, null))
        metadata = None if unit is None else {"unit": str(unit)}
        fields.append(pa.field(name, arrays[-1].type, metadata=metadata))
    record = {"fastastro": json.dumps(_record(options))}
    return pa.table(arrays, schema=pa.schema(fields, record))


def _record(options: Mapping[str, Any]) -> dict[str, Any]:
    """The version and the options, in JSON's types."""
    return {"version": __version__, "options": json.loads(json.dumps(dict(options), default=_plain))}


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") and unit_of(value) is None else str(value)


def _writer(path: Path) -> Callable[[Any, Path, Mapping[str, Any]], None]:
    try:
        return _WRITERS[path.suffix.lower()]
    except KeyError:
        raise InputError(f"{path} names no table format; end it in {', '.join(_WRITERS)}") from None


def _write_parquet(table: Any, path: Path, options: Mapping[str, Any]) -> None:
    from pyarrow import parquet

    with path.open("wb") as file:
        parquet.write_table(to_arrow(table, options), file)


def _write_csv(table: Any, path: Path, options: Mapping[str, Any]) -> None:
    import pyarrow as pa
    from pyarrow import csv

    from fastastro.catalog.spreadsheets import inert

    arrow = to_arrow(table, options)
    columns = [inert(each) if each.type == pa.string() else each for each in arrow.columns]
    with path.open("wb") as file:
        csv.write_csv(pa.table(columns, names=list(map(inert, arrow.column_names))), file)


def _write_fits(table: Any, path: Path, options: Mapping[str, Any]) -> None:
    table = table.copy(copy_data=False)
    table.meta["CREATOR"] = f"fastastro {__version__}"
    table.meta["OPTIONS"] = json.dumps(_record(options)["options"])
    try:
        table.write(path, format="fits")
    except UnicodeError as error:
        raise InputError(f"FITS holds ASCII text only; write .parquet or .csv ({error})") from None


def _write_ecsv(table: Any, path: Path, options: Mapping[str, Any]) -> None:
    table = table.copy(copy_data=False)
    table.meta["fastastro"] = _record(options)
    with path.open("w", encoding="utf-8", newline="") as file:
        table.write(file, format="ascii.ecsv")


_WRITERS = {
    ".parquet": _write_parquet,
    ".fits": _write_fits,
    ".ecsv": _write_ecsv,
    ".csv": _write_csv,
}


def table_writer(path: Path) -> Callable[[Any, Path], None]:
    """The function that writes an astropy table in the format that ``path``'s ending names."""
    write = _writer(path)
    return lambda table, draft: write(table, draft, {})
