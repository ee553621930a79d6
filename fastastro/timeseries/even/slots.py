"""Find the regular grid that a set of times lies on."""

import numpy as np

from fastastro._core.errors import InputError

_JITTER = 0.1  # how far a time may lie from its slot, in steps
_DRIFT = 2e-4  # in the step: barycentric times run fast or slow by the Earth's v / c of 1e-4
_MOST_SLOTS_A_ROW = 100
_UNEVEN = (
    "bin the series, or use the methods for uneven times: lomb_scargle, discrete_correlation "
    "and structure_function"
)


def find_slots(t: np.ndarray, dt: float | None) -> tuple[float, np.ndarray]:
    """The step, and how many of them each time lies after the earliest."""
    order = np.argsort(t, kind="stable")
    elapsed = t[order] - t[order[0]]
    intervals = np.diff(elapsed)
    apart = intervals[intervals > 2 * np.spacing(np.abs(t).max())]
    if not len(apart):
        raise InputError("t holds one time alone; give each row its own")
    step = apart[apart < 1.5 * apart.min()].mean() if dt is None else dt
    cure = f"{'give' if dt is None else 'check'} dt, {_UNEVEN}"
    if elapsed[-1] > _MOST_SLOTS_A_ROW * len(t) * step:
        raise InputError(
            f"t is not evenly spaced: it fills under 1 in {_MOST_SLOTS_A_ROW} steps of "
            f"{step:.6g}; {cure}"
        )
    if dt is None:
        step = _refined(step, elapsed, intervals)
    counted = _counted(intervals, step)
    offsets = elapsed / step - counted
    if not _only_drifts(offsets, counted):
        raise InputError(
            f"t is not evenly spaced: it strays {np.ptp(offsets) / 2:.2g} steps from a grid of "
            f"step {step:.6g}; {cure}"
        )
    slots = np.empty(len(t), np.intp)
    slots[order] = counted
    return float(step), slots


def _counted(intervals: np.ndarray, step: float) -> np.ndarray:
    """Counting interval by interval keeps a small error in the step from adding up."""
    return np.concatenate([[0], np.cumsum(np.rint(intervals / step))])


def _refined(step: float, elapsed: np.ndarray, intervals: np.ndarray) -> float:
    """The least-squares step. Short gaps are bridged first, to count the long ones rightly."""
    longest = 1.5 * step
    while True:
        stretch = np.concatenate([[0], np.cumsum(intervals > longest)])
        counted = _counted(intervals, step)
        centred = counted - (np.bincount(stretch, counted) / np.bincount(stretch))[stretch]
        step += centred @ (elapsed - step * counted) / (centred @ centred)
        if not stretch[-1]:
            return step
        longest = 4 * intervals[intervals > longest].min()


def _only_drifts(offsets: np.ndarray, counted: np.ndarray) -> bool:
    """Whether the times' offsets from their slots change by no more than jitter and slow drift."""
    return np.ptp(offsets) <= 2 * _JITTER or all(
        np.all(
            np.abs(offsets[rows:] - offsets[:-rows])
            <= 2 * _JITTER + _DRIFT * (counted[rows:] - counted[:-rows])
        )
        for rows in 2 ** np.arange((len(offsets) - 1).bit_length())
    )
