"""What a column of flags says about limits."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from fastastro._core.containers import unpack
from fastastro._core.errors import InputError

_TRUTHS = dict.fromkeys(("true", "t", "yes", "y"), 1) | dict.fromkeys(("false", "f", "no", "n"), 0)


class LimitFlags:
    """The meaning of a column of flags, which may come in pieces.

    The column must hold one code for limits, ``flag`` (by default true or 1), and at most one for
    detections. What a blank means depends on the whole column, so `see` all of it first.
    """

    def __init__(self, name: str, flag: object = None) -> None:
        self._name, self._told = name, flag is not None
        self._limit = _code(flag if self._told else True)
        self._seen: dict[float | str, object] = {}

    def see(self, values: Iterable[object]) -> None:
        """Note some of the column's distinct values. Raises once they can no longer make sense."""
        self._seen.update({_code(value): value for value in values if value is not None})
        if len(self._others()) > 1:
            self._refuse()

    def is_limit(self, column: Any) -> np.ndarray:
        """Which rows are limits; masked where that is unknown."""
        others = self._others()
        as_usual = others <= {1 if self._limit == 0 else 0}
        as_told = self._told and self._limit in self._seen and others.isdisjoint("<>")
        if not (as_usual or as_told):
            self._refuse()
        found, place, blank = _distinct(column)
        is_limit = np.zeros(len(blank), bool)
        is_limit[~blank] = np.array([_code(each) == self._limit for each in found], bool)[place]
        # Catalogs print "<" beside limits and nothing beside detections. But where detections have
        # a code of their own, a blank says that the row's nature is unknown.
        return np.ma.array(is_limit, mask=blank & bool(others))

    def _others(self) -> set[float | str]:
        return self._seen.keys() - {self._limit}

    def _refuse(self) -> None:
        found = ", ".join(map(repr, sorted(self._seen.values(), key=str)[:6]))
        raise InputError(
            f"column {self._name!r} holds {found}; give --flag the value that means a limit, "
            "in a column whose only other value means a detection"
        )


def is_limit(name: str, column: Any, flag: object = None) -> np.ndarray:
    """Which rows of a whole column of flags are limits; masked where that is unknown."""
    flags = LimitFlags(name, flag)
    flags.see(_distinct(column)[0])
    return flags.is_limit(column)


def _distinct(column: Any) -> tuple[list, np.ndarray, np.ndarray]:
    """The values present, the index among them of each that is not blank, and the blanks."""
    values, null, _ = unpack("the column of flags", column)
    blank = np.zeros(len(values), bool) if null is None else null
    found, place = np.unique(values[~blank], return_inverse=True)
    return found.tolist(), place, blank


def _code(value: object) -> float | str:
    """A flag in a form that compares equal however it is spelled: True, T, 1 and 1.0."""
    text = str(value).strip().casefold()
    with suppress(ValueError):
        return float(text)
    return _TRUTHS.get(text, text)
