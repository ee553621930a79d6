"""What a column of flags says about limits."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from fastastro._core.errors import InputError

_TRUTHS = dict.fromkeys(("true", "t", "yes", "y"), 1) | dict.fromkeys(("false", "f", "no", "n"), 0)
# Survival analysis flags the detections, under names such as these.
_OTHER_SENSE = re.compile(
    r"detect|observed|event|status|uncens|(?<![a-z])(det|ind|indicator|delta)(?![a-z])", re.I
)
_OUR_SENSE = re.compile(r"lim|(non|not|no|un).?(det|observed)", re.I)


def flag_values(flag: Any, is_shared: bool) -> list[tuple[Any, Any]]:
    """For upper limits and then lower ones: their flag, and the other's if they share a column."""
    given = flag.split(",") if isinstance(flag, str) else np.ravel(flag).tolist()
    if len(given) not in (1, 2) or (is_shared and len(set(given)) != 2):
        raise InputError(
            "--flag takes one value or, where one column flags both kinds of limit, the upper's "
            "and the lower's, as in --flag=-1,1"
        )
    upper, lower = given[0], given[-1]
    return [(upper, lower), (lower, upper)] if is_shared else [(upper, None), (lower, None)]


def limit_codes(
    name: str, found: Sequence[object], flag: object = None, beside: object = None
) -> tuple[list[bool], bool]:
    """Which of a whole column's distinct values mean a limit, and whether a blank means unknown.

    The column must hold one code for limits, ``flag`` (by default true or 1), and at most one for
    detections. If it flags the other kind of limit too, that code is ``beside``.

    Catalogs print "<" beside limits and nothing beside detections. But where detections have a code
    of their own, a blank says that the row's nature is unknown.
    """
    if flag is None and _OTHER_SENSE.search(name) and not _OUR_SENSE.search(name):
        raise InputError(
            f"the name of column {name!r} suggests that 1 or true may mean a detection; "
            "give --flag the value that means a limit, such as 0 or 1"
        )
    codes, limit = list(map(_code, found)), _code(True if flag is None else flag)
    known = {limit} if beside is None else {limit, _code(beside)}
    others = set(codes) - known
    as_usual = others <= {1 if limit == 0 else 0}
    as_told = flag is not None and known & set(codes) and len(others) == 1
    if not (as_usual or (as_told and others.isdisjoint("<>"))):
        raise InputError(
            f"column {name!r} holds {', '.join(map(repr, found[:6]))}; give --flag the "
            "value that means a limit, in a column whose only other value means a detection"
        )
    return [code == limit for code in codes], bool(others)


def is_limit(
    name: str, column: np.ndarray, flag: object = None, beside: object = None
) -> np.ndarray:
    """Which rows of a masked column of flags are limits; masked where that is unknown."""
    blank = np.ma.getmaskarray(column)
    found, place = np.unique(np.asarray(column)[~blank], return_inverse=True)
    limits, blank_is_unknown = limit_codes(name, found.tolist(), flag, beside)
    rows = np.zeros(len(column), bool)
    rows[~blank] = np.array(limits, bool)[place]
    return np.ma.array(rows, mask=blank & blank_is_unknown)


def _code(value: object) -> float | str:
    """A flag in a form that compares equal however it is spelled: True, T, 1 and 1.0."""
    text = str(value).strip().casefold()
    with suppress(ValueError):
        return float(text)
    return _TRUTHS.get(text, text)


def check_flag(flag: object, *columns: str | None) -> None:
    """Refuse a flag that no column would be searched for."""
    if flag is not None and all(column is None for column in columns):
        raise InputError("name the column of flags in one of --upper-limit and --lower-limit")
