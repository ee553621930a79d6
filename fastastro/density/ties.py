"""Undo ties, on which cross-validation would shrink the bandwidth to nothing.

Ties have two causes, which need opposite cures. Rounding ties independent rows: they all count,
and are spread back over the rounding step. Copies (repeated rows, placeholders) hold no news, and
count once. The two are told apart by their neighbours: rounding puts as many pairs one step apart
as it puts at the same value, and copying does not.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fastastro.density.sample import Sample, sample_of
from fastastro.density.walls import Walls

_APART = 3  # steps between two values that are no neighbours


class Untied(NamedTuple):
    """A sample with no ties, and the step to which each axis was rounded (0 if it was not)."""

    sample: Sample
    resolution: np.ndarray


class Levels(NamedTuple):
    """The distinct values of one axis."""

    of_row: np.ndarray  # the level of each row
    steps: np.ndarray  # the rounding step at each level, or 0
    positions: np.ndarray  # each level's place in steps, with long gaps cut short
    resolution: float


def untie(sample: Sample, walls: Walls) -> Untied:
    """The sample as it might have been before rounding and copying, whatever its row order."""
    if sample.points.shape[1] == 1 and _are_new(sample.points[:, 0]).all():
        return Untied(sample, np.zeros(1))
    axes = [_levels(x) for x in sample.points.T]
    order = np.lexsort([sample.weights, *(axis.of_row for axis in axes)])
    rows = order[_independent_rows([axis.of_row[order] for axis in axes], axes[0].positions)]
    points, weights = sample.take(rows)
    rng = np.random.default_rng(0)
    for x, axis, low, high in zip(points.T, axes, *walls):
        x += axis.steps[axis.of_row[rows]] * rng.uniform(-0.5, 0.5, len(x))
        x[:] = np.where(x < low, 2 * low - x, np.where(x > high, 2 * high - x, x))
    return Untied(sample_of(points, weights), np.array([axis.resolution for axis in axes]))


def _are_new(x: np.ndarray) -> np.ndarray:
    """Which of the ascending values after the first differ from the one before by more than noise.

    Colours made from rounded magnitudes, or rows that were once single precision, tie only nearly.
    Their gaps form a class of their own, far below the rest and scattered among them.
    """
    gaps = np.diff(x)
    new = gaps > 0
    real = gaps if new.all() else gaps[new]
    some = np.sort(real[:: len(real) // 2048 | 1])
    below = np.arange(1, len(some) + 1)
    above = len(some) - np.searchsorted(some, 32 * some)
    between = len(some) - below - above
    splits = (10 * between < np.minimum(below, above)) & (above >= 8) & (100 * below > len(some))
    if not splits.any():
        return new
    noise = 4 * some[splits][-1]
    small = real <= noise
    n_runs = np.count_nonzero(small[1:] > small[:-1]) + small[0]
    # One long run of small gaps is no noise but a narrow peak.
    return gaps > noise if 16 * n_runs >= np.count_nonzero(small) else new


def _levels(x: np.ndarray) -> Levels:
    order = np.argsort(x)
    first = np.concatenate([[True], _are_new(x[order])])
    of_row = np.empty(len(x), np.int64)
    of_row[order] = np.cumsum(first) - 1
    values, counts = x[order[first]], np.bincount(of_row)
    counts //= np.gcd.reduce(counts)
    if counts.max() == 1:
        return Levels(of_row, np.zeros(len(values)), _APART * np.arange(len(values)), 0.0)
    steps, gaps = _steps(values), np.diff(values)
    lengths = np.where(gaps < 1.45 * steps[1:], 1, np.where(gaps < 2.45 * steps[1:], 2, _APART))
    positions = np.concatenate([[0], np.cumsum(lengths)])
    resolution = _typical(steps, counts)
    # Where some rows are rounded more coarsely than others, they pile up at regular intervals.
    heaps = _without_heaps(counts, positions) < counts
    if heaps.sum() >= 5 and 10 * counts[heaps].sum() > counts.sum():
        resolution = max(resolution, _typical(_steps(values[heaps]), counts[heaps]))
    return Levels(of_row, steps, positions, resolution)


def _steps(values: np.ndarray) -> np.ndarray:
    """The least gap near each value, if another gap confirms it, and otherwise 0.

    It is found locally, for values rounded to significant figures or transformed after rounding.
    """
    gaps = np.pad(np.diff(values), 4, constant_values=np.inf)
    least, second = np.sort(sliding_window_view(gaps, 8), axis=1)[:, :2].T
    return np.where(second < 1.23 * least, least, 0.0)


def _typical(steps: np.ndarray, counts: np.ndarray) -> float:
    return float(np.quantile(steps, 0.4, weights=counts, method="inverted_cdf"))


def _independent_rows(levels: list[np.ndarray], positions: np.ndarray) -> np.ndarray:
    """Which rows stay, given their levels on each axis, sorted so that the first runs fastest."""
    changes = np.array([np.diff(axis, prepend=-1) != 0 for axis in levels])
    starts = np.flatnonzero(changes.any(axis=0))
    counts = np.diff(starts, append=len(levels[0]))
    lengths = np.minimum(np.diff(positions[levels[0][starts]], prepend=0), _APART)
    positions = np.cumsum(np.where(changes[1:, starts].any(axis=0), _APART, lengths))
    kept = _thinned(_without_heaps(counts // np.gcd.reduce(counts), positions), positions)
    # So many of each value's rows, evenly spaced among them, because they are in order of weight.
    rank = np.arange(kept.sum()) - np.repeat(np.cumsum(kept) - kept, kept)
    return np.repeat(starts, kept) + ((rank + 0.5) * np.repeat(counts / kept, kept)).astype(int)


def _on_lattice(counts: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The counts at their positions, after two empty places and before two more."""
    return np.pad(np.bincount(positions, counts), 2)


def _without_heaps(counts: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Cut each count that towers over both its neighbours down to the greater of them."""
    lattice = _on_lattice(counts, positions)
    beside = np.maximum(lattice[positions + 1], lattice[positions + 3])
    towers = counts > 2 * beside + 4 * np.sqrt(beside) + 5
    return np.where(towers, np.maximum(beside, 1), counts).astype(np.int64)


def _thinned(counts: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Keep the share of the repeats that leaves the counts no rougher than Poisson counts are.

    The second difference of such counts has a variance of six times their mean.
    """
    lattice = _on_lattice(counts, positions)
    firsts = np.diff(np.minimum(lattice, 1), 2)
    repeats = np.diff(lattice, 2) - firsts
    excess = np.polynomial.Polynomial(
        [
            np.sum(firsts * firsts) / 6 - len(counts),
            np.sum(firsts * repeats) / 3 - np.sum(counts - 1),
            np.sum(repeats * repeats) / 6,
        ]
    )
    scatter = 2 * np.sqrt(np.sum(lattice[1:] * lattice[:-1]))
    if excess(1) <= 2.5 * scatter or counts.max() == 1:
        return counts
    share = np.clip(excess.roots().real.max(), 0, 1)
    return np.diff(np.rint(np.cumsum(1 + share * (counts - 1))), prepend=0).astype(np.int64)
