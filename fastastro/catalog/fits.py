"""Read columns of a FITS file's table of events, or else of its first table.

Nulls are found in the stored values. Astropy's `Table.read` looks for them after scaling, where
they no longer match, and takes a blank integer in an ASCII table for 0.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from astropy.io import fits
from astropy.units import Unit

from fastastro._core.containers import Unpacked
from fastastro._core.errors import InputError
from fastastro.catalog.names import column_index, mask_name


def read_fits(path: Path, numbers: Sequence[str], labels: Sequence[str]) -> tuple[list, list]:
    """The values, nulls and unit of each of ``numbers`` and of ``labels``."""
    with opened_table(path) as (table, _):
        columns = [
            _column(table, column_index(name, table.columns.names, path))
            for name in (*numbers, *labels)
        ]
    return columns[: len(numbers)], columns[len(numbers) :]


@contextmanager
def opened_table(path: Path) -> Iterator[tuple[Any, list]]:
    """The table to read, which is the one of events or else the first, and all the tables."""
    try:
        # The warnings are about header cards and further extensions, and not about the data.
        with (
            warnings.catch_warnings(action="ignore"),
            path.open("rb") as raw,
            fits.open(raw) as file,
        ):
            tables = [hdu for hdu in file if type(hdu) in (fits.BinTableHDU, fits.TableHDU)]
            if not tables:
                raise InputError(f"{path} holds no FITS table, or is cut short")
            yield next(filter(_holds_events, tables), tables[0]), tables
    except InputError:
        raise
    except (OSError, EOFError, TypeError, ValueError, fits.VerifyError) as error:
        raise InputError(f"{path} is not a readable FITS table: {error}") from None


def _holds_events(table: Any) -> bool:
    return "EVENTS" in (table.name, table.header.get("HDUCLAS1"))


def _column(table: Any, index: int) -> Unpacked:
    column = table.columns[index]
    stored = np.asarray(table.data)[table.data.dtype.names[index]]
    if isinstance(table, fits.TableHDU):
        null = np.isin(np.strings.strip(stored), [b"", str(column.null or "").strip().encode()])
    elif column.format.format == "L":
        null = stored == 0
    elif column.format.format in "BIJK" and column.null is not None:
        null = stored == column.null
    else:
        null = None
    if mask_name(column.name) in table.columns.names:
        null = np.asarray(table.data.field(mask_name(column.name)), bool)
    unit = Unit(column.unit, format="fits", parse_strict="silent") if column.unit else None
    return Unpacked(np.array(table.data.field(index)), null, unit)
