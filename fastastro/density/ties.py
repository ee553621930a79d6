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
_CAUTION = 0.7  # a few repeats too many make a comb, but too few only a slightly wider kernel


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
    rng = np.random.default_rng(0)
    if len(axes) > 1:
        for axis in axes:
            fewer = rows[_off_heaps(axis.of_row[rows], axis.positions, rng)]
            rows = fewer if len(fewer) >= 10 * len(axes) else rows  # enough for a covariance
    points, weights = sample.take(rows)
    for x, axis, low, high in zip(points.T, axes, *walls):
        x += axis.steps[axis.of_row[rows]] * _even_offsets(axis.of_row[rows], rng)
        x[:] = np.where(x < low, 2 * low - x, np.where(x > high, 2 * high - x, x))
    return Untied(sample_of(points, weights), np.array([axis.resolution for axis in axes]))


def _off_heaps(levels: np.ndarray, positions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Which rows stay once the heaps of one axis, such as a column's placeholder, are cut down."""
    counts = np.bincount(levels, minlength=len(positions))
    kept = _without_heaps(counts, positions)
    return (_even_offsets(levels, rng) + 0.5) * counts[levels] < kept[levels]


def _even_offsets(levels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Space the rows of each level evenly from -1/2 to 1/2, which adds less noise than jitter."""
    offsets = np.empty(len(levels))
    offsets[np.argsort(levels + rng.random(len(levels)) / 2)] = _middles(np.bincount(levels)) - 0.5
    return offsets


def _middles(counts: np.ndarray) -> np.ndarray:
    """For each count in turn, the middles of that many equal parts of the interval from 0 to 1."""
    ranks = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return (ranks + 0.5) / np.repeat(counts, counts)


def _are_new(x: np.ndarray) -> np.ndarray:
    """Which of the ascending values after the first differ from the one before by more than noise.

    Colours made from rounded magnitudes, or rows that were once single precision, tie only nearly.
    Their gaps form a class of their own, far below the rest and scattered among them.
    """
    new = x[1:] > x[:-1]
    distinct = x if new.all() else x[np.r_[True, new]]
    stride = len(distinct) // 2048 | 1
    some = np.sort(distinct[1::stride] - distinct[:-1:stride])
    below = np.arange(1, len(some) + 1)
    above = len(some) - np.searchsorted(some / 32, some)
    between = len(some) - below - above
    splits = (10 * between < np.minimum(below, above)) & (above >= 8) & (100 * below > len(some))
    if not splits.any():
        return new
    noise = 4 * some[splits][-1]
    small = np.diff(distinct) <= noise
    n_runs = np.count_nonzero(small[1:] > small[:-1]) + small[0]
    # One long run of small gaps is no noise but a narrow peak.
    return np.diff(x) > noise if 16 * n_runs >= np.count_nonzero(small) else new


def _levels(x: np.ndarray) -> Levels:
    order = np.argsort(x)
    first = np.concatenate([[True], _are_new(x[order])])
    of_row = np.empty(len(x), np.int64)
    of_row[order] = np.cumsum(first) - 1
    values, counts = x[order[first]], np.bincount(of_row)
    is_crowded = np.median(counts) >= 8
    is_discrete = is_crowded and 1 < len(values) <= 16  # a flag, a class, a small count
    if len(values) == 1 or (counts.min() == counts.max() and not is_crowded):
        return Levels(of_row, np.zeros(len(values)), _APART * np.arange(len(values)), 0.0)
    gaps = np.diff(values)
    steps = np.full(len(values), gaps.min()) if is_discrete else _steps(values)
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
    return np.repeat(starts, kept) + (_middles(kept) * np.repeat(counts, kept)).astype(int)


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
    """Keep the share of the repeats that leaves the counts no rougher than Poisson counts are."""
    from scipy.optimize import brentq

    lattice = _on_lattice(counts, positions)
    occupied = np.minimum(lattice, 1)
    tied, adjacent = np.sum(lattice**2), np.sum(lattice[1:] * lattice[:-1])
    # On a few coarse levels, roughness is the density's own shape.
    is_coarse = 2 * adjacent > tied and 16 * tied > lattice.sum() ** 2
    is_chance = _roughness(lattice) <= 5 * np.sqrt(adjacent)  # two and a half standard errors
    if is_coarse or is_chance:
        return counts

    def excess(share: float) -> float:
        return _roughness(occupied + share * (lattice - occupied))

    share = 0.0 if excess(0) >= 0 else 1.0 if excess(1) <= 0 else brentq(excess, 0, 1)
    # The share suits the crowded values. One that stands alone is not hit twice by chance.
    crowding = np.convolve(occupied, [0.25, 0.25, 0, 0.25, 0.25], "same")[positions + 2]
    kept = 1 + _CAUTION * share * crowding * (counts - 1)
    return np.diff(np.rint(np.cumsum(kept)), prepend=0).astype(np.int64)


def _roughness(lattice: np.ndarray) -> float:
    """About zero for Poisson counts, whose second differences have six times their variance."""
    return float(np.sum(np.diff(lattice, 2) ** 2) / 6 - lattice.sum())
