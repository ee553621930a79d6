"""Choose among columns that all have usual names for an id, by what they hold."""

from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

ROWS_AT_A_LOOK = 1 << 16


def agreed_id(names: Sequence[str], batches: Iterable[Any]) -> str | None:
    """The first of the columns, if they tell the same objects apart, as a number and a name do.

    One that differs in every row only counts the rows, and has no say. The look ends once it has
    seen `ROWS_AT_A_LOOK` rows and two objects.
    """
    kinds, n_rows, voters = None, 0, []
    for rows in batches:
        labels = rows.filter(rows["selected"]).select(names).drop_null()
        n_rows += len(labels)
        kinds = _distinct(pa.concat_tables([labels] if kinds is None else [kinds, labels]), names)
        voters = [name for name in names if _count(kinds, name) < n_rows]
        if n_rows >= ROWS_AT_A_LOOK and (not voters or len(_distinct(kinds, voters)) > 1):
            break
    if not voters:
        return None
    n_objects = len(_distinct(kinds, voters))
    return voters[0] if all(_count(kinds, name) == n_objects for name in voters) else None


def _distinct(table: Any, names: Sequence[str]) -> Any:
    return table.group_by(names, use_threads=False).aggregate([])


def _count(table: Any, name: str) -> int:
    return pc.count_distinct(table[name]).as_py()
