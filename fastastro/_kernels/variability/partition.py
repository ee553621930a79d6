"""The best partition of a row of cells into blocks of constant level.

Dynamic programming keeps, for each cell where the last block might start, that block's sums and the
fitness of the best partition that ends in it. At a given level of the last block, every later cell
adds the same to all candidates, so one that is beaten at every level now is beaten for good.

A candidate beats a fresh start over an interval of levels. It is dropped if that interval is empty
(Killick, Fearnhead & Eckley 2012), or lies inside the interval of an older candidate, whose fitness
is the more sharply curved and so the higher throughout. The second rule is what leaves only tens of
candidates for a constant source, where the first drops none.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.elementary import log

_CELLS_BETWEEN_PRUNINGS = 16
_STEPS_A_CALL = 20_000_000
GAUSSIAN, POISSON, BINOMIAL = range(3)  # the likelihoods
_TINY = np.finfo(np.float64).tiny


class Candidates(NamedTuple):
    """Possible last blocks, oldest first. Each array has room for all cells, and one vector."""

    start: np.ndarray  # the first cell
    weight: np.ndarray  # exposure, trials, or inverse variance
    value: np.ndarray  # counts, or the weighted mean
    before: np.ndarray  # the fitness of the cells before it
    fitness: np.ndarray  # the same, with this block at its best level


@helper(inline=True)
def _add_counts(blocks: Candidates, at: int, exposure: float, counts: float, law: int) -> Any:
    """Poisson's log-likelihood is relative to a rate of 1, which keeps it small."""
    weight = simd.load(blocks.weight, at) + exposure
    total = simd.load(blocks.value, at) + counts
    simd.store(blocks.weight, at, weight)
    simd.store(blocks.value, at, total)
    log_rate = log(simd.maximum(total / weight, _TINY))
    rest = weight - total
    if law == BINOMIAL:
        rest *= log(simd.maximum(rest / weight, _TINY))
    return simd.load(blocks.before, at) + simd.fma(total, log_rate, rest)


@helper(inline=True)
def _add_measurement(blocks: Candidates, at: int, weight: float, value: float) -> Any:
    """Welford's update of -χ²/2, which a step of a billion sigma does not spoil."""
    earlier, mean = simd.load(blocks.weight, at), simd.load(blocks.value, at)
    residual = value - mean
    shift = residual * (weight / (earlier + weight))
    simd.store(blocks.weight, at, earlier + weight)
    simd.store(blocks.value, at, mean + shift)
    return simd.load(blocks.fitness, at) - 0.5 * earlier * residual * shift


@helper(inline=True)
def _rates_are_covered(blocks: Candidates, one: int, older: int, fresh: float, law: int) -> bool:
    """Per unit exposure, the two leads over a fresh start differ by a line in the log of the rate.

    So the older covers the other if it is ahead at the other's peak, and they cross below zero.
    For trials the same holds in the log of the odds.
    """
    rate = blocks.value[one] / blocks.weight[one]
    handicap = (fresh - blocks.before[one]) / blocks.weight[one]
    slope = blocks.value[older] / blocks.weight[older] - rate
    offset = (fresh - blocks.before[older]) / blocks.weight[older] - handicap
    if slope == 0:
        return offset <= 0
    crossing = offset / slope
    if law == BINOMIAL:
        cost = max(crossing, 0.0) + math.log1p(math.exp(-abs(crossing)))
        rate_there = math.exp(crossing - cost)
    else:
        rate_there = math.exp(crossing)
        cost = rate_there - 1
    return slope * (rate - rate_there) >= 0 and rate * crossing - cost < handicap


@helper(inline=True)
def _means_are_covered(blocks: Candidates, one: int, older: int, fresh: float) -> bool:
    reach = math.sqrt(2 * (blocks.fitness[one] - fresh) / blocks.weight[one])
    older_reach = math.sqrt(2 * (blocks.fitness[older] - fresh) / blocks.weight[older])
    return abs(blocks.value[one] - blocks.value[older]) + reach <= older_reach


@helper
def _prune(blocks: Candidates, live: int, fresh: float, law: int) -> int:
    """Close up the candidates that may yet win, each tried against the survivor before it."""
    kept = 0
    for one in range(live):
        if blocks.fitness[one] < fresh:
            continue
        if kept and (
            _means_are_covered(blocks, one, kept - 1, fresh)
            if law == GAUSSIAN
            else _rates_are_covered(blocks, one, kept - 1, fresh, law)
        ):
            continue
        blocks.start[kept], blocks.weight[kept] = blocks.start[one], blocks.weight[one]
        blocks.value[kept], blocks.before[kept] = blocks.value[one], blocks.before[one]
        blocks.fitness[kept] = blocks.fitness[one]
        kept += 1
    return kept


@helper(inline=True)
def _add_cell(
    blocks: Candidates, live: int, weight: float, value: float, law: int
) -> tuple[float, float]:
    """Add a cell to every candidate. Returns the best fitness, and the earliest start with it."""
    best, best_start = simd.splat(-np.inf), simd.splat(0.0)
    for at in range(0, live, LANES):
        if law == GAUSSIAN:
            fitness = _add_measurement(blocks, at, weight, value)
        else:
            fitness = _add_counts(blocks, at, weight, value, law)
        simd.store(blocks.fitness, at, fitness)
        better = (fitness > best) & (simd.lane_numbers(np.float64) < live - at)
        best = simd.where(better, fitness, best)
        best_start = simd.where(better, simd.load(blocks.start, at), best_start)
    top = simd.largest(best)
    return top, simd.smallest(simd.where(best == top, best_start, np.inf))


@kernel
def extend(
    weight: np.ndarray,
    value: np.ndarray,
    law: int,
    penalty: float,
    blocks: Candidates,
    last_start: np.ndarray,
    state: tuple[int, int, float],
) -> tuple[int, int, float]:
    """Fill ``last_start``: where the last block starts, in the best partition up to each cell.

    The ``state`` is the next cell, the number of candidates and the best fitness, at first all
    zero. Call again with the one returned, until no cell is left.
    """
    cell, live, fresh = state
    steps = 0
    while cell < len(weight) and steps < _STEPS_A_CALL:
        blocks.start[live], blocks.weight[live], blocks.value[live] = cell, 0.0, 0.0
        blocks.before[live] = blocks.fitness[live] = fresh
        live += 1
        best, start = _add_cell(blocks, live, weight[cell], value[cell], law)
        last_start[cell], fresh = int(start), best - penalty
        cell, steps = cell + 1, steps + live
        if cell % _CELLS_BETWEEN_PRUNINGS == 0:
            live = _prune(blocks, live, fresh, law)
    return cell, live, fresh
