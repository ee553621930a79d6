"""Match the names that a user gives with those in a file."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from fastastro._core.errors import InputError
from fastastro.catalog.formats.layout import Field

_MOST_LISTED = 40
_PUNCTUATION = re.compile(r"[-_.\s\0]")


def plain(name: str) -> str:
    """A name without what does not count in matching: letter case and surrounding spaces."""
    return name.strip().casefold()


def bare(name: str) -> str:
    """A name without what does not count in guessing: ``MAG_ERR`` is ``magerr``."""
    return _PUNCTUATION.sub("", name).casefold()


def listed(names: Sequence[str]) -> str:
    """Names for a message."""
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(repr(name.strip()[:60]) for name in names[:_MOST_LISTED]) + more


def find_field(name: str, fields: Sequence[Field], path: Path) -> Field | None:
    """The column of that name, if any. An exact match wins, so that ``b`` and ``B`` can differ."""
    exact, wanted = name.strip(), plain(name)
    named = [field for field in fields if plain(field.name) == wanted]
    found = (
        [field for field in named if field.name.strip() == exact]
        or named
        or [field for field in fields if field.alias and plain(field.alias) == wanted]
    )
    if len(found) > 1:
        names = [field.name for field in found]
        cure = "rename all but one" if len(set(names)) == 1 else f"name one of {listed(names)}"
        raise InputError(f"{path} has {len(found)} columns named {name!r}; {cure}")
    return found[0] if found else None


def field_named(name: str, fields: Sequence[Field], path: Path) -> Field:
    """The column of that name, which must exist."""
    field = find_field(name, fields, path)
    if field is None:
        raise InputError(f"{path} has no column {name!r}; {its_columns(fields)}")
    return field


def its_columns(fields: Sequence[Field]) -> str:
    """The end of a message that lists the file's own columns."""
    return f"its columns are {listed([field.name for field in fields if field.key is not None])}"


def chosen_table(extension: str | int | None, names: Mapping[int, str], path: Path) -> int:
    """The number of the table that ``extension`` names or numbers. None will do for an only one."""
    wanted = plain(str(extension)).strip("/")
    found = [number for number, name in names.items() if plain(name).strip("/") == wanted]
    found = found or [number for number in names if extension is None or str(number) == wanted]
    if len(found) != 1:
        tables = ", ".join(f"{number} {name!r}" for number, name in names.items())
        problem = "several tables" if found else f"no table {extension!r}"
        raise InputError(f"{path} holds {problem}; give --extension one of {tables[:600]}")
    return found[0]
