"""Read what the header of a FITS event file says about its times (OGIP memo 93-003)."""

from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro.catalog.formats import kind_of
from fastastro.catalog.names import plain

_BARYCENTRE = ("SOLARSYSTEM", "BAR", "TDB", "TCB")  # of TREFPOS, three letters count


class Timing(NamedTuple):
    """How a table counts time. What it does not state is None, and times are in its own unit."""

    unit: str | None = None
    zero: Fraction = Fraction(0)  # to be added to the stored times
    reference_mjd: Fraction | None = None  # the date of time 0
    place: str | None = None  # the card that says where the times were taken
    barycentred: bool | None = None
    resolution: float | None = None
    good_times: np.ndarray | None = None  # starts and stops, to be compared with the stored times


def read_timing(path: Path, column: str, extension: str | int | None = None) -> Timing:
    """The timing of a column of times. Only FITS files state any."""
    if kind_of(path) != "fits":
        return Timing()
    from fastastro.catalog.formats.fits import opened_table

    with opened_table(path, extension) as (events, tables):
        header = events.header
        shared = Timing(header.get("TIMEUNIT"), reference_mjd=_in_parts(header, "MJDREF"))
        if plain(column) != "time":  # the other cards describe TIME, and not a corrected copy of it
            return shared
        zero, card = _time_zero(header), _place(header)
        barycentred = None if card is None else card[1].startswith(_BARYCENTRE)
        intervals = [_intervals(table, zero, path) for table in tables if _is_gti(table)]
        return shared._replace(
            zero=zero,
            place=None if card is None else f"{card[0]} = {card[1]!r}",
            barycentred=barycentred,
            resolution=float(_number(header, "TIMEDEL") or 0) or None,
            good_times=np.concatenate(intervals) if any(map(len, intervals)) else None,
        )


def _place(header: Any) -> tuple[str, str] | None:
    """The best card for where the times were taken. TDB and TCB are the barycentre's scales."""
    for key in ("TIMEREF", "TREFPOS", "TIMESYS"):
        if value := str(header.get(key) or "").strip().upper():
            return key, value
    return None


def _in_parts(header: Any, key: str) -> Fraction | None:
    """A number that is given either as whole and fractional parts, or on one card."""
    parts = [_number(header, key[:7] + ending) for ending in "IF"]
    return _number(header, key) if parts == [None, None] else Fraction(sum(filter(None, parts)))


def _number(header: Any, key: str) -> Fraction | None:
    try:
        return None if header.get(key) is None else Fraction(header[key])
    except (TypeError, ValueError):
        raise InputError(f"the card {key} holds {header[key]!r}, and not a number") from None


def _time_zero(header: Any, default: Fraction = Fraction(0)) -> Fraction:
    """OGIP's TIMEZERO, which the FITS standard calls TIMEOFFS."""
    stated = (_in_parts(header, "TIMEZERO"), _number(header, "TIMEOFFS"))
    return next((zero for zero in stated if zero is not None), default)


def _is_gti(table: Any) -> bool:
    return "GTI" in table.name or table.header.get("HDUCLAS1") == "GTI"


def _intervals(table: Any, zero: Fraction, path: Path) -> np.ndarray:
    """An extension's intervals, moved by the difference between its TIMEZERO and the events'."""
    try:
        edges = np.column_stack([table.data[name] for name in ("START", "STOP")]).astype(float)
    except KeyError:
        raise InputError(f"{path} lacks START or STOP in its extension {table.name}") from None
    return edges + float(_time_zero(table.header, zero) - zero)
