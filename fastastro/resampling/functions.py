"""Statistics that are the user's own function."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.parallel import spans
from fastastro._core.units import Unit, unit_of, with_unit, without_unit
from fastastro._kernels import rows as kernels
from fastastro._kernels.jit import is_jitted
from fastastro.resampling.batches import Batch
from fastastro.resampling.intervals import influence_norms

MOST_JACKKNIFE_PARTS = 1000
_ROWS_AT_ONCE = 1 << 18


def name_of(statistic: str | Callable) -> str:
    """What to call a statistic in results and messages."""
    name = statistic if isinstance(statistic, str) else getattr(statistic, "__name__", "")
    return name if name.isidentifier() else "statistic"


@dataclass
class Function:
    """A function of one array a column. It gets Quantities, unless it is compiled."""

    function: Callable
    units: Sequence[Unit | None]
    returned_unit: Unit | None = None  # known once it has been called

    @property
    def is_compiled(self) -> bool:
        return is_jitted(self.function)

    def threads(self, workers: int) -> int:
        """How many threads may call it: Python code may not be safe on several."""
        return workers if self.is_compiled else 1

    def of(self, columns: Sequence[np.ndarray]) -> float:
        """The function of these columns. It may overwrite them, and gets copies."""
        return self._call([column.copy() for column in columns])

    def of_rows(self, columns: Sequence[np.ndarray], rows: Sequence[np.ndarray]) -> np.ndarray:
        """The function of ``columns[c][rows[c][r]]``, for each ``r``."""
        out = np.empty(len(rows[0]))
        if self.is_compiled:
            scratch = tuple(np.empty(chosen.shape[1]) for chosen in rows)
            # Compiled code raises where NumPy gives NaN: those rows then go one by one.
            with suppress(ZeroDivisionError):
                kernels.apply(self.function, tuple(columns), tuple(rows), scratch, out)
                return out
        for r, chosen in enumerate(zip(*rows)):
            out[r] = self._call(list(map(np.take, columns, chosen)))
        return out

    def _call(self, arguments: list[np.ndarray]) -> float:
        if not self.is_compiled:
            arguments = list(map(with_unit, arguments, self.units))
        value: Any = np.nan
        with np.errstate(all="ignore"), suppress(ZeroDivisionError):  # the caller judges a NaN
            value = self.function(*arguments)
        if isinstance(value, float):
            return value
        if unit_of(value) is not None:
            self.returned_unit = value.unit if self.returned_unit is None else self.returned_unit
            value = value.to(self.returned_unit)
        return _one_number(value)


def _one_number(value: Any) -> float:
    number = np.asarray(without_unit(value))
    if number.ndim or number.dtype.kind not in "biuf":
        raise InputError(
            f"statistic must return one real number, but returned {type(value).__name__} of "
            f"shape {number.shape}; resample one number a call"
        )
    return np.nan if np.ma.is_masked(value) else float(number.item())


@dataclass(frozen=True)
class Custom:
    """A `Function` as a statistic of the bootstrap. It takes batches of a single group."""

    function: Function
    paired: bool

    def unit(self, units: Sequence[Unit | None]) -> Unit | None:
        return self.function.returned_unit

    def costs(self, sizes: np.ndarray) -> np.ndarray:
        """The work of one resample of each group: a guess, on the high side."""
        return 16 * sizes + 4096

    def prepare(self, batches: list[Batch]) -> list[Batch]:
        return batches

    def resample(self, batches: list[Batch], start: int, stop: int) -> np.ndarray:
        """The statistic in each of these resamples, as a row."""
        rows = [np.empty((stop - start, batch.offsets[-1]), np.int64) for batch in batches]
        for batch, drawn in zip(batches, rows):
            kernels.draw_with_replacement(batch.keys[0], start, drawn)
        values = self._of_rows(batches, rows)
        return np.where(np.isfinite(values), values, np.nan)[np.newaxis]

    def estimate(self, batches: list[Batch], jackknife: bool) -> tuple[np.ndarray, np.ndarray]:
        """The statistic, and its `influence_norms` if the ``jackknife`` is wanted."""
        estimate = self.function.of([column for batch in batches for column in batch.columns])
        norms = np.zeros((len(batches), 2, 1))
        if jackknife and np.isfinite(estimate):
            for k in range(len(batches)):
                left_out = self._jackknife(batches, k)
                norms[k] = influence_norms(left_out, np.array([0, len(left_out)]))
        return np.array([estimate]), norms

    def _jackknife(self, batches: list[Batch], k: int) -> np.ndarray:
        """The statistic without each part of sample ``k``: a row or, of many, a random share.

        A thousand parts cost a tenth of the default resamples, where one a row would be quadratic.
        """
        sizes = [int(batch.offsets[-1]) for batch in batches]
        count = min(sizes[k], MOST_JACKKNIFE_PARTS)
        part_of_row = np.random.default_rng(batches[k].keys[0]).permutation(sizes[k]) % count
        larger = sizes[k] % count  # so many parts have one more row, and go apart from the rest
        left_out = []
        for parts in (np.arange(larger), np.arange(larger, count)):
            for start, stop in spans(len(parts), _ROWS_AT_ONCE // sum(sizes) + 1):
                rows = [np.tile(np.arange(size), (stop - start, 1)) for size in sizes]
                kept = part_of_row != parts[start:stop, np.newaxis]
                rows[k] = rows[k][kept].reshape(stop - start, -1)
                left_out.append(self._of_rows(batches, rows))
        return np.concatenate(left_out)

    def _of_rows(self, batches: list[Batch], rows: list[np.ndarray]) -> np.ndarray:
        columns = [column for batch in batches for column in batch.columns]
        shared = [chosen for batch, chosen in zip(batches, rows) for _ in batch.columns]
        return self.function.of_rows(columns, shared)
