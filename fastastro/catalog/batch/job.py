"""What a run does with each object."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pyarrow as pa

from fastastro._core.containers import Unpacked
from fastastro._core.parallel import spans
from fastastro._core.units import Unit
from fastastro.catalog.batch.labels import sort_keys, sorted_by_label
from fastastro.catalog.roles import Wanted
from fastastro.catalog.write import to_arrow

_OBJECTS_A_CALL = 2**14  # in NumPy each takes several times the memory of a row


class Demand(NamedTuple):
    """Roughly what the work takes: time on one core, and a thread's bytes beyond the rows."""

    seconds_a_row: float
    scratch: float = 0.0


class Job(ABC):
    """An in-memory function with its options. The first of its columns is the label.

    A result must depend on its object's rows alone. Whatever the function would decide from the
    whole table, the job gathers in `observe` and fixes in `settle`.
    """

    name: ClassVar[str]
    stage: ClassVar[str]
    is_thread_safe = True

    def __init__(self, wanted: list[Wanted], options: dict[str, Any]) -> None:
        self.wanted, self.options = wanted, options
        self.names: Mapping[str, str] = {}
        self.units: Mapping[str, Unit | None] = {}
        self.facts: dict[str, Any] = {}

    @property
    def key(self) -> str:
        """The role of the labels."""
        return self.wanted[0].role

    @property
    def scratch(self) -> float:
        """The bytes that the options alone make each thread need."""
        return 0.0

    @abstractmethod
    def call(self, labels: pa.Array, index: np.ndarray, rows: pa.RecordBatch, workers: int) -> Any:
        """The function's result for ``rows``, each of which has the label ``labels[index]``."""

    @abstractmethod
    def demand(self, index: np.ndarray, rows: pa.RecordBatch) -> Demand:
        """Judge the work by a few objects, which were chosen in proportion to their rows."""

    def record(self, earlier: Mapping[str, Any]) -> dict[str, Any]:
        """The options that decide the results. ``earlier`` is the record of a run that resumes."""
        return self.options

    def check(self) -> None:  # noqa: B027
        """Refuse bad options, now that the columns are known."""

    def screen(self, index: np.ndarray, rows: pa.RecordBatch) -> None:  # noqa: B027
        """Refuse a request that these rows, a sample of the table's, show to be hopeless."""

    def begin(self) -> None:  # noqa: B027
        """Get ready to observe the table from its first row."""

    def observe(self, rows: pa.Table) -> None:  # noqa: B027
        """Take note of some of the table's rows."""

    def settle(self) -> int:
        """Decide on what was observed, and return how many more rows that leaves unusable."""
        return 0

    def solve(self, partition: pa.RecordBatch, workers: int = 1) -> pa.Table:
        """A row for each label of the partition, in order."""
        labels, index, rows = by_object(partition)
        tables = []
        for start, stop in spans(len(labels), _OBJECTS_A_CALL):
            some = slice(*index.searchsorted([start, stop]))
            found = self.call(labels[start:stop], index[some] - start, rows[some], workers)
            # Not `to_table`: making an astropy table keeps the other threads waiting.
            table = to_arrow(dict(list(found._columns().items())[1:]), {})[: stop - start]
            tables.append(table.add_column(0, self.key, labels[start:stop]))
        return pa.concat_tables(tables).combine_chunks()

    def column(self, rows: pa.RecordBatch, role: str) -> Any:
        """A column of numbers as the in-memory functions take it; None if there is none."""
        if role not in rows.schema.names:
            return None
        values = rows[role].to_numpy(zero_copy_only=False, writable=True)
        return Unpacked(values, nulls(rows[role]), self.units.get(role))


def by_object(rows: pa.RecordBatch) -> tuple[pa.Array, np.ndarray, pa.RecordBatch]:
    """The distinct labels, ascending; which of them each row has; and the rows in that order."""
    rows = sorted_by_label(pa.Table.from_batches([rows]))
    keys = sort_keys(pa.chunked_array([rows.column(0)]))
    firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    index = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(keys)))
    return rows.column(0).take(firsts), index, rows


def nulls(column: pa.Array) -> np.ndarray | None:
    """Which rows are null; None if none is."""
    return column.is_null().to_numpy(zero_copy_only=False) if column.null_count else None
