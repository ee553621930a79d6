"""Turn pair counts into Corrfunc's record arrays."""

import time
from typing import Any, NamedTuple

import numpy as np

from fastastro.compat.corrfunc._arguments import Bins, Catalog
from fastastro.spatial.pairs import PairCounts
from fastastro.spatial.redshift_pairs import RedshiftSpacePairCounts


class Totals(NamedTuple):
    """For each bin: the number of pairs as Corrfunc counts them, their weight and separation."""

    npairs: np.ndarray
    weight: np.ndarray
    separation: np.ndarray


def totals_of(
    found: PairCounts | RedshiftSpacePairCounts,
    bins: Bins,
    auto: Catalog | None,
    weigh_self: bool = True,
) -> Totals:
    """Within the catalog ``auto``, each pair counts twice, and each point with itself once.

    Corrfunc's counters in two directions leave out the weight of those last pairs.
    """
    counts, weight = found.counts, found.weighted
    separation = np.fmax(found.mean_separation, 0.0) * counts  # zero for NaN
    if auto is not None:
        counts, weight, separation = 2 * counts, 2 * weight, 2 * separation
        if bins.edges[0] == 0:
            counts.flat[0] += len(auto.axes[0])
            weight.flat[0] += _weight_of_self_pairs(auto) if weigh_self else 0
    return Totals(*(rebin(each, bins) for each in (counts, weight, separation)))


def excess_of(totals: Totals, at_random: np.ndarray, bins: Bins, catalog: Catalog) -> np.ndarray:
    """ξ, from the weight expected of distinct points. A bin from zero expects self-pairs too."""
    if bins.edges[0] == 0:
        at_random[0] += _weight_of_self_pairs(catalog)
    expected = rebin(at_random, bins)
    return totals.weight / np.where(expected == 0, np.nan, expected) - 1


def _weight_of_self_pairs(catalog: Catalog) -> float:
    return len(catalog.axes[0]) if catalog.weights is None else np.square(catalog.weights).sum()


def rebin(values: np.ndarray, bins: Bins) -> np.ndarray:
    """Sum values between neighbouring edges into the bins, which may be empty or overlap."""
    if bins.places is None:
        return values
    return np.array([values[first:last].sum(axis=0) for first, last in bins.places])


def records(
    letter: str, bins: Bins, totals: Totals, weighted: bool, average: str = "", **more: Any
) -> np.ndarray:
    """The result, whose separations are called ``letter``, and their mean maybe ``average``."""
    separation, weight = averages(totals, weighted)
    ends = {f"{letter}min": bins.low, f"{letter}max": bins.high}
    means = {average or f"{letter}avg": separation}
    return as_records({**ends, **means, **more, "npairs": totals.npairs, "weightavg": weight})


def averages(totals: Totals, weighted: bool) -> tuple[np.ndarray, Any]:
    """The mean separation and weight of each bin's pairs. Averages of nothing are zero."""
    divisor = np.maximum(totals.npairs, 1)
    return totals.separation / divisor, totals.weight / divisor if weighted else 0.0


def as_records(columns: dict[str, Any]) -> np.ndarray:
    """The columns in Corrfunc's types, each broadcast to the shape of ``npairs``."""
    dtype = [(name, np.uint64 if name == "npairs" else np.float64) for name in columns]
    result = np.empty(columns["npairs"].shape, dtype)
    for name, column in columns.items():
        result[name] = column
    return result


def with_time(result: np.ndarray, started: float, c_api_timer: bool) -> Any:
    """The result, and if asked the seconds since `time.perf_counter` gave ``started``."""
    return (result, time.perf_counter() - started) if c_api_timer else result
