"""What the cells of a FITS table stand for (sections 7.2.5 and 7.3 of the FITS standard)."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from fastastro.catalog.formats.arrays import to_array

STORED = {"L": "i1", "B": "u1", "I": ">i2", "J": ">i4", "K": ">i8", "E": ">f4", "D": ">f8"}
_UNSIGNED = {"I": 2**15, "J": 2**31, "K": 2**63}  # the TZERO that makes each type so


class Column(NamedTuple):
    """Where a column is in the row, and how its values are stored."""

    stored: np.dtype  # of one cell
    offset: int  # in the row
    code: str  # the format's letter, for a value; in lower case in an ASCII table
    decimals: int  # the d of an ASCII table's Fw.d
    null: Any
    scale: float
    zero: float
    in_heap: bool
    is_time_pair: bool  # whole and fractional parts, as in the FITS standard for time


def decoded(column: Column, stored: np.ndarray) -> Any:
    """The values that the stored ones stand for, as an Arrow array with nulls."""
    if column.code == "L":
        return to_array(stored == ord("T"), stored == 0)
    if column.code.islower():
        return _from_text(column, np.strings.strip(stored))
    values = _scaled(column, stored)
    if column.code not in "BIJK" or column.null is None:
        return to_array(values)
    # Against the standard, astropy gives an unsigned column's null as it is after the shift.
    is_unsigned = _UNSIGNED.get(column.code) == column.zero
    shifted = is_unsigned and column.null >= 0 and column.null != column.zero - 1
    return to_array(values, (values if shifted else stored) == column.null)


def _scaled(column: Column, stored: np.ndarray) -> np.ndarray:
    if (column.scale, column.zero) == (1, 0):
        return stored
    if (column.scale, column.zero) == (1, _UNSIGNED.get(column.code)):
        return stored.astype(np.uint64) + np.uint64(column.zero)
    return stored.astype(float) * column.scale + column.zero


def _from_text(column: Column, text: np.ndarray) -> Any:
    blank = np.isin(text, [b"", str(column.null or "").strip().encode()])
    cells = to_array(text, blank)
    if column.code in "fed":
        cells = _respelled(cells, column.decimals)
    if column.code == "a" or (column.scale, column.zero) == (1, 0):
        return cells
    return to_array(_scaled(column, np.array(cells.fill_null("0"), float)), blank)


def _respelled(cells: Any, decimals: int) -> Any:
    """Fortran's 1.5D2 and 1.5+2 as 1.5E2, and 1234 with two implied decimals as 0012.34."""
    steps = [(r"^([-+]?[\d.]+)(?:D|([-+]))([-+]?\d+)$", r"\1E\2\3")]
    if decimals:
        steps.append((r"^([-+]?)(\d+(?:[eE].*)?)$", rf"\1{'0' * decimals}\2"))
        steps.append((rf"^([-+]?\d+)(\d{{{decimals}}}(?:[eE].*)?)$", r"\1.\2"))
    for pattern, replacement in steps:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells
