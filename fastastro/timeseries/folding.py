"""Fold a light curve on a period."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy, Rows
from fastastro._core.results import PlottableResult
from fastastro._core.units import unit_power, with_unit
from fastastro.timeseries.grids import read_period
from fastastro.timeseries.sample import Sample, read_sample

_MOST_CYCLES = 1e15  # beyond this a float64 holds no phase


@dataclass(frozen=True, eq=False, repr=False)
class FoldedCurve(PlottableResult):
    """The result of `fold`. Arrays keep the input's length and order, with NaN in dropped rows.

    Attributes
    ----------
    period, epoch : float
        The epoch is the time of phase 0, as the kind of time that was given.
    phase : ndarray
        In cycles, from 0 up to but not including 1.
    cycle : ndarray
        The whole periods since the epoch, which are negative before it.
    y, dy, band : ndarray
        As given. The last two may be None.
    """

    period: Any
    epoch: Any
    phase: np.ndarray
    cycle: np.ndarray
    y: Any
    dy: Any
    band: np.ndarray | None

    _drawn_by = "folding.folded"

    def _columns(self) -> dict[str, Any]:
        names = ("phase", "cycle", "y", "dy", "band")
        return {name: column for name in names if (column := getattr(self, name)) is not None}


def fold(
    t: Any,
    y: Any,
    dy: Any = None,
    *,
    period: Any,
    epoch: Any = None,
    bands: Any = None,
    nan_policy: NanPolicy = "raise",
) -> FoldedCurve:
    """The phase of each point of a light curve.

    Parameters
    ----------
    t : array_like, Quantity or Time
    y : array_like
    dy : array_like or float, optional
        Times, values and their errors.
    period : float or Quantity
        In the unit of ``t``, which is days for a `~astropy.time.Time`.
    epoch : float, Quantity or Time, optional
        The time of phase 0, given as ``t`` is. By default it is the earliest time.
    bands : array_like, optional
        Each row's filter, which the figure shows by colour.
    nan_policy : {"raise", "omit"}
        Whether a NaN or an infinity is an error, or drops its row.

    Returns
    -------
    FoldedCurve
    """
    sample, rows = read_sample(t, y, dy, bands, nan_policy)
    if not len(rows):
        raise InputError("t has no usable rows; give one or more points")
    period = read_period("period", period, sample.clock.unit)
    return fold_sample(sample, rows, period, read_epoch(epoch, sample))


def read_epoch(epoch: Any, sample: Sample) -> float:
    """The time of phase 0, on the axis of the sample's times."""
    return float(sample.t.min()) if epoch is None else sample.clock.read_one("epoch", epoch)


def fold_sample(sample: Sample, rows: Rows, period: float, epoch: float) -> FoldedCurve:
    """`fold`, for input that has been read."""
    cycle, phase = cycle_and_phase(sample.t, period, epoch)
    band, dy = None, None
    if sample.labels is not None:
        band = rows.restore(sample.labels[sample.band], sample.labels.dtype.type())
    if sample.dy is not None:
        dy = with_unit(rows.restore(sample.dy, np.nan), unit_power(sample.unit, 1))
    return FoldedCurve(
        period=with_unit(period, sample.clock.unit),
        epoch=sample.clock.time_at(epoch),
        phase=rows.restore(phase, np.nan),
        cycle=rows.restore(cycle, np.nan),
        y=with_unit(rows.restore(sample.y, np.nan), sample.unit),
        dy=dy,
        band=band,
    )


def cycle_and_phase(t: np.ndarray, period: float, epoch: float) -> tuple[np.ndarray, np.ndarray]:
    """The whole and the fractional part of the periods since the epoch."""
    since = t - epoch
    if np.abs(since).max(initial=0) > _MOST_CYCLES * period:
        raise InputError(
            f"period {period:.3g} makes too many cycles since the epoch to keep their phase; "
            "give it in the unit of t"
        )
    cycle, rest = np.divmod(since, period)  # the remainder is exact, however many cycles
    phase = rest / period
    rounded_up = phase == 1
    return cycle + rounded_up, phase - rounded_up
