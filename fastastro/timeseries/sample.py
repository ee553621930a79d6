"""One light curve as the user gave it: checked, but in its own units."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.inputs import NanPolicy, Rows
from fastastro._core.units import Unit
from fastastro._kernels.lomb_scargle.curve import copy_if_usable
from fastastro.timeseries.clock import Clock, clock_of
from fastastro.timeseries.curves import is_plain_column, read_columns, refuse_bad_errors

_BARE_NUMBERS = Clock(None)


class Sample(NamedTuple):
    """The usable rows, which share no memory with the input."""

    t: np.ndarray
    y: np.ndarray
    dy: np.ndarray | None
    band: np.ndarray | None  # each row's index into the labels
    labels: np.ndarray | None  # of the bands, ascending
    clock: Clock
    unit: Unit | None  # of y

    def rows_by_band(self) -> list[np.ndarray]:
        """The rows of each band. With no bands, all rows are one."""
        if self.band is None:
            return [np.arange(len(self.t))]
        return np.split(np.argsort(self.band, kind="stable"), np.bincount(self.band).cumsum()[:-1])


def read_sample(t: Any, y: Any, dy: Any, bands: Any, nan_policy: NanPolicy) -> tuple[Sample, Rows]:
    """The sample, and which of the input's rows it holds."""
    if bands is None and nan_policy in ("raise", "omit") and (plain := _plain_sample(t, y, dy)):
        return plain, Rows(len(t), None)
    times, values, errors = read_columns(t, y, dy)
    names = inputs.optional(inputs.labels, "bands", bands)
    rows = inputs.usable_rows(times, values, errors, names, nan_policy=nan_policy)
    refuse_bad_errors(errors, rows)
    labels, band = (None, None) if names is None else np.unique(rows.take(names), False, True)
    sample = Sample(
        t=rows.take(times).copy(),
        y=rows.take(values).copy(),
        dy=None if errors is None else rows.take(errors).copy(),
        band=band,
        labels=labels,
        clock=clock_of(t, times),
        unit=values.unit,
    )
    return sample, rows


def _plain_sample(t: Any, y: Any, dy: Any) -> Sample | None:
    """The sample of faultless float arrays, in a tenth of the time that any input takes."""
    if not (is_plain_column(t) and is_plain_column(y)):
        return None
    errors = np.ones(len(t)) if dy is None else dy
    if not (is_plain_column(errors) and len(t) == len(y) == len(errors)):
        return None
    copy = np.empty((3, len(t)))
    if not copy_if_usable(t, y, errors, copy):
        return None
    return Sample(
        copy[0], copy[1], None if dy is None else copy[2], None, None, _BARE_NUMBERS, None
    )
