"""Match the column names that a user gives with those in a file."""

from collections.abc import Sequence
from pathlib import Path

from fastastro._core.errors import InputError

_MOST_LISTED = 40


def plain(name: str) -> str:
    """A name without what does not count in matching: letter case and surrounding spaces."""
    return name.strip().casefold()


def mask_name(name: str) -> str:
    """The column in which astropy saves another's mask, leaving the masked values as they were."""
    return f"{name}.mask"


def column_index(name: str, header: Sequence[str], path: Path) -> int:
    """Where ``name`` is in ``header``. An exact match wins, so that ``b`` and ``B`` can differ."""
    exact = [index for index, found in enumerate(header) if found.strip() == name.strip()]
    matches = exact or [index for index, found in enumerate(header) if plain(found) == plain(name)]
    if len(matches) > 1:
        raise InputError(f"{path} has {len(matches)} columns named {name!r}; rename all but one")
    if not matches:
        listed = ", ".join(repr(found.strip()[:60]) for found in header[:_MOST_LISTED])
        more = f" and {len(header) - _MOST_LISTED} more" if len(header) > _MOST_LISTED else ""
        raise InputError(f"{path} has no column {name!r}; its columns are {listed}{more}")
    return matches[0]
