"""A clock that runs only while the detector is on."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._core.containers import table_columns
from fastastro._core.errors import InputError
from fastastro.timeseries.clock import Clock


class LiveTime(NamedTuple):
    """Good time intervals, ascending and apart."""

    starts: np.ndarray
    stops: np.ndarray

    @property
    def total(self) -> float:
        return float(self._elapsed_at_starts()[-1])

    def covers(self, t: np.ndarray) -> np.ndarray:
        """Which times lie in an interval, or on its boundary."""
        return (t >= self.starts[0]) & (t <= self.stops[self._latest(t)])

    def elapsed(self, t: np.ndarray) -> np.ndarray:
        """The live time up to each of the covered times ``t``."""
        latest = self._latest(t)
        return self._elapsed_at_starts()[latest] + (t - self.starts[latest])

    def time_at(self, elapsed: np.ndarray) -> np.ndarray:
        """The inverse of `elapsed`."""
        at_starts = self._elapsed_at_starts()[:-1]
        latest = np.searchsorted(at_starts, elapsed, side="right") - 1
        return self.starts[latest] + (elapsed - at_starts[latest])

    def on_ticks(self, t: np.ndarray) -> "LiveTime":
        """The intervals, with ends that allow for a coarse clock. ``t`` ascends, and is covered.

        Repeated times betray a clock that ticks. The events of an interval's first and last tick
        arrived during a whole tick, wherever in it they were stamped.
        """
        steps = np.diff(t)
        if steps.all():
            return self
        steps = steps[steps > 0]
        # Two chips that are read in turn make short and long steps, so a tick is the mean of two.
        tick = (steps[:-1] + steps[1:]).min() / 2 if len(steps) > 1 else steps[0]
        low, high = t.searchsorted(self.starts), t.searchsorted(self.stops, side="right")
        first, last = t[np.minimum(low, len(t) - 1)], t[high - 1]
        near = np.where(high > low, 1.001 * tick, -np.inf)
        starts = np.where(first - self.starts <= near, first - tick / 2, self.starts)
        return _union(starts, np.where(self.stops - last <= near, last + tick / 2, self.stops))

    def _latest(self, t: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.starts, t, side="right") - 1

    def _elapsed_at_starts(self) -> np.ndarray:
        return np.r_[0.0, np.cumsum(self.stops - self.starts)]


def read_intervals(intervals: Any, clock: Clock) -> LiveTime:
    """The union of ``(start, stop)`` pairs, given in any order or as a table of two columns."""
    columns = table_columns(intervals)
    if columns is None:
        pairs = np.atleast_2d(clock.read("intervals", intervals))
    else:
        pairs = np.column_stack([clock.read("intervals", column) for column in columns])
    if pairs.shape[1:] != (2,) or not len(pairs) or (pairs[:, 1] < pairs[:, 0]).any():
        raise InputError("intervals must be (start, stop) pairs, none reversed; give one a row")
    return _union(*pairs.T)


def _union(starts: np.ndarray, stops: np.ndarray) -> LiveTime:
    order = np.argsort(starts)
    starts, stops = starts[order], np.maximum.accumulate(stops[order])
    apart = starts[1:] > stops[:-1]
    return LiveTime(starts[np.r_[True, apart]], stops[np.r_[apart, True]])
