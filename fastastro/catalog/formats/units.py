"""Units as files spell them."""

import warnings
from collections.abc import Iterable
from functools import cache
from typing import Any

from fastastro._core.units import Unit

# A plain angle is taken for degrees and a plain time for days, so none of these may be lost.
_WORDS = {
    **{word: word for word in ("rad", "deg", "arcmin", "arcsec", "day", "hour", "year", "mag")},
    **{word: word for word in ("radian", "degree", "arcminute", "arcsecond", "minute", "second")},
    "sec": "s",
    "hr": "h",
    "count": "ct",
}


def as_unit(spelled: Any) -> Unit | None:
    """The astropy unit; None if there is none, or astropy does not know it."""
    if spelled is None or type(spelled).__name__ == "UnrecognizedUnit":
        spelled = str(spelled or "")
    if isinstance(spelled, str):
        return _parsed(spelled.strip())
    return spelled if str(spelled) else None


@cache
def _parsed(text: str) -> Unit | None:
    if not text.strip("-"):
        return None
    from astropy import units

    text = _WORDS.get(text.lower().removesuffix("s"), text)
    for standard in ("generic", "cds", "ogip"):
        with warnings.catch_warnings(action="ignore"):  # about the style of the spelling
            unit = units.Unit(text, format=standard, parse_strict="silent")
        if not isinstance(unit, units.UnrecognizedUnit):
            return unit if str(unit) else None
    return None


def saved_by_astropy(yaml: Iterable[str]) -> dict[str, str | None]:
    """Each column's unit, from the description that astropy saves in Parquet and HDF5."""
    from astropy.table.meta import get_header_from_yaml

    return {column["name"]: column.get("unit") for column in get_header_from_yaml(yaml)["datatype"]}
