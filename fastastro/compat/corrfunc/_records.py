"""Turn pair counts into Corrfunc's record arrays."""

import time
from typing import Any, NamedTuple

import numpy as np

from fastastro.compat.corrfunc._arguments import Bins, Catalog
from fastastro.spatial.pairs import PairCounts


class Totals(NamedTuple):
    """For each bin: the number of pairs as Corrfunc counts them, their weight and separation."""

    npairs: np.ndarray
    weight: np.ndarray
    separation: np.ndarray


def totals_of(found: PairCounts, bins: Bins, auto: Catalog | None) -> Totals:
    """Within the catalog ``auto``, each pair counts twice, and each point with itself once."""
    counts, weight = found.counts, found.weighted
    separation = np.fmax(found.mean_separation, 0.0) * counts  # zero for NaN
    if auto is not None:
        counts, weight, separation = 2 * counts, 2 * weight, 2 * separation
        if bins.edges[0] == 0:
            counts[0] += len(auto.axes[0])
            weight[0] += weight_of_self_pairs(auto)
    return Totals(*(rebin(each, bins) for each in (counts, weight, separation)))


def weight_of_self_pairs(catalog: Catalog) -> float:
    """The summed weight of the pairs of a point with itself."""
    return len(catalog.axes[0]) if catalog.weights is None else np.square(catalog.weights).sum()


def rebin(values: np.ndarray, bins: Bins) -> np.ndarray:
    """Sum values between neighbouring edges into the bins, which may be empty or overlap."""
    if bins.places is None:
        return values
    return np.array([values[first:last].sum() for first, last in bins.places])


def records(letter: str, bins: Bins, totals: Totals, weighted: bool, **more: Any) -> np.ndarray:
    """The result, whose separations are called ``letter``. Averages of nothing are zero."""
    divisor = np.maximum(totals.npairs, 1)
    columns = {
        f"{letter}min": bins.low,
        f"{letter}max": bins.high,
        f"{letter}avg": totals.separation / divisor,
        **more,
        "npairs": totals.npairs,
        "weightavg": totals.weight / divisor if weighted else 0.0,
    }
    dtype = [(name, np.uint64 if name == "npairs" else np.float64) for name in columns]
    result = np.empty(len(divisor), dtype)
    for name, column in columns.items():
        result[name] = column
    return result


def with_time(result: np.ndarray, started: float, c_api_timer: bool) -> Any:
    """The result, and if asked the seconds since `time.perf_counter` gave ``started``."""
    return (result, time.perf_counter() - started) if c_api_timer else result
