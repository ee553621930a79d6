"""Rows truncated on one side, in the terms of the kernels: times, each at least its bound."""

from typing import NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._kernels.truncation import RiskSets
from fastastro.survival.bounds import Bounds


class Truncated(NamedTuple):
    """Rows in order of time, and of bound where times tie. ``order`` put them so."""

    times: np.ndarray
    bounds: np.ndarray
    ceiling: float  # the time that no row could exceed
    negated: bool
    order: np.ndarray


def one_sided(values: inputs.Column, bounds: Bounds, rows: inputs.Rows) -> Truncated:
    """Negate the values if it is their high bounds that matter.

    A bound that all rows share only says where the distribution is cut off, and needs no care.
    """
    if len(rows) < 2:
        raise InputError(f"values has {len(rows)} usable rows; give at least 2")
    low, high = bounds.take(rows, values)
    low_varies, high_varies = ((end != end[0]).any() for end in (low, high))
    if low_varies and high_varies:
        raise InputError(
            "truncation varies from row to row at both ends, but this method takes one; cut the "
            "sample so that one end is common, or use fit_distribution or vmax_luminosity_function"
        )
    negated = bool(high_varies or (low[0] == -np.inf and high[0] < np.inf))
    times, least = (-rows.take(values), -high) if negated else (rows.take(values), low)
    order = np.argsort(times)
    if (np.diff(times[order]) == 0).any():  # so that resamples do not depend on the rows' order
        order = np.lexsort((least, times))
    ceiling = -low[0] if negated else high[0]
    return Truncated(times[order], least[order], ceiling, negated, order)


def risk_sets(times: np.ndarray, bounds: np.ndarray) -> RiskSets:
    """The risk set of each distinct one of the ascending ``times``."""
    leaving = np.flatnonzero(np.concatenate([[True], times[1:] != times[:-1], [True]]))
    by_bound = np.argsort(bounds)
    entered = np.searchsorted(bounds[by_bound], times[leaving[:-1]], "right")
    return RiskSets(by_bound, np.append(0, entered), leaving)


def at_risk(sets: RiskSets) -> np.ndarray:
    """The size of each risk set."""
    return sets.entering[1:] - sets.leaving[:-1]
