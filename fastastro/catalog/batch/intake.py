"""Read a catalog into sorted runs."""

from collections import Counter, deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fastastro._core.errors import InputError
from fastastro._core.parallel import report
from fastastro.catalog.batch.inputs import Checksum
from fastastro.catalog.batch.job import Job, by_object
from fastastro.catalog.batch.labels import Label, joined, sorted_by_label
from fastastro.catalog.batch.memory import Budget, in_megabytes
from fastastro.catalog.batch.partitions import probe
from fastastro.catalog.batch.spill import Spill, in_runs
from fastastro.catalog.cells import plain_integers
from fastastro.catalog.source import Catalog

_ROWS_A_BATCH = 2**17
_SCREENED_ROWS = 2**12
_WATCHED = 256  # the largest objects so far
_WIDER = {pa.int64(): pa.uint64(), pa.uint64(): pa.string()}


class _Widened(Exception):
    """Some labels are not of the type that the earlier ones were taken for."""


class Intake:
    """One pass over a catalog, which counts its rows and sorts those that have a label.

    Labels that a text file spells as integers are sorted as integers, as they are in memory. Only
    the last row can confirm that all of them are, so a row that is not starts the pass again.
    """

    def __init__(
        self, catalog: Catalog, job: Job, budget: Budget, threads: int, is_for_fits: bool
    ) -> None:
        self.catalog, self.job, self.budget, self.threads = catalog, job, budget, threads
        self.is_for_fits = is_for_fits
        labels = {each.role for each in job.wanted if each.kind == "label"}
        self.types = dict.fromkeys(labels & catalog.untyped, pa.int64())
        self.needed = [
            each.role for each in job.wanted if each.kind != "flag" and each.role in catalog.names
        ]
        self.rows: Counter[str] = Counter()
        self.checksum = Checksum(catalog.units)
        self._within: tuple[Label, Label | None] | None = None

    @property
    def label_type(self) -> pa.DataType:
        """The type of the objects' labels."""
        return self.types.get(self.job.key, self.catalog.label_types[self.job.key])

    def narrow(self, label_type: pa.DataType, first: Label, stop: Label | None) -> None:
        """Keep only the labels from ``first`` up to ``stop``, which an earlier pass found."""
        self._within = first, stop
        if self.job.key in self.types:
            self.types[self.job.key] = label_type

    def fill(self, spill: Spill) -> None:
        """Read every row. Afterwards ``rows`` counts them: all, filtered and dropped."""
        while True:
            with suppress(_Widened), closing(self._batches()) as batches:
                return self._sort(batches, spill)
            spill.close()

    def skim(self) -> None:
        """Read every row, for the ``checksum`` alone."""
        for table in self.catalog.batches(_ROWS_A_BATCH):
            self.checksum.add(table)
            self.rows["all"] += len(table)
            report("Checking rows", self.rows["all"], self.catalog.n_rows or 0)

    def _batches(self) -> Generator[pa.Table]:
        self.rows = Counter(all=0, filtered=0, dropped=0)
        self.checksum = Checksum(self.catalog.units)
        self.job.begin()
        for number, table in enumerate(self.catalog.batches(_ROWS_A_BATCH)):
            self.checksum.add(table)
            rows = self._labelled(table)
            self.job.observe(rows)
            if self.is_for_fits:
                _refuse_other_letters(self.job.key, rows.column(0))
            if number == 0 and len(rows):
                self.job.screen(*by_object(joined(rows[:_SCREENED_ROWS]))[1:])
            report("Reading rows", self.rows["all"], self.catalog.n_rows or 0)
            yield self._wanted(rows)
        self.rows["dropped"] += self.job.settle()

    def _labelled(self, table: pa.Table) -> pa.Table:
        """Unusable rows stay, as nulls, so that an object with no others still gets a status."""
        selected, key = table["selected"], self.job.key
        rows = table.select([key, *(name for name in table.column_names[:-1] if name != key)])
        rows = rows if pc.all(selected).as_py() else rows.filter(selected)
        gaps = [rows[role].is_null() for role in self.needed if rows[role].null_count]
        dropped = pc.sum(reduce(pc.or_, gaps)).as_py() if gaps else 0
        self.rows.update(all=len(table), filtered=len(table) - len(rows), dropped=dropped)
        for role in self.types:
            rows = rows.set_column(rows.column_names.index(role), role, self._typed(rows, role))
        return rows.filter(rows[key].is_valid()) if rows[key].null_count else rows

    def _typed(self, rows: pa.Table, role: str) -> pa.ChunkedArray:
        kind = self.types[role]
        if kind == pa.string():
            return rows[role]
        integers = plain_integers(rows[role])
        if integers is not None:
            with suppress(pa.ArrowInvalid):
                return integers.cast(kind)
        self.types[role] = pa.string() if integers is None else _WIDER[kind]
        if role == self.job.key:  # so the input has changed, as its checksum will tell
            self._within = None
        raise _Widened

    def _wanted(self, rows: pa.Table) -> pa.Table:
        if self._within is None:
            return rows
        first, stop = (pa.scalar(label, self.label_type) for label in self._within)
        before_stop = pc.less(rows.column(0), stop).fill_null(True)
        return rows.filter(pc.and_(pc.greater_equal(rows.column(0), first), before_stop))

    def _sort(self, batches: Iterable[pa.Table], spill: Spill) -> None:
        """Other threads sort and write runs while this one reads."""
        sorters, size = self.budget.sorters(self.threads)
        sorting: deque[Future[Counter[Label]]] = deque()
        largest: Counter[Label] = Counter()

        def sort(number: int, rows: pa.Table) -> Counter[Label]:
            run = sorted_by_label(rows)
            spill.add(number, run)
            return _large_objects(run.column(0), self.budget.most_rows // 256 + 1)

        def finish(leaving: int) -> None:
            while len(sorting) > leaving:
                largest.update(sorting.popleft().result())
                for label, _ in largest.most_common()[_WATCHED:]:
                    del largest[label]
                for label, count in largest.most_common(1):
                    refuse_too_large(self.job, label, count, self.budget)

        with ThreadPoolExecutor(sorters) as pool:
            for number, rows in enumerate(in_runs(batches, size)):
                finish(sorters - 1)
                sorting.append(pool.submit(sort, number, rows))
                del rows
                if self.threads == 1:
                    finish(0)
                if (number + 1).bit_count() == 1 and len(spill):  # objects fill out as rows come
                    self.job.screen(*by_object(probe(spill))[1:])
            finish(0)


def _large_objects(labels: pa.Array, stride: int) -> Counter[Label]:
    """For sorted labels, at least how many rows each has, counted in steps of ``stride``."""
    sample = Counter(labels.take(np.arange(0, len(labels), stride)).to_pylist())
    return +Counter({label: (count - 1) * stride for label, count in sample.items()})


def _refuse_other_letters(role: str, labels: pa.ChunkedArray) -> None:
    if labels.type != pa.string():
        return
    if (row := pc.index(pc.string_is_ascii(labels), False).as_py()) >= 0:
        raise InputError(
            f"FITS holds ASCII text only, and not the {role} {labels[row].as_py()!r}; "
            "write .parquet, .ecsv or .csv"
        )


def refuse_too_large(job: Job, label: Label, n_rows: int, budget: Budget) -> None:
    """Raise if an object has more rows than can be worked on."""
    if n_rows > budget.most_rows:
        more = budget.needed_for(10**6) - budget.needed_for(0)
        raise InputError(
            f"{job.key} {label!r} has some {n_rows:,} rows so far, and there is memory for "
            f"{budget.most_rows:,}; give --memory {in_megabytes(budget.needed_for(n_rows))} and "
            f"{in_megabytes(more)} for each further million rows, or leave it out with --where"
        )
