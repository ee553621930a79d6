"""The steps of a run, from a catalog's rows to the results of each partition."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from fastastro._core.errors import InputError
from fastastro._core.parallel import report
from fastastro.catalog.batch import inputs, partitions, workers
from fastastro.catalog.batch.intake import Intake, refuse_too_large
from fastastro.catalog.batch.job import Job, by_object
from fastastro.catalog.batch.manifest import AFRESH, Manifest
from fastastro.catalog.batch.memory import Budget
from fastastro.catalog.batch.partitions import Partition
from fastastro.catalog.batch.spill import Spill
from fastastro.catalog.source import Catalog
from fastastro.catalog.write import as_recorded, to_arrow


class Pipeline:
    """A job on a catalog. ``reading`` holds the options that choose its rows."""

    def __init__(
        self,
        job: Job,
        catalog: Catalog,
        reading: Mapping[str, Any],
        budget: Budget,
        threads: int,
        client: Any,
    ) -> None:
        self.job, self.catalog, self.reading = job, catalog, reading
        self.budget, self.threads, self.client = budget, threads, client
        self.is_for_fits = False

    def request(self, earlier: Manifest | None = None) -> Manifest:
        """What is asked for. A run that resumes ``earlier`` takes over its seed."""
        options = {**self.catalog.names, **self.reading}
        options |= self.job.record(earlier.options if earlier else {})
        as_saved = as_recorded(options)
        return Manifest(self.job.name, as_saved, inputs.stamps(self.catalog.files))

    def confirm(self, manifest: Manifest) -> None:
        """Refuse an input whose rows are not the recorded ones. If its stamps are, none is read."""
        if manifest.inputs != inputs.stamps(self.catalog.files):
            intake = self._intake()
            intake.skim()
            self._refuse_other_rows(manifest, intake)

    def sort(self, manifest: Manifest, spill: Spill, left: Sequence[Partition] = ()) -> None:
        """Read the rows into ``spill``, and cut them into the manifest's partitions.

        A run that resumes has its partitions, and needs only the rows of those ``left``.
        """
        intake, before = self._intake(), inputs.stamps(self.catalog.files)
        if left:
            intake.narrow(pa.type_for_alias(manifest.label_type), left[0].first, left[-1].stop)
        intake.fill(spill)
        for change in inputs.changes(before, inputs.stamps(self.catalog.files), inputs.WRITTEN):
            raise InputError(f"{change} while it was being read; run again once it is complete")
        if left:
            self._refuse_other_rows(manifest, intake)
        elif not spill.n_rows:
            self._refuse_empty(intake.rows)
        manifest.inputs, manifest.checksum = before, str(intake.checksum)
        _, index, sample = by_object(partitions.probe(spill))
        self.job.screen(index, sample)
        demand = self.job.demand(index, sample)
        self.budget = replace(self.budget, scratch=max(demand.scratch, self.job.scratch))
        if left:
            self.budget.require(max(each.n_rows for each in left))
        else:
            manifest.rows, manifest.facts = dict(intake.rows), self.job.facts
            manifest.label_type = str(intake.label_type)
            self._cut(manifest, spill, demand.seconds_a_row)
        pa.default_memory_pool().release_unused()

    def results(
        self, manifest: Manifest, spill: Spill, left: Sequence[Partition]
    ) -> Generator[pa.Table]:
        """The table of each of these partitions, in order."""
        rows = partitions.fetch(spill, left, spill.spare)
        sizes = [each.n_rows for each in left]
        if self.client is None:
            tables = workers.on_threads(self.job, rows, sizes, self.budget, self.threads)
        else:
            most = self.budget.in_flight(np.array(sizes) * spill.n_bytes / spill.n_rows)
            tables = workers.on_cluster(self.job, rows, len(left), most, self.client)
        record, done, total = to_arrow({}, manifest.options).schema.metadata, 0, sum(sizes)
        report(self.job.stage, done, total)
        with closing(tables):
            for table, size in zip(tables, sizes, strict=True):
                yield table.replace_schema_metadata(record)
                done += size
                report(self.job.stage, done, total)

    def _intake(self) -> Intake:
        return Intake(self.catalog, self.job, self.budget, self.threads, self.is_for_fits)

    def _cut(self, manifest: Manifest, spill: Spill, seconds_a_row: float) -> None:
        size = partitions.rows_a_partition(spill.n_rows, seconds_a_row, self.budget.most_rows)
        manifest.first_labels, manifest.partition_rows = partitions.cut(spill, size)
        largest = max(manifest.partitions, key=lambda each: each.n_rows)
        refuse_too_large(self.job, largest.first, largest.n_rows, self.budget)

    def _refuse_other_rows(self, manifest: Manifest, intake: Intake) -> None:
        if manifest.checksum != str(intake.checksum):
            now = inputs.stamps(self.catalog.files)
            change = next(inputs.changes(manifest.inputs, now, inputs.WHOLE), "they read otherwise")
            raise InputError(f"the rows are not those that the run began with: {change}; {AFRESH}")

    def _refuse_empty(self, rows: Mapping[str, int]) -> None:
        raise InputError(
            f"--where rejects all {rows['all']:,} rows; check the condition"
            if rows["filtered"] == rows["all"]
            else f"column {self.catalog.names[self.job.key]!r} is blank in every row; "
            f"name another with --{self.job.key}"
        )
