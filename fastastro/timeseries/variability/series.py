"""Read measurements into time order."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.inputs import Column, NanPolicy
from fastastro._core.units import Unit, unit_power
from fastastro.timeseries.clock import Clock, clock_of
from fastastro.timeseries.curves import refuse_bad_errors


class Series(NamedTuple):
    """Measurements in an order that does not depend on the order of the input's rows."""

    t: np.ndarray
    y: np.ndarray
    dy: np.ndarray | None
    time_unit: Unit | None
    unit: Unit | None


def read_series(
    times: Column, y: Any, dy: Any, nan_policy: NanPolicy, *, prefix: str = "", fewest: int = 2
) -> Series:
    """The usable rows, at ``fewest`` different times or more. ``prefix`` opens the names."""
    values = inputs.numbers(f"{prefix}y", y)
    errors = inputs.one_or_each_in(f"{prefix}dy", dy, times, unit_power(values.unit, 1))
    rows = inputs.usable_rows(times, values, errors, nan_policy=nan_policy)
    refuse_bad_errors(errors, rows)
    t, y, dy = in_time_order(rows.take(times), rows.take(values), rows.take(errors))
    require_times(times.name, t, fewest)
    return Series(t, y, dy, times.unit, values.unit)


def in_time_order(t: np.ndarray, *others: np.ndarray | None) -> list[Any]:
    """The columns sorted by time, and at a repeated time by their values."""
    given = [column for column in others if column is not None]
    if not given:
        return [np.sort(t), *others]
    order = np.argsort(t, kind="stable")
    if not np.diff(t[order]).all():
        order = np.lexsort((*given, t))
    return [None if column is None else column[order] for column in (t, *others)]


def first_at_each_time(t: np.ndarray) -> np.ndarray:
    """The row at which each different value of an ascending ``t`` first occurs."""
    return np.flatnonzero(np.diff(t, prepend=-np.inf))


def require_times(name: str, t: np.ndarray, fewest: int) -> None:
    """Raise unless an ascending ``t`` holds that many different values."""
    if np.count_nonzero(np.diff(t)) + 1 < fewest:
        raise InputError(f"{name} has fewer than {fewest} different times; give more points")


def read_two_series(first: tuple, other: tuple, nan_policy: NanPolicy) -> tuple[Series, Series]:
    """Two triples ``(t, y, dy)`` on one clock. Without other times, the two share ``t``."""
    (t, y, dy), (other_t, other_y, other_dy) = first, other
    if other_y is None:
        raise InputError("other_y is missing; give the values of the second series")
    times = inputs.times("t", t)
    series = read_series(times, y, dy, nan_policy, fewest=3)
    if other_t is not None:
        times = _read_other_times(other_t, clock_of(t, times))
    return series, read_series(times, other_y, other_dy, nan_policy, prefix="other_", fewest=3)


def _read_other_times(other_t: Any, clock: Clock) -> Column:
    """Dates are read as days since their own first, which is not that of the first series."""
    times = inputs.times("other_t", other_t)
    zero = clock_of(other_t, times).zero
    offset = clock.read_one("other_t", 0.0 if zero is None else zero)
    times = times.to(clock.unit)
    return replace(times, values=times.values + offset)
