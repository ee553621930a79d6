"""Rows kept on disk until they are needed.

The files have no name, so the system frees them however the process ends.
"""

import mmap
import os
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

import pyarrow as pa

from fastastro.catalog.batch.memory import SHORT_RUN

_RUN_SHARE = 0.01  # of all that was read before
_WORTH_MAPPING = 2**22  # bytes. A map holds on to an open file


class Spill:
    """Runs in the order of the input, each sorted by its first column.

    They stay in memory while they fit in ``room`` bytes, and then move to a file in ``folder``.
    """

    def __init__(self, folder: Path, room: float) -> None:
        self.folder, self.room = folder, room
        self.n_rows = self.n_bytes = 0
        self._runs: dict[int, pa.RecordBatch | tuple[int, int]] = {}
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._runs)

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        """Each run, mapped from the file: only the pages in use take memory, and until let go."""
        with self._lock:
            runs = sorted(self._runs.items())
        for _, run in runs:
            if isinstance(run, tuple):
                assert self._file is not None
                start, size = run
                pages = mmap.mmap(self._file.fileno(), size, offset=start, access=mmap.ACCESS_READ)
                run = pa.ipc.open_stream(pa.py_buffer(pages)).read_next_batch()
            yield run

    @property
    def spare(self) -> float:
        """The part of the room that the runs leave free."""
        return self.room if self._file else self.room - self.n_bytes

    def add(self, number: int, run: pa.RecordBatch) -> None:
        """Keep the run that has this place in the input. Threads may call this at once."""
        with self._lock:
            self._runs[number] = run
            self.n_rows, self.n_bytes = self.n_rows + len(run), self.n_bytes + run.nbytes
            if self.n_bytes > self.room:
                for place in [number] if self._file else list(self._runs):
                    self._runs[place] = self._write(self._runs[place])

    def close(self) -> None:
        """Forget every run, and free the disk."""
        with self._lock:
            if self._file is not None:
                with suppress(OSError):  # a full disk, which `add` has reported
                    self._file.close()
            self._runs, self._file, self.n_rows, self.n_bytes = {}, None, 0, 0

    def _write(self, run: pa.RecordBatch) -> tuple[int, int]:
        if self._file is None:
            self._file = _nameless_file(self.folder)
        start = self._file.seek(-self._file.tell() % mmap.ALLOCATIONGRANULARITY, 1)
        with pa.ipc.new_stream(self._file, run.schema) as stream:
            stream.write_batch(run)
        self._file.flush()
        return start, self._file.tell() - start


def in_runs(batches: Iterable[pa.Table], most: float) -> Iterator[pa.Table]:
    """The rows in runs of up to about ``most`` bytes.

    Short runs sort fastest, but each adds a piece to every partition. So they grow with the input.
    """
    held: list[pa.Table] = []
    n_bytes = total = 0
    for rows in filter(len, batches):
        held.append(rows)
        n_bytes, total = n_bytes + rows.nbytes, total + rows.nbytes
        if n_bytes >= min(max(SHORT_RUN, _RUN_SHARE * total), most):
            yield pa.concat_tables(held)
            held, n_bytes = [], 0
    if held:
        yield pa.concat_tables(held)


class Tape:
    """Tables with the same columns, one after another."""

    def __init__(self, folder: Path) -> None:
        self._file = _nameless_file(folder)
        self._stream: pa.ipc.RecordBatchStreamWriter | None = None

    def __iter__(self) -> Iterator[pa.Table]:
        """The tables so far, one in memory at a time. Add no more afterwards."""
        self._file.seek(0)
        return self.tables(self._file)

    def add(self, table: pa.Table) -> None:
        """Append a table."""
        self._stream = self._stream or pa.ipc.new_stream(self._file, table.schema)
        self._stream.write_table(table)

    def contents(self) -> pa.Buffer:
        """All that was added, which outlives the tape, and takes no memory until it is read."""
        size = self._file.seek(0, os.SEEK_END)
        self._file.seek(0)
        if size < _WORTH_MAPPING:
            return pa.py_buffer(self._file.read())
        self._file.flush()
        return pa.py_buffer(mmap.mmap(self._file.fileno(), size, access=mmap.ACCESS_READ))

    def close(self) -> None:
        """Add no more."""
        self._file.close()

    @staticmethod
    def tables(contents: pa.Buffer | IO[bytes]) -> Iterator[pa.Table]:
        """The tables in a tape's `contents`."""
        return (pa.Table.from_batches([batch]) for batch in pa.ipc.open_stream(contents))


def _nameless_file(folder: Path) -> IO[bytes]:
    return tempfile.TemporaryFile(dir=folder, prefix=".spill-")
