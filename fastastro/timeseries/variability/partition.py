"""The best blocks at a given penalty, and the penalty for a given false-alarm probability."""

import math
from functools import partial

import numpy as np
from scipy.special import xlogy

from fastastro._core.errors import InputError
from fastastro._core.parallel import run_chunks, spans
from fastastro._kernels.simd import LANES
from fastastro._kernels.variability.partition import BINOMIAL, GAUSSIAN, Candidates, extend
from fastastro.timeseries.variability.cells import EVENTS, Cells
from fastastro.timeseries.variability.constant import constant_cells

_ROUNDING = 1e-9
_USUAL_PROBABILITY = 0.05


def best_starts(cells: Cells, penalty: float) -> np.ndarray:
    """The first cell of each block, in the partition of the highest fitness."""
    size = len(cells.weight)
    blocks, last_start = Candidates(*np.zeros((5, size + LANES))), np.empty(size, np.int64)
    state = (0, 0, 0.0)
    while state[0] < size:
        state = extend(cells.weight, cells.value, cells.law, penalty, blocks, last_start, state)
    starts = [last_start[-1]]
    while starts[-1]:
        starts.append(last_start[starts[-1] - 1])
    return np.array(starts[::-1])


def formula_penalty(cells: Cells, probability: float) -> float:
    """Equation 21 of Scargle et al. (2013), as its erratum gives it.

    It was fitted to events. A low penalty splits other data more often than it says, so above
    their usual probability it is made to fall more slowly, by a power found by simulation.
    """
    if cells.kind != EVENTS and probability > _USUAL_PROBABILITY:
        probability = _USUAL_PROBABILITY * (probability / _USUAL_PROBABILITY) ** 0.8
    return 4 - math.log(73.53 * probability * len(cells.weight) ** -0.478)


def simulated_penalty(
    cells: Cells, probability: float, n_resamples: int, seed: int, workers: int | None
) -> float:
    """The least penalty that splits no more than that share of simulated constant sources."""
    rank = int(probability * (n_resamples + 1) + _ROUNDING)
    if rank < 1:
        raise InputError(
            f"n_resamples is too few for a false-alarm probability of {probability:g}; "
            f"give {math.ceil(10 / probability):,} or more"
        )
    # Only the highest values matter, and one pass shows that a simulation is not among them.
    highest = np.zeros(rank)
    for span in spans(n_resamples, max(2 * rank, 64)):
        task = partial(_least_penalty_for_one_block, cells, seed, float(highest[0]))
        found = run_chunks(task, range(*span), workers, "Simulating the prior")
        highest = np.sort(np.r_[highest, found])[-rank:]
    return float(highest[0]) * (1 + _ROUNDING) + _ROUNDING  # data that tie with it stay whole


def _least_penalty_for_one_block(cells: Cells, seed: int, penalty: float, number: int) -> float:
    """For one simulation, and from ``penalty`` up: raise it until the best partition just ties."""
    weight, value = constant_cells(cells, np.random.default_rng([seed, number]), 1)
    cells = cells._replace(weight=weight[0], value=value[0])
    while len(starts := best_starts(cells, penalty)) > 1:
        gain = (_fitness(cells, starts) - _fitness(cells, starts[:1])) / (len(starts) - 1)
        if gain <= penalty:
            break
        penalty = gain
    return penalty


def _fitness(cells: Cells, starts: np.ndarray) -> float:
    weight, total = np.add.reduceat(cells.weight, starts), np.add.reduceat(cells.total, starts)
    return float(block_fitness(weight, total, cells.law).sum())


def block_fitness(weight: np.ndarray, total: np.ndarray, law: int) -> np.ndarray:
    """The highest log-likelihood of blocks, but for terms whose sum no partition changes."""
    if law == GAUSSIAN:
        return total * total / (2 * weight)
    fitness = xlogy(total, total / weight)
    return fitness + xlogy(weight - total, 1 - total / weight) if law == BINOMIAL else fitness
