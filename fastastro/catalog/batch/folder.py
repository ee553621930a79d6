"""The folder of a resumable run.

Every file appears whole or not at all, and the manifest comes before the parts that it describes.
So whenever the process stops, each part in the folder is a finished piece of the recorded run.
"""

import errno
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import pyarrow as pa
from pyarrow import parquet

from fastastro._core.errors import InputError
from fastastro.catalog.batch.manifest import Manifest
from fastastro.catalog.folders import UNFINISHED
from fastastro.catalog.write import written_whole

MANIFEST = "_manifest.json"
_PART = re.compile(r"part-\d{7}\.parquet")
_DRAFT = re.compile(r"\.[0-9a-f]{32}\.(parquet|json)")


class Folder:
    """A Parquet data set with one part a partition, and its manifest."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def part(self, number: int) -> Path:
        """Where a partition's results go. Readers take the parts in the order of their names."""
        return self.path / f"part-{number:07d}.parquet"

    def manifest(self) -> Manifest | None:
        """The recorded run; None if the folder is empty or missing. Any other is refused."""
        if (self.path / MANIFEST).exists():
            return Manifest.read(self.path / MANIFEST)
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file; name a folder, or a table such as a .parquet")
        for file in self.path.glob("[!.]*"):
            if file.name != UNFINISHED:
                raise InputError(
                    f"{self.path} holds other files, such as {file.name}, and no run of fastastro; "
                    "name a new or empty folder"
                )
        return None

    def is_complete(self, manifest: Manifest) -> bool:
        """Whether the run came to its end, and its parts still have the sizes that they had."""
        return manifest.part_bytes == self._sizes(manifest)

    @property
    def is_marked(self) -> bool:
        """Whether a run is at work here, or stopped before its end."""
        return (self.path / UNFINISHED).exists()

    def finished_parts(self, manifest: Manifest) -> dict[int, Counter[str]]:
        """The statuses in each part that is whole. Any other is deleted, to be made again."""
        found, sizes = {}, self._sizes(manifest)
        for number, (size, final) in enumerate(zip(sizes, manifest.part_bytes or sizes)):
            if size and size == final:
                with suppress(pa.ArrowException, OSError):
                    found[number] = statuses_in(read_part(self.part(number), ["status"]))
            if size is not None and number not in found:
                self.part(number).unlink()
        return found

    def begin(self, manifest: Manifest) -> None:
        """Replace the recorded run. Its parts go first, so that none can pass for the new one's."""
        self._delete(_PART)
        self._record(manifest)

    def add(self, number: int, results: pa.Table) -> None:
        """Save a partition's results."""
        with written_whole(self.part(number)) as draft, draft.open("wb") as file:
            parquet.write_table(results, file, write_page_checksum=True)

    def end(self, manifest: Manifest) -> None:
        """Record that every part is there."""
        manifest.part_bytes = [size or 0 for size in self._sizes(manifest)]
        self._record(manifest)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The lock is on the file that marks the folder as unfinished."""
        is_new = not self.path.exists()
        self.path.mkdir(parents=True, exist_ok=True)
        marker = self.path / UNFINISHED
        with marker.open("ab") as file:
            # A run that ended between our opening and our locking has taken the file away.
            if not (_lock(file) and _is_at(file, marker)):
                raise InputError(
                    f"another run is writing to {self.path}; wait for it, or choose another folder"
                )
            try:
                self._delete(_DRAFT)
                yield
            finally:
                manifest = self.manifest()
                if manifest is None or self.is_complete(manifest):
                    if sys.platform == "win32":  # which cannot delete an open file
                        file.close()
                    marker.unlink()
                if manifest is None and is_new:
                    with suppress(OSError):  # someone else has put a file there
                        self.path.rmdir()

    def _record(self, manifest: Manifest) -> None:
        with written_whole(self.path / MANIFEST) as draft:
            manifest.write(draft)

    def _delete(self, names: re.Pattern[str]) -> None:
        for file in self.path.iterdir():
            if names.fullmatch(file.name):
                file.unlink()

    def _sizes(self, manifest: Manifest) -> list[int | None]:
        parts = map(self.part, range(len(manifest.first_labels)))
        return [part.stat().st_size if part.exists() else None for part in parts]


def read_part(path: Path, columns: list[str] | None = None) -> pa.Table:
    """The rows of a Parquet file of results."""
    with parquet.ParquetFile(pa.OSFile(str(path)), page_checksum_verification=True) as file:
        return file.read(columns)


def statuses_in(results: pa.Table) -> Counter[str]:
    """How many objects have each status."""
    counts = results["status"].value_counts().to_pylist()
    return Counter({each["values"]: each["counts"] for each in counts})


def _is_at(file: IO[bytes], path: Path) -> bool:
    return path.exists() and os.path.samestat(os.fstat(file.fileno()), path.stat())


def _lock(file: IO[bytes]) -> bool:
    """Whether no one else holds the file. The system lets go of it however the process ends."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # some clusters' file systems have no locks at all
        return error.errno not in (errno.EAGAIN, errno.EACCES)
    return True
