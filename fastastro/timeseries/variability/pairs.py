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


def read_edges(edges: Any, unit: Unit | None) -> np.ndarray:
    """The user's edges, in the unit of the times."""
    edges = inputs.setting("edges", edges, unit)
    if edges.ndim != 1 or not 2 <= len(edges) <= _MOST_BINS + 1 or (np.diff(edges) <= 0).any():
        raise InputError(
            f"edges must be 2 to {_MOST_BINS + 1:,} lags that increase; "
            "build them with np.linspace or np.geomspace"
        )
    return edges


def cadence(t: np.ndarray) -> float:
    """The median step between different times, which ascend."""
    steps = np.diff(t)
    return float(np.quantile(steps[steps > 0], 0.5, method="lower"))


def forgiving(edges: np.ndarray, *times: np.ndarray) -> np.ndarray:
    """Edges lowered by the rounding of the times, so that lags on an edge all land above it."""
    largest = max(max(abs(t[0]), abs(t[-1])) for t in times)
    return edges - min(4 * np.spacing(largest), np.diff(edges).min() / 4)


def sum_pairs(
    add_rows: Callable[[Bins, int, int], int],
    n_rows: int,
    edges: np.ndarray,
    n_sums: int,
    workers: int | None,
    stage: str = "",
) -> np.ndarray:
    """Run a kernel over all rows. Returns its sums, with the bins along the last axis."""

    def task(first: int, last: int) -> tuple[int, np.ndarray]:
        bins = Bins(edges, np.zeros((len(edges) - 1, n_sums)), np.zeros(len(edges), np.int64))
        return add_rows(bins, first, last), bins.sums

    return sum_in_rounds(task, n_rows, _ROWS_A_CHUNK, workers, stage).T


def per_pair(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Means, which are NaN in an empty bin."""
    return sums / np.where(counts > 0, counts, np.nan)
