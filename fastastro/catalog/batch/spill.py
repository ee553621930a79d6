"""Sorted runs of rows, kept on disk until they are needed."""

import errno
import mmap
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import pyarrow as pa


class Spill:
    """Runs in the order of the input, each sorted by its first column.

    They share one file in ``folder``. It has no name, so the system frees it however the process
    ends, and a run never resumes from rows that it cannot trust.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.n_rows = self.n_bytes = 0
        self._runs: dict[int, pa.RecordBatch | tuple[int, int]] = {}
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._runs)

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        """Each run, mapped from the file: only the pages in use take memory, and until let go."""
        for _, run in sorted(self._runs.items()):
            if isinstance(run, tuple):
                assert self._file is not None
                start, size = run
                pages = mmap.mmap(self._file.fileno(), size, offset=start, access=mmap.ACCESS_READ)
                run = pa.ipc.open_stream(pa.py_buffer(pages)).read_next_batch()
            yield run

    def add(self, number: int, run: pa.RecordBatch, *, in_memory: bool = False) -> None:
        """Keep the run that has this place in the input. Threads may call this at once."""
        with self._lock:
            self._runs[number] = run if in_memory else self._write(run)
            self.n_rows, self.n_bytes = self.n_rows + len(run), self.n_bytes + run.nbytes

    def close(self) -> None:
        """Forget every run, and free the disk."""
        with self._lock:
            if self._file is not None:
                self._file.close()
            self._runs, self._file, self.n_rows, self.n_bytes = {}, None, 0, 0

    def _write(self, run: pa.RecordBatch) -> tuple[int, int]:
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile(dir=self.folder, prefix=".spill-")  # noqa: SIM115
            start = self._file.seek(-self._file.tell() % mmap.ALLOCATIONGRANULARITY, 1)
            with pa.ipc.new_stream(self._file, run.schema) as stream:
                stream.write_batch(run)
            self._file.flush()
        except OSError as error:
            raise OSError(
                error.errno or errno.EIO,
                f"cannot sort the rows in {self.folder} ({error.strerror}), after "
                f"{self.n_bytes / 1e6:,.0f}MB; make room there, or put the output elsewhere",
            ) from error
        return start, self._file.tell() - start
