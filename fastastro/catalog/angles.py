"""Positions on the sky, in degrees from however they are written."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fastastro._core.errors import InputError
from fastastro._core.units import Unit
from fastastro.catalog import cells
from fastastro.catalog.cells import Place

_SEXAGESIMAL = (
    r"^(?P<sign>[-+−–]?)\s*(?P<whole>\d+)(?P<mark>\s*[:hd°]\s*|\s+)(?P<minutes>\d+(?:\.\d*)?)"
    r"(?:(?:\s*[:m'′]\s*|\s+)(?P<seconds>\d+(?:\.\d*)?)\s*(?:[s\"″]|'')?|[m'′])?$"
)
_MINUS = ["-", "−", "–"]


def part_names(name: str) -> list[str]:
    """The columns of sign, minutes and seconds that go with ``RAh`` or ``DEd`` in CDS tables."""
    if not re.search(r"(?i)(RA_?h|DEC?_?d)$", name):
        return []
    return [name[:-1] + letter for letter in "-ms"]


def degrees(column: Any, unit: Unit | None, kind: str, place: Place) -> np.ndarray:
    """Numbers in ``unit``, or sexagesimal text, which is in hours if ``kind`` is "ra"."""
    if not cells.is_text(column.type):
        return cells.numbers(column, place) * _degrees_in(unit, place)
    column = cells.text(column, place)
    parts = pc.extract_regex(column, _SEXAGESIMAL)
    decimal = cells.numbers(cells.blanked(column, parts.is_valid()), place)
    if parts.null_count == len(parts):
        return decimal * _degrees_in(unit, place)
    sign, whole, mark, minutes, seconds = parts.flatten()
    in_hours = _is_among(mark, ["h"], place) | (
        (kind == "ra") & ~_is_among(mark, ["d", "°"], place)
    )
    angle = _joined(column, [sign, whole, minutes, seconds], in_hours, place)
    return np.where(np.isnan(angle), decimal * _degrees_in(unit, place), angle)


def degrees_from_parts(whole: Any, others: Sequence[Any], kind: str, place: Place) -> np.ndarray:
    """Whole hours or degrees with the columns of `part_names`, of which absent ones are None."""
    sign, minutes, seconds = others
    if sign is None:  # then it is the first letter of the degrees, as in -00
        sign = pc.utf8_slice_codeunits(cells.text(whole, place), 0, 1)
        if kind == "dec" and not cells.is_text(whole.type):
            problem = "and no column holds its sign; add one named DE-"
            place.refuse(whole, cells.numbers(whole, place) == 0, problem)
    if seconds is None:
        seconds = pa.nulls(len(whole), pa.float64())
    return _joined(whole, [sign, whole, minutes, seconds], kind == "ra", place)


def _joined(shown: Any, parts: list, in_hours: Any, place: Place) -> np.ndarray:
    # The sign is apart from the degrees, or -00 30 00 would be north of the equator.
    whole, minutes, seconds = (cells.numbers(part, place) for part in parts[1:])
    negative = _is_among(parts[0], _MINUS, place) | (whole < 0)
    place.refuse(shown, (minutes > 60) | (seconds > 60), "with over 60 minutes or seconds; mend it")
    angle = np.abs(whole) + minutes / 60 + np.nan_to_num(seconds) / 3600
    problem = "which is over 24 hours; write degrees as in 187d42m21s, or as a decimal number"
    place.refuse(shown, in_hours & (angle > 24), problem)
    return np.where(negative, -angle, angle) * np.where(in_hours, 15, 1)


def _is_among(column: Any, words: list[str], place: Place) -> np.ndarray:
    return np.asarray(pc.is_in(cells.text(column, place), pa.array(words)))


def _degrees_in(unit: Unit | None, place: Place) -> float:
    if unit is None:
        return 1.0
    if unit == "h":
        return 15.0
    if not unit.is_equivalent("deg"):
        raise InputError(
            f"column {place.column!r} of {place.path} is in {unit}, which is no angle; "
            "choose another column"
        )
    return unit.to("deg")
