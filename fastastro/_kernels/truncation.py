"""Sweeps over rows that are in a sample only if their value is at least their bound."""

from typing import NamedTuple

import numpy as np

from fastastro._kernels import fenwick, random
from fastastro._kernels.jit import helper, kernel


class RiskSets(NamedTuple):
    """Rows in order of value. A row is at risk from its bound up to its value.

    Step ``s`` is one distinct value, held by rows ``leaving[s]`` to ``leaving[s + 1]``. The rows
    ``by_bound[entering[s] : entering[s + 1]]`` are first at risk there.
    """

    by_bound: np.ndarray
    entering: np.ndarray
    leaving: np.ndarray


@kernel(allocates=True)
def add_resamples(
    sets: RiskSets, survival: np.ndarray, key: np.uint64, start: int, stop: int, sums: np.ndarray
) -> None:
    """Add how far each resample's curve lies from ``survival``, and its square, to ``sums``."""
    n = len(sets.by_bound)
    counts, entered, left = np.empty(n, np.int32), np.zeros(n + 1), np.zeros(n + 1)
    for resample in range(start, stop):
        random.draw_counts(random.stream(key, resample), counts)
        n_entered = n_left = 0
        for row in range(n):
            n_entered, n_left = n_entered + counts[sets.by_bound[row]], n_left + counts[row]
            entered[row + 1], left[row + 1] = n_entered, n_left
        curve = 1.0
        for s in range(len(survival)):
            gone = left[sets.leaving[s]]
            at_risk = entered[sets.entering[s + 1]] - gone
            curve *= 1 - (left[sets.leaving[s + 1]] - gone) / max(at_risk, 1.0)
            sums[0, s] += curve - survival[s]
            sums[1, s] += (curve - survival[s]) ** 2


class RankCounts(NamedTuple):
    """The rows at risk by the rank of their covariate, plainly and as a Fenwick tree."""

    plain: np.ndarray
    tree: np.ndarray
    sums: np.ndarray  # the score, its variance, the comparable pairs, and Σ(t³ - t) over ties


@kernel
def add_ranks(sets: RiskSets, ranks: np.ndarray, counts: RankCounts, start: int, stop: int) -> None:
    """Compare each row of these steps with the rows at risk that have a greater value.

    The score counts those with a greater covariate, less those with a smaller one. Its variance
    is that of drawing the step's rows from the risk set without replacement.
    """
    for s in range(start, stop):
        for place in range(sets.entering[s], sets.entering[s + 1]):
            _count(counts, ranks[sets.by_bound[place]], 1)
        first, last = sets.leaving[s], sets.leaving[s + 1]
        n, tied = float(sets.entering[s + 1] - first), float(last - first)
        if n > tied:
            spread = n * (n - 1) * (n + 1) - counts.sums[3]
            counts.sums[1] += tied * (n - tied) / (n - 1) * spread / (3 * n)
            counts.sums[2] += tied * (n - tied)
        for row in range(first, last):
            counts.sums[0] += (
                n - 2 * fenwick.below(counts.tree, ranks[row]) - counts.plain[ranks[row]]
            )
        for row in range(first, last):
            _count(counts, ranks[row], -1)


@helper(inline=True)
def _count(counts: RankCounts, rank: int, change: int) -> None:
    fewer = float(min(counts.plain[rank], counts.plain[rank] + change))
    counts.sums[3] += change * 3 * fewer * (fewer + 1)
    counts.plain[rank] += change
    fenwick.add(counts.tree, rank, change)
