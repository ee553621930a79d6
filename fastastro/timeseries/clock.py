"""Keep later times, such as an epoch, on the axis that a light curve's own times were put on."""

import math
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.containers import is_astropy_time, unpack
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
        if isinstance(times, date):
            times = np.datetime64(times)
        # Beside dates, a plain number could be a JD, an MJD or the days since the first point.
        if (given := _kind(name, times)) != (expected := _kind(name, self.zero)):
            raise InputError(
                f"{name} is given as {given} but the data's times as {expected}; "
                "give both in the same way"
            )
        if self.zero is None:
            return inputs.setting(name, times, self.unit)
        if is_astropy_time(times):
            return inputs.setting(name, (times - self.zero).to("day"), self.unit)
        values, null, _ = unpack(name, times)
        (day, rest), (first_day, first_rest) = _day_and_rest(values), _day_and_rest(self.zero)
        days = (day - first_day) / _DAY + (rest - first_rest)
        return inputs.setting(name, days if null is None else np.where(null, np.nan, days))

    def read_one(self, name: str, time: Any) -> float:
        """A single time, as a number on this axis."""
        if self.zero is None and type(time) is float and math.isfinite(time):
            return time
        value = self.read(name, time)
        if value.ndim:
            raise InputError(f"{name} must be one time; got shape {value.shape}")
        return float(value)

    def time_at(self, value: float) -> Any:
        """A number on this axis, as the kind of time that the user gave."""
        if self.zero is None:
            return with_unit(value, self.unit)
        if is_astropy_time(self.zero):
            return self.zero + with_unit(value, self.unit)
        zero = self.zero.astype(f"{self.zero.dtype.kind}8[us]")
        return zero + np.timedelta64(round(value * 86_400e6), "us")


def clock_of(t: Any, times: Column) -> Clock:
    """The clock of ``t``, which `inputs.times` has read into ``times``."""
    if is_astropy_time(t):
        return Clock(times.unit, t.min() if t.size else None)
    values = unpack("t", t).values
    if values.dtype.kind not in "Mm":
        return Clock(times.unit)
    dates = values if times.null is None else values[~times.null]
    return Clock(None, dates.min() if dates.size else None)


def _kind(name: str, times: Any) -> str:
    if is_astropy_time(times):
        return type(times).__name__
    dtype = unpack(name, times).values.dtype
    return dtype.type.__name__ if dtype.kind in "Mm" else "numbers"


def _day_and_rest(dates: Any) -> tuple[Any, Any]:
    """Whole days apart, because nanoseconds silently overflow beyond three centuries."""
    day = dates.astype(f"{dates.dtype.kind}8[D]")
    return day, (dates - day) / _DAY
