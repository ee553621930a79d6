"""Cut the sorted rows into ranges of labels, and fetch them."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fastastro._core.parallel import spans, spans_by_cost
from fastastro.catalog.batch.labels import Label, first_rows, joined, sorted_by_label
from fastastro.catalog.batch.spill import Spill, in_runs

# A partition is the unit of parallel work, and what an interruption loses.
PARTITION_ROWS = 100_000  # beside which the fixed cost of a partition is small
_SHORTEST, _LONGEST = 0.25, 5.0  # seconds on one core
# So many keep the cores busy; are worth spending memory to stay under; and are worth longer work.
_ENOUGH, _MANY, _TOO_MANY = 64, 256, 20_000
_SHARING_MEMORY = 8
_SAMPLES_A_PARTITION, _MOST_SAMPLES = 256, 2**19
_PROBED_OBJECTS, _PROBED_ROWS = 32, 2**12
_LONGEST_SPAN = 256e6  # bytes, while which no new work starts
_SHORTEST_READ = 2**16  # bytes, below which sorting again is quicker
_SHARES, _COPIES = 32, 4
_GOLDEN = 0.6180339887


@dataclass(frozen=True)
class Partition:
    """The labels from ``first`` up to, but without, ``stop``; for None, to the end."""

    number: int
    first: Label
    stop: Label | None
    n_rows: int


def rows_a_partition(n_rows: int, seconds_a_row: float, most_rows: int) -> int:
    """The size that makes a partition at most a few seconds of work."""
    largest = max(PARTITION_ROWS, min(n_rows // _MANY, most_rows // _SHARING_MEMORY))
    seconds = n_rows * seconds_a_row
    each = max(min(max(seconds / _ENOUGH, _SHORTEST), _LONGEST), seconds / _TOO_MANY)
    return max(int(min(each / seconds_a_row, largest, most_rows // 2)), 1)


def cut(spill: Spill, size: int) -> tuple[list[Label], list[int]]:
    """The first label and the rows of each partition, of about ``size``. Large objects go apart."""
    stride = max(size // _SAMPLES_A_PARTITION, spill.n_rows // _MOST_SAMPLES, 1)
    sample = pc.run_end_encode(_sample(spill, stride))
    rows = np.diff(sample.run_ends.to_numpy(), prepend=0) * stride
    large = np.flatnonzero(rows > max(size // 4, stride))
    starts = np.union1d([start for start, _ in spans_by_cost(rows, size)], [large, large + 1])
    firsts = sample.values.take(starts[starts < len(rows)].astype(np.int64)).to_pylist()
    firsts[0] = min(run.column(0)[0].as_py() for run in spill)
    ends = sum(first_rows(run.column(0), [*firsts[1:], None]) for run in spill)
    return firsts, np.diff(ends, prepend=0).tolist()


def probe(spill: Spill) -> pa.RecordBatch:
    """A few objects to judge the work by, drawn in proportion to their rows. Long ones are cut."""
    sample = _sample(spill, max(spill.n_rows // _PROBED_OBJECTS, 1)).unique().to_pylist()
    pieces = []
    for run in spill:
        for label, start in zip(sample, first_rows(run.column(0), sample).tolist()):
            near = run.slice(start, _PROBED_ROWS // len(spill) + 1)
            pieces.append(near.filter(pc.equal(near.column(0), pa.scalar(label, near[0].type))))
    return joined(pa.Table.from_batches(pieces))


def fetch(spill: Spill, partitions: Sequence[Partition], room: float) -> Iterator[pa.RecordBatch]:
    """The rows of each partition in turn, with each object's in the order of the input.

    As many neighbours come together as fit in ``room`` bytes, so that the disk makes few long
    reads. Where the runs are so many that those would be short, and time would grow as the square
    of the rows, one share of the labels after another is first sorted again into fewer runs.
    """
    sizes = np.array([each.n_rows for each in partitions]) * spill.n_bytes / spill.n_rows
    room = min(max(room, 1), _LONGEST_SPAN)
    loads = spans_by_cost(sizes, room)
    if len(loads) > 2 * _SHARES and len(spill) > max(room / _SHORTEST_READ, _SHARES):
        for start, stop in spans(len(partitions), len(partitions) // _SHARES):
            with closing(Spill(spill.folder, 0)) as fewer:
                pieces = _between(spill, partitions[start].first, partitions[stop - 1].stop)
                for number, rows in enumerate(in_runs(pieces, room / _COPIES)):
                    fewer.add(number, sorted_by_label(rows))
                yield from fetch(fewer, partitions[start:stop], room)
        return
    for start, stop in loads:
        for _, numbered in groupby(enumerate(partitions[start:stop]), _same_for_neighbours):
            yield from _neighbours(spill, [partition for _, partition in numbered])


def _between(spill: Spill, first: Label, stop: Label | None) -> Iterator[pa.Table]:
    for run in spill:
        start, end = first_rows(run.column(0), [first, stop])
        yield pa.Table.from_batches([joined(pa.Table.from_batches([run[start:end]]))])


def _same_for_neighbours(numbered: tuple[int, Partition]) -> int:
    return numbered[1].number - numbered[0]


def _neighbours(spill: Spill, partitions: list[Partition]) -> Iterator[pa.RecordBatch]:
    bounds = [partitions[0].first, *(each.stop for each in partitions)]
    stretches = []
    for run in spill:
        cuts = first_rows(run.column(0), bounds)
        stretch = joined(pa.Table.from_batches([run[cuts[0] : cuts[-1]]]))
        stretches.append((stretch, (cuts - cuts[0]).tolist()))
    for k in range(len(partitions)):
        yield joined(pa.Table.from_batches([rows[at[k] : at[k + 1]] for rows, at in stretches]))


def _sample(spill: Spill, stride: int) -> pa.Array:
    """The label of one row in ``stride``, sorted."""
    # Runs are often alike. If all began at their first row, they would all give the same labels.
    picked = [
        run.column(0).take(np.arange(int(k * _GOLDEN % 1 * stride), len(run), stride))
        for k, run in enumerate(spill)
    ]
    return pa.concat_arrays(picked).sort()
