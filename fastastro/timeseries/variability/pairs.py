"""Bins of lag, and sums over the pairs in them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.budget import sum_in_rounds
from fastastro._core.errors import InputError
from fastastro._core.units import Unit
from fastastro._kernels.variability.lags import Bins

_MOST_BINS = 10**6
_ROWS_A_CHUNK = 2**15
_JITTER = 1e-4  # the most that rounding is taken to change a step, as a share of it


def read_lags(name: str, lags: Any, unit: Unit | None) -> np.ndarray:
    """The user's lags, or edges of bins of lag, in the unit of the times."""
    lags = inputs.setting(name, lags, unit)
    if lags.ndim != 1 or not 2 <= len(lags) <= _MOST_BINS + 1 or (np.diff(lags) <= 0).any():
        raise InputError(
            f"{name} must be 2 to {_MOST_BINS + 1:,} values that increase; "
            "build them with np.linspace or np.geomspace"
        )
    return lags


def cadence(t: np.ndarray) -> float:
    """The median step between different times, which ascend."""
    steps = np.diff(t)
    return float(np.quantile(steps[steps > 0], 0.5, method="lower"))


def forgiving(edges: np.ndarray, *times: np.ndarray) -> np.ndarray:
    """Edges lowered by the rounding of the times, so that lags on an edge all land above it."""
    margin = min(max(map(rounding, times)), np.diff(edges).min() / 4)
    return edges - np.where(edges > 0, np.minimum(margin, edges / 2), margin)


def rounding(t: np.ndarray) -> float:
    """How far a lag may be off. Even steps also show a rounding that the times had before."""
    steps, step = np.diff(t), cadence(t)
    even = steps[np.abs(steps - step) < _JITTER * step]
    earlier = 2 * np.ptp(even) if 2 * len(even) > len(steps) else 0.0
    return max(4 * np.spacing(max(abs(t[0]), abs(t[-1]))), earlier)


def sum_pairs(
    add_rows: Callable[[Bins, int, int], int],
    n_rows: int,
    edges: np.ndarray,
    n_sums: int,
    workers: int | None,
) -> np.ndarray:
    """Run a kernel over all rows. Returns its sums, with the bins along the last axis."""

    def task(first: int, last: int) -> tuple[int, np.ndarray]:
        bins = Bins(edges, np.zeros((len(edges) - 1, n_sums)), np.zeros(len(edges), np.int64))
        return add_rows(bins, first, last), bins.sums

    return sum_in_rounds(task, n_rows, _ROWS_A_CHUNK, workers, "Pairs").T


def per_pair(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Means, which are NaN in an empty bin."""
    return sums / np.where(counts > 0, counts, np.nan)
