"""Share out the memory that a run may use. The figures are measured peaks, with a margin."""

import math
import re
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from fastastro._core.errors import InputError

MEMORY = "2GB"
SHORT_RUN = 24e6  # bytes, which sort within the cache

_FEWEST_ROWS = 40_000  # that there must be room for
_LIBRARIES = 430e6  # Python, the imports, the compiler, and what reading leaves behind
_A_FILE = 4000  # bytes, for its name and its columns
_A_ROW = 400  # bytes, while it is worked on
_A_THREAD = 15e6  # the kernels' own work space
_COPIES_IN_SORTING = 5
_LONGEST_RUN = 128e6  # bytes. A longer one would keep Ctrl-C waiting
_MOST_SORTERS = 4  # which keep up with the one thread that reads
_HELD_SHARE = 0.2
_PREFIXES = "kmgt"


@dataclass(frozen=True)
class Budget:
    """The ``total`` bytes of a process that reads ``n_files``. Each thread needs ``scratch``."""

    total: float
    scratch: float = 0.0
    n_files: int = 0

    def __post_init__(self) -> None:
        self.require(_FEWEST_ROWS)

    def require(self, rows: int) -> None:
        """Refuse a total in which a partition of so many rows cannot be worked on."""
        if self.total < (least := self.needed_for(rows)):
            fewer = ", or ask for fewer frequencies or resamples" if self.scratch > 1e8 else ""
            raise InputError(
                f"memory is {self.total / 1e6:,.0f}MB, too little for this run and the libraries "
                f"that it loads; give --memory {in_megabytes(least)} or more{fewer}"
            )

    def needed_for(self, rows: int) -> float:
        """The least total in which so many rows can be worked on together."""
        return self._fixed + (rows * _A_ROW + _A_THREAD + self.scratch) / (1 - _HELD_SHARE)

    @property
    def most_rows(self) -> int:
        """The rows of the largest partition that fits."""
        return int((self._for_work - _A_THREAD - self.scratch) / _A_ROW)

    @property
    def held_bytes(self) -> float:
        """The room for sorted rows that wait their turn."""
        return _HELD_SHARE * (self.total - self._fixed)

    def sorters(self, threads: int) -> tuple[int, float]:
        """How many runs to sort while the next is read, and the most bytes of one."""
        count = int(self._for_work / (_COPIES_IN_SORTING * SHORT_RUN))
        count = max(min(count, threads, _MOST_SORTERS), 1)
        return count, min(self._for_work / (1 + count * _COPIES_IN_SORTING), _LONGEST_RUN)

    def lanes(self, rows: int, threads: int, most: int) -> tuple[int, int]:
        """How many partitions of this size to work on at once, and with how many threads each."""
        per_thread = _A_THREAD + self.scratch
        count = max(min(most, threads, int(self._for_work / (rows * _A_ROW + per_thread))), 1)
        threads = max(min(threads, int((self._for_work - count * rows * _A_ROW) / per_thread)), 1)
        each = math.ceil(threads / count)
        return threads // each, each

    def in_flight(self, sizes: np.ndarray) -> int:
        """How many partitions of these bytes may be on their way to a cluster, as two copies."""
        return max(int(np.cumsum(2 * np.sort(sizes)[::-1]).searchsorted(self._for_work)), 1)

    @property
    def _fixed(self) -> float:
        return _LIBRARIES + _A_FILE * self.n_files

    @property
    def _for_work(self) -> float:
        return (1 - _HELD_SHARE) * (self.total - self._fixed)


def read_memory(memory: Any) -> float:
    """Bytes, from a whole number of them or from text such as ``"2GB"`` and ``"1.5 GiB"``."""
    if isinstance(memory, Real) and 0 < float(memory) < math.inf:
        return float(memory)
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) *([kmgt])(i?)b?", str(memory).strip().lower())
    if not match:
        raise InputError(f"memory must be a size with a unit, such as 2GB or 800MB; got {memory!r}")
    return float(match[1]) * (1024 if match[3] else 1000) ** (_PREFIXES.index(match[2]) + 1)


def in_megabytes(size: float) -> str:
    """A size as the option takes it, rounded up to a round number."""
    return f"{10 * math.ceil(size / 1e7)}MB"
