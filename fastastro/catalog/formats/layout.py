"""What the reader of any format says about a file, before it reads the rows."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple


class Field(NamedTuple):
    """One column of a file."""

    name: str
    key: Any = None  # how the format's reader finds it
    type: Any = None  # the Arrow type of one value; None where the file has only untyped text
    unit: Any = None  # as the file spells it, or an astropy unit
    nest: str | None = None  # for a list a row: the column that holds it, or "" if it is its own
    alias: str | None = None  # a shorter name, as mjd is for lc.mjd
    n_rows: int | None = None  # with each value of a list as a row; None if the header omits it
    as_number: bool = False  # whether the job reads it so


class Layout(NamedTuple):
    """A file's columns, and a picklable function that reads some of them.

    ``read(fields, n_rows)`` yields an Arrow array for each field, some ``n_rows`` at a time.
    """

    fields: list[Field]
    read: Callable[[Sequence[Field], int], Iterator[list]]
