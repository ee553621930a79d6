"""Keep later times, such as an epoch, on the axis that a light curve's own times were put on."""

from datetime import date
from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.containers import unpack
from fastastro._core.errors import InputError
from fastastro._core.inputs import Column
from fastastro._core.units import Unit, with_unit

_DAY = np.timedelta64(1, "D")


class Clock(NamedTuple):
    """The unit of the times and, if they were dates, the one that became day 0."""

    unit: Unit | None
    zero: Any = None

    def read(self, name: str, times: Any) -> np.ndarray:
        """Times of any shape, as numbers on this axis."""
        if not _is_astropy_time(times):
            values, null, _ = unpack(
                name, np.datetime64(times) if isinstance(times, date) else times
            )
            if values.dtype.kind not in "Mm":
                return self._read_numbers(name, times)
            times = (
                values if null is None else np.where(null, np.array("NaT", values.dtype), values)
            )
        if _kind(times) != _kind(self.zero):
            raise InputError(
                f"{name} is of type {_kind(times)} but the data's times are {_kind(self.zero)}; "
                "give both in the same way"
            )
        since = times - self.zero
        days = since.to_value("day") if _is_astropy_time(since) else since / _DAY
        return inputs.setting(name, days)

    def _read_numbers(self, name: str, times: Any) -> np.ndarray:
        if self.zero is not None:  # a Julian date would be taken for days since the first point
            raise InputError(
                f"{name} is a plain number but the data's times are {_kind(self.zero)}; "
                "give both in the same way"
            )
        return inputs.setting(name, times, self.unit)

    def read_one(self, name: str, time: Any) -> float:
        """A single time, as a number on this axis."""
        value = self.read(name, time)
        if value.ndim:
            raise InputError(f"{name} must be one time; got shape {value.shape}")
        return float(value)

    def time_at(self, value: float) -> Any:
        """A number on this axis, as the kind of time that the user gave."""
        if self.zero is None:
            return with_unit(value, self.unit)
        if _is_astropy_time(self.zero):
            return self.zero + with_unit(value, self.unit)
        return self.zero + np.timedelta64(round(value * 86_400e6), "us")


def clock_of(t: Any, times: Column) -> Clock:
    """The clock of ``t``, which `inputs.times` has read into ``times``."""
    if _is_astropy_time(t):
        return Clock(times.unit, t.min() if t.size else None)
    values = unpack("t", t).values
    if values.dtype.kind not in "Mm":
        return Clock(times.unit)
    dates = values if times.null is None else values[~times.null]
    return Clock(None, dates.min() if dates.size else None)


def _is_astropy_time(times: Any) -> bool:
    return hasattr(times, "jd1")


def _kind(times: Any) -> str:
    if times is None:
        return "numbers"
    return type(times).__name__ if _is_astropy_time(times) else times.dtype.type.__name__
