"""FITS tables. Astropy reads the header, and the rows are read here, a block at a time.

Astropy would load a gzipped table whole. It also looks for nulls after scaling, where they no
longer match, and takes a blank integer in an ASCII table for 0.
"""

import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from astropy.io import fits
from astropy.io.fits import VerifyError

from fastastro._core.errors import InputError
from fastastro.catalog.formats.arrays import UNREADABLE, arrow_type, to_array, to_lists
from fastastro.catalog.formats.fits_values import STORED, Column, decoded
from fastastro.catalog.formats.layout import Field, Layout
from fastastro.catalog.names import chosen_table

_BLOCK_BYTES = 1 << 24
_TIME_SCALES = ("TAI", "TT", "TDB", "TCB", "TCG", "UTC", "UT1", "LOCAL")


class _Rows(NamedTuple):
    start: int
    width: int
    n_rows: int
    heap: int
    heap_bytes: int


@contextmanager
def opened_table(path: Path, extension: str | int | None) -> Iterator[tuple[Any, list]]:
    """The table to read, by default the one of events or else the first, and all the tables."""
    # The warnings are about header cards and further extensions, and not about the data.
    with (
        _refusing_damage(path),
        warnings.catch_warnings(action="ignore"),
        path.open("rb") as raw,
        fits.open(raw) as file,
    ):
        kinds = (fits.BinTableHDU, fits.TableHDU)
        tables = {index: hdu for index, hdu in enumerate(file) if type(hdu) in kinds}
        if not tables:
            raise InputError(f"{path} holds no FITS table, or is cut short")
        if extension is None:
            index = min(tables, key=lambda index: not _holds_events(tables[index]))
        else:
            index = chosen_table(extension, {i: hdu.name for i, hdu in tables.items()}, path)
        yield tables[index], list(tables.values())


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, EOFError, KeyError, TypeError, ValueError, zlib.error, VerifyError) as error:
        raise InputError(f"{path} is not a readable FITS table: {error}") from None


def _holds_events(table: Any) -> bool:
    return "EVENTS" in (table.name, table.header.get("HDUCLAS1"))


def layout(path: Path, extension: str | int | None) -> Layout:
    """A field for each column. Vectors and variable-length arrays are lists."""
    with opened_table(path, extension) as (table, _):
        header, start = table.header, table.fileinfo()["datLoc"]
        width, count = header["NAXIS1"], header["NAXIS2"]
        if header.get("ZTABLE"):  # which would read as lists of the compressed bytes
            raise InputError(f"{path} holds a tile-compressed table; unpack it with funpack")
        if table.columns.dtype.itemsize > width:
            raise InputError(f"{path} is not a readable FITS table: its columns overrun NAXIS1")
        heap = header.get("THEAP", width * count)
        heap_bytes = width * count + header.get("PCOUNT", 0) - heap
        rows = _Rows(start, width, count, start + heap, heap_bytes)
        places, is_ascii = table.columns.dtype.fields, isinstance(table, fits.TableHDU)
        fields = [_field(each, places[each.name], is_ascii, count) for each in table.columns]
    return Layout(fields, partial(_read, path, rows))


def _field(column: Any, place: tuple, is_ascii: bool, count: int) -> Field:
    stored, offset = place
    in_heap = column.format.format in "PQ"
    code = column.format.p_format if in_heap else column.format.format
    key = Column(
        stored.newbyteorder(">"),
        offset,
        code.lower() if is_ascii else code,
        int(str(column.format).partition(".")[2] or 0) if is_ascii else 0,
        column.null,
        column.bscale or 1,
        column.bzero or 0,
        in_heap,
        str(column.format) == "2D" and column.coord_type in _TIME_SCALES,
    )
    length = 1 if key.is_time_pair else int(np.prod(stored.shape))
    return Field(
        column.name,
        key,
        _value_type(key),
        column.unit or (column.coord_unit if key.is_time_pair else None),
        nest="" if in_heap or length != 1 else None,
        n_rows=None if in_heap else count * max(length, 1),
    )


def _value_type(column: Column) -> Any:
    if column.code.islower() and column.code != "a":
        return None
    if column.code in STORED:
        return decoded(column, np.zeros(0, STORED[column.code])).type
    return arrow_type(column.stored) if column.code in "Aa" and not column.in_heap else UNREADABLE


def _read(path: Path, rows: _Rows, fields: Sequence[Field], n_rows: int) -> Iterator[list]:
    columns = [field.key for field in fields]
    step = max(1, min(n_rows, _BLOCK_BYTES // max(rows.width, 1)))
    with ExitStack() as files:
        file = files.enter_context(_unzipped(path))
        file.seek(rows.start)
        # Each has its own place in the file, since a gzipped one is slow to go back in.
        heaps = [each.in_heap and files.enter_context(_unzipped(path)) for each in columns]
        for first in range(0, rows.n_rows, step):
            count = min(step, rows.n_rows - first)
            block = _exactly(count * rows.width, file, path)
            cells = [
                np.ndarray(count, each.stored, block, each.offset, (rows.width,))
                for each in columns
            ]
            for part in _parts(columns, cells, n_rows):
                yield [
                    _from_heap(column, stored[part], heap, rows, path)
                    if column.in_heap
                    else _from_cells(column, stored[part])
                    for column, stored, heap in zip(columns, cells, heaps)
                ]


def _parts(columns: list[Column], cells: list[np.ndarray], n_values: int) -> Iterator[slice]:
    """Runs of rows whose variable-length arrays hold about ``n_values``."""
    lengths = [stored[:, 0] for column, stored in zip(columns, cells) if column.in_heap]
    cuts = np.flatnonzero(np.diff(np.cumsum(lengths[:1]) // n_values)) + 1
    return map(slice, [0, *cuts], [*cuts, None])


@contextmanager
def _unzipped(path: Path) -> Iterator[Any]:
    """The file's bytes, which astropy unzips whatever its name."""
    with _refusing_damage(path), path.open("rb") as raw:
        with warnings.catch_warnings(action="ignore"):
            file = fits.open(raw, memmap=False)[0].fileinfo()["file"]
        yield file


def _exactly(n_bytes: int, file: Any, path: Path) -> bytes:
    block = file.read(n_bytes)
    if len(block) != n_bytes:
        raise InputError(f"{path} is not a readable FITS table: it is cut short; fetch it again")
    return block


def _from_cells(column: Column, stored: np.ndarray) -> Any:
    if column.is_time_pair:
        return to_array(stored.sum(axis=1))
    return decoded(column, stored.ravel() if stored.size == len(stored) else stored)


def _from_heap(column: Column, places: np.ndarray, file: Any, rows: _Rows, path: Path) -> Any:
    element, pieces = np.dtype(STORED[column.code]), []
    for length, offset in places[places[:, 0] != 0].tolist():
        if not 0 <= offset < offset + length * element.itemsize <= rows.heap_bytes:
            raise InputError(f"{path} is not a readable FITS table: an array is outside its heap")
        file.seek(rows.heap + offset)
        pieces.append(_exactly(length * element.itemsize, file, path))
    return to_lists(decoded(column, np.frombuffer(b"".join(pieces), element)), places[:, 0])
