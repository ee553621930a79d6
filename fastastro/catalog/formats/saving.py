"""Save an astropy table as FITS or ECSV, so that astropy's own reading gives it back."""

import csv
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from astropy.io import ascii, fits

from fastastro._core.errors import InputError


def save_fits(table: Any, path: Path) -> None:
    """The record goes in the cards ``CREATOR`` and ``OPTIONS``."""
    record, units = table.meta.pop("fastastro"), {}
    for name, column in table.columns.items():
        units[name], column.unit = column.unit, None
        if hasattr(column, "mask") and column.dtype.kind in "iu":  # the null must be nobody's id
            column.fill_value = np.setdiff1d(np.arange(len(column) + 1), column.compressed())[0]
    try:
        hdu = fits.table_to_hdu(table)
    except ValueError as error:
        raise InputError(f"FITS holds ASCII text only; write .parquet or .csv ({error})") from None
    for name, unit in units.items():
        if unit is not None:
            hdu.columns[name].unit = _spelled(unit)
    hdu.header["CREATOR"] = f"fastastro {record['version']}"
    hdu.header["OPTIONS"] = json.dumps(record["options"])
    hdu.writeto(path)


def _spelled(unit: Any) -> str:
    """The standard has no word for AB magnitudes or electrons, and astropy would leave them out."""
    with suppress(ValueError):
        return unit.to_string("fits")
    return str(unit)


def save_ecsv(table: Any, path: Path) -> None:
    """The record goes in the table's ``meta``."""
    writer, first = ascii.get_writer(ascii.Ecsv), np.asarray(table.columns[0])
    if first.dtype.kind == "U" and np.strings.startswith(first, "#").any():
        writer.data.splitter.quoting = csv.QUOTE_ALL  # or such a row would be a comment
    path.write_text("\n".join([*writer.write(table), ""]), encoding="utf-8", newline="")
