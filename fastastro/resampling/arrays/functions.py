"""A user's function of arrays, called on many resamples at once or on one after another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.options import whole_number
from fastastro._core.units import Unit, unit_of
from fastastro.resampling.functions import ROWS_AT_ONCE


@dataclass
class ArrayFunction:
    """A statistic. If it is ``vectorized`` it takes ``axis``, and up to ``batch`` resamples."""

    function: Callable
    vectorized: bool
    batch: int | None
    unit: Unit | None = None  # of what it returns, known once it has been called

    def at_once(self, samples: Sequence[np.ndarray]) -> int:
        """How many resamples go in one call: by default, as many as stay in the cache."""
        if self.batch is not None:
            return whole_number("batch", self.batch)
        return ROWS_AT_ONCE // max(sum(sample.size for sample in samples), 1) + 1

    def of_data(self, samples: Sequence[np.ndarray]) -> np.ndarray:
        """The statistic of each slice. The function gets copies, which it may overwrite."""
        return self.of([sample.copy() for sample in samples])

    def of(self, arrays: Sequence[np.ndarray]) -> np.ndarray:
        """The statistic along the last axis. Any axes of its own come first."""
        if self.vectorized:
            return self._numbers(self.function(*arrays, axis=-1))
        tables = [np.require(each, requirements="W").reshape(-1, each.shape[-1]) for each in arrays]
        returned: Any = list(map(self.function, *tables))
        if returned and unit_of(returned[0]) is not None:
            returned = np.stack(returned)
        values = self._numbers(returned)
        return np.moveaxis(values, 0, -1).reshape(values.shape[1:] + arrays[0].shape[:-1])

    def _numbers(self, returned: Any) -> np.ndarray:
        if hasattr(returned, "to_value"):
            self.unit = returned.unit if self.unit is None else self.unit
            returned = returned.to_value(self.unit)
        return _real(returned)


def check_shape(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """``values``, if a statistic gave them the ``shape`` that its value on the data implies."""
    if values.shape != shape:
        raise InputError(
            f"statistic returned shape {values.shape} for a batch of resamples, not {shape}; "
            "have it reduce along axis, or pass vectorized=False"
        )
    return values


def _real(returned: object) -> np.ndarray:
    values = np.asanyarray(returned)
    if values.dtype == object and all(isinstance(value, Real) for value in values.flat):
        return values.astype(float)
    if values.dtype.kind not in "biuf":
        raise InputError(f"statistic must return real numbers, but returned {values.dtype}")
    if np.ma.is_masked(values):
        return np.asarray(np.ma.filled(values.astype(float), np.nan))
    return np.asarray(values)
