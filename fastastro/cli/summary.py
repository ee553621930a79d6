"""Print what a command found: briefly for people, or whole as JSON for programs."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from fastastro._core.text import one_line
from fastastro._core.units import unit_of, without_unit

_MOST_ROWS = 20
_UNLESS_EMPTY = ("filtered", "guessed", "resumed")


def print_summary(
    facts: Mapping[str, Any], columns: Mapping[str, Any], as_json: bool, n_rows: int | None = None
) -> None:
    """Print single ``facts``, then ``columns`` of one length, or the first of ``n_rows``."""
    if as_json:
        everything = {**facts, **columns}
        units = {name: str(unit) for name, value in everything.items() if (unit := _unit(value))}
        print(json.dumps(_plain({**everything, "units": units}), allow_nan=False))
        return
    facts = {
        name: value for name, value in facts.items() if not name.endswith(_UNLESS_EMPTY) or value
    }
    width = max(map(len, facts))
    for name, value in facts.items():
        print(f"{name:<{width}}  {_text(value)} {_unit(value) or ''}".rstrip())
    if any(map(len, columns.values())):
        print()
        print_columns(columns, n_rows=n_rows)


def print_columns(
    columns: Mapping[str, Any], align: str = ">", digits: int = 8, n_rows: int | None = None
) -> None:
    """Print the first rows of a table."""
    cells = [
        [f"{name} [{_unit(values)}]" if _unit(values) else name]
        + [_text(value, digits) for value in values[:_MOST_ROWS]]
        for name, values in columns.items()
    ]
    widths = [max(map(len, column)) for column in cells]
    for row in zip(*cells):
        print("  ".join(f"{cell:{align}{width}}" for cell, width in zip(row, widths)).rstrip())
    if (more := (n_rows or len(next(iter(columns.values())))) - _MOST_ROWS) > 0:
        print(f"... and {more:,} more rows; -o writes them all")


def status_counts(status: np.ndarray) -> dict[str, int]:
    """How many objects have each status."""
    reasons, counts = np.unique(status, return_counts=True)
    return dict(zip(reasons.tolist(), counts.tolist()))


def _unit(value: Any) -> str:
    unit = unit_of(value[0] if isinstance(value, tuple) else value)
    return "" if unit is None else str(unit)


def _built_in(value: Any) -> Any:
    value = without_unit(value)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _plain(value: Any) -> Any:
    """``value`` in JSON's types, with null for what is not finite."""
    value = _built_in(value)
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _text(value: Any, digits: int = 8) -> str:
    value = _built_in(value)
    if isinstance(value, dict):
        return ", ".join(f"{name}: {_text(item)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_text, value))})"
    if isinstance(value, float):
        return "-" if math.isnan(value) else f"{value:.{digits}g}"
    return "-" if value is None else one_line(value)
