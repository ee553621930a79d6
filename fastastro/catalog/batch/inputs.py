"""Tell whether an input is still the one that a run began with.

Files that have kept their stamps are unchanged. A copy or a touch changes the stamps alone, so then
the checksum of the rows decides.
"""

import os
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Stamps: TypeAlias = dict[str, list[int]]

# How much of a stamp to compare. A program can set the time of writing, but not the one after it.
SIZE, WRITTEN, WHOLE = 1, 2, 3


def stamps(files: Sequence[Path]) -> Stamps:
    """Each file's size and times of change, by its path below the folder that they share."""
    paths = [file.absolute() for file in files]
    shared = os.path.commonpath({path.parent for path in paths})
    return {
        path.relative_to(shared).as_posix(): [about.st_size, about.st_mtime_ns, about.st_ctime_ns]
        for path, about in zip(paths, map(os.stat, paths))
    }


def changes(before: Stamps, now: Stamps, compared: int) -> Iterator[str]:
    """How two sets of stamps differ, in words."""
    both = before.keys() & now.keys()
    found = {
        "added": now.keys() - both,
        "removed": before.keys() - both,
        "altered": {name for name in both if before[name][:compared] != now[name][:compared]},
    }
    for change, names in found.items():
        if names:
            others = f" and {len(names) - 1:,} more were" if len(names) > 1 else " was"
            yield f"the input {min(names)}{others} {change}"


class Checksum:
    """Of a table's cells and units, however its rows are cut into batches."""

    def __init__(self, units: Mapping[str, Any]) -> None:
        self._units = sorted((role, str(unit)) for role, unit in units.items())
        self._sums: defaultdict[tuple[str, str], int] = defaultdict(int)
        self._n_rows = 0

    def __str__(self) -> str:
        return sha256(repr((self._units, sorted(self._sums.items()))).encode()).hexdigest()[:16]

    def add(self, rows: pa.Table) -> None:
        """Take in the next rows."""
        for name, column in zip(rows.column_names, rows.columns):
            if column.null_count:
                self._add(name, "nulls", self._n_rows + np.flatnonzero(column.is_null()))
                column = column.drop_null()
            for cells in filter(len, column.chunks):
                if pa.types.is_string(cells.type):
                    self._add(name, "lengths", np.asarray(pc.binary_length(cells)))
                    whole = pa.ListArray.from_arrays([0, len(cells)], cells)
                    self._add(name, "cells", pc.binary_join(whole, "")[0].as_buffer())
                else:
                    self._add(name, "cells", np.asarray(cells))
        self._n_rows += len(rows)

    def _add(self, name: str, part: str, content: Any) -> None:
        self._sums[name, part] = zlib.crc32(content, self._sums[name, part])
