"""Propose and accept moves.

In one turn, half of each ensemble moves and the other half guides it, so two turns make a step.
A move's random numbers depend only on its ensemble's key, the turn and the walker.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fastastro._kernels import random
from fastastro._kernels.ensemble.mixture import Mixture, draw, log_density
from fastastro._kernels.jit import helper, kernel

_STRETCH_SHARE = 0.3  # of the moves that do not draw from the mixture
_HOP_SHARE = 0.1  # of the differential moves


class Walkers(NamedTuple):
    """The state of some ensembles, along the first axis of each array."""

    keys: np.ndarray
    position: np.ndarray  # (ensembles, walkers, d)
    log_p: np.ndarray  # (ensembles, walkers)
    log_q: np.ndarray  # of the mixture, or NaN until it is needed
    n_moves: np.ndarray
    trial: np.ndarray  # (ensembles, walkers / 2, d)
    trial_log_p: np.ndarray  # (ensembles, walkers / 2)
    trial_log_q: np.ndarray
    threshold: np.ndarray  # the gain in log p that a trial must exceed
    chain: np.ndarray  # (ensembles, d + 1, rows, walkers), with log p after the parameters


class Plan(NamedTuple):
    """How to move, and what to keep."""

    mixture: Mixture
    mixture_share: float
    thin: int
    climbs: bool  # take only the moves that gain, to find a summit


@kernel
def propose(walkers: Walkers, plan: Plan, turn: int) -> None:
    """Fill the trials and their thresholds."""
    half = walkers.trial.shape[1]
    first = turn % 2 * half
    for ensemble in range(len(walkers.keys)):
        guides = walkers.position[ensemble, half - first : 2 * half - first]
        for walker in range(half):
            here, trial = (
                walkers.position[ensemble, first + walker],
                walkers.trial[ensemble, walker],
            )
            state = random.stream(walkers.keys[ensemble], turn * half + walker)
            state, chance = random.uniform(state)
            state, kind = random.uniform(state)
            log_q = math.nan
            if kind < plan.mixture_share:
                if math.isnan(walkers.log_q[ensemble, first + walker]):
                    walkers.log_q[ensemble, first + walker] = log_density(plan.mixture, here)
                draw(plan.mixture, state, trial)
                log_q = log_density(plan.mixture, trial)
                bias = log_q - walkers.log_q[ensemble, first + walker]
            elif 1 - kind < _STRETCH_SHARE * (1 - plan.mixture_share):
                bias = _stretch(state, here, guides, trial)
            else:
                bias = _differential(state, here, guides, trial)
            walkers.trial_log_q[ensemble, walker] = log_q
            walkers.threshold[ensemble, walker] = 0.0 if plan.climbs else math.log(chance) + bias


@helper(inline=True)
def _stretch(state: np.uint64, here: np.ndarray, guides: np.ndarray, trial: np.ndarray) -> float:
    """Halve to double the distance from a guide (Goodman & Weare 2010). Returns the log bias."""
    state, pick = random.uniform(state)
    state, u = random.uniform(state)
    guide, factor = guides[int(pick * len(guides))], 0.5 * (1 + u) * (1 + u)
    for axis in range(len(here)):
        trial[axis] = guide[axis] + factor * (here[axis] - guide[axis])
    return (1 - len(here)) * math.log(factor)


@helper(inline=True)
def _differential(
    state: np.uint64, here: np.ndarray, guides: np.ndarray, trial: np.ndarray
) -> float:
    """Step along the difference of two guides (ter Braak 2006), which has no bias.

    The whole difference hops between like modes. Other steps vary in length up to a little over
    the best for a normal distribution, since shorter ones suit curved and bounded ones.
    """
    state, pick = random.uniform(state)
    state, other_pick = random.uniform(state)
    state, u = random.uniform(state)
    one, other = int(pick * len(guides)), int(other_pick * (len(guides) - 1))
    other += other >= one
    factor = 1.0 if u < _HOP_SHARE else 1.2 * u * 2.38 / math.sqrt(2 * len(here))
    for axis in range(len(here)):
        trial[axis] = here[axis] + factor * (guides[one, axis] - guides[other, axis])
    return 0.0


@kernel
def accept(walkers: Walkers, plan: Plan, turn: int) -> bool:
    """Take the trials that pass, and record the walkers. False if a trial gave NaN or +inf."""
    half, d = walkers.trial.shape[1:]
    first, n_steps = turn % 2 * half, turn // 2 + 1
    row = n_steps // plan.thin - 1 if n_steps % plan.thin == 0 else -1
    for ensemble in range(len(walkers.keys)):
        position, log_p = walkers.position[ensemble], walkers.log_p[ensemble]
        for trial in range(half):
            walker, offered = first + trial, walkers.trial_log_p[ensemble, trial]
            if not offered < math.inf:
                return False
            if offered - log_p[walker] > walkers.threshold[ensemble, trial]:
                for axis in range(d):
                    position[walker, axis] = walkers.trial[ensemble, trial, axis]
                log_p[walker] = offered
                walkers.log_q[ensemble, walker] = walkers.trial_log_q[ensemble, trial]
                walkers.n_moves[ensemble, walker] += 1
            if row >= 0:
                for axis in range(d):
                    walkers.chain[ensemble, axis, row, walker] = position[walker, axis]
                walkers.chain[ensemble, d, row, walker] = log_p[walker]
    return True


@kernel(cached=False, allocates=True)
def advance(
    function: Callable, args: tuple, walkers: Walkers, plan: Plan, first: int, last: int
) -> bool:
    """Take turns under a user's compiled log-probability. False if it gave NaN or +inf."""
    point = np.empty(walkers.trial.shape[2])  # a copy, which the function is free to change
    for turn in range(first, last):
        propose(walkers, plan, turn)
        for ensemble in range(len(walkers.keys)):
            for trial in range(walkers.trial.shape[1]):
                for axis in range(len(point)):
                    point[axis] = walkers.trial[ensemble, trial, axis]
                walkers.trial_log_p[ensemble, trial] = function(point, *args)
        if not accept(walkers, plan, turn):
            return False
    return True
