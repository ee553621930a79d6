"""Burn in, then sample until the chain has converged or the steps run out."""

import math
from typing import Any, NamedTuple

import numpy as np

from fastastro._core.options import whole_number
from fastastro.fitting.sampling.diagnostics import Mixing, diagnose
from fastastro.fitting.sampling.ensembles import Ensembles

MOST_NUMBERS = 2**24  # in a chain: 134 MB
MOST_R_HAT = 1.01
LEAST_TIMES = 25  # autocorrelation times in the kept chain
_FIRST_ROUND = 24
_MOST_EXTENSIONS = 4


class Goal(NamedTuple):
    """The effective samples wanted of every parameter, and the steps allowed for it."""

    n_effective: int
    max_steps: int


class Run(NamedTuple):
    """The kept chain, shaped (ensembles, d + 1, rows, walkers), and what is known of it."""

    chain: np.ndarray
    mixing: Mixing
    thin: int
    n_burn_in: int
    acceptance: float
    faults: list[str]  # none if it converged


def read_goal(n_effective: Any, max_steps: Any, d: int) -> Goal:
    """The checked options. Even a thinned chain must hold the effective samples asked for."""
    return Goal(
        whole_number("n_effective", n_effective, most=MOST_NUMBERS // (4 * (d + 1))),
        whole_number("max_steps", max_steps, least=2 * _FIRST_ROUND),
    )


def converge(ensembles: Ensembles, goal: Goal) -> Run:
    """Run in rounds, each of which tunes the next. The first to converge is kept whole.

    So the moves never change within the kept chain, and all before it is burn-in. A round that
    follows a settled one is extended as its diagnostics ask. If that fails to converge, it has
    found something new, and becomes burn-in too.
    """
    n_steps, thin, is_settled = _FIRST_ROUND, 1, False
    while True:
        left = goal.max_steps - ensembles.n_steps
        is_last = left < 2 * n_steps
        run = _round(ensembles, goal, left if is_last else n_steps, thin, is_settled)
        if is_last or (is_settled and not run.faults):
            return run
        n_rows, time = run.chain.shape[2], run.mixing.time.max()
        if goal.max_steps - ensembles.n_steps < n_rows * run.thin:
            return run
        ensembles.learn(run.chain)
        is_settled = n_rows >= 6 * time and run.mixing.r_hat.max() < 1.05
        thin = max(int(run.thin * time / 6), 1)
        # The next round has better moves than this one had, so it begins with half the need.
        n_next = max(_rows_needed(run, goal) / 2, n_rows) if is_settled else 1.5 * n_rows
        n_steps = int(n_next * run.thin)


def _round(ensembles: Ensembles, goal: Goal, n_steps: int, thin: int, is_settled: bool) -> Run:
    n_burn_in, stage = ensembles.n_steps, "Sampling" if is_settled else "Burning in"
    most_rows = MOST_NUMBERS // (ensembles.position.size + ensembles.log_p.size)
    thin = max(min(thin, n_steps // _FIRST_ROUND), math.ceil(n_steps / most_rows))
    run = _judged(ensembles.run(n_steps // thin, thin, stage), thin, n_burn_in, ensembles, goal)
    for _ in range(_MOST_EXTENSIONS if is_settled else 0):
        chain, thin, n_rows = run.chain, run.thin, run.chain.shape[2]
        n_more = int(np.clip(1.15 * _rows_needed(run, goal) - n_rows, n_rows / 3, 2 * n_rows))
        n_more = min(n_more, (goal.max_steps - ensembles.n_steps) // thin)
        if not run.faults or n_more < 4:
            break
        while chain.shape[2] + n_more > most_rows:
            chain, thin, n_more = chain[:, :, 1 - chain.shape[2] % 2 :: 2], 2 * thin, n_more // 2
        chain = np.concatenate([chain, ensembles.run(n_more, thin, stage)], axis=2)
        run = _judged(chain, thin, n_burn_in, ensembles, goal)
    return run


def _rows_needed(run: Run, goal: Goal) -> float:
    n_walkers = run.chain.shape[0] * run.chain.shape[3]
    return run.mixing.time.max() * max(LEAST_TIMES, goal.n_effective / n_walkers)


def _judged(chain: np.ndarray, thin: int, n_burn_in: int, ensembles: Ensembles, goal: Goal) -> Run:
    mixing = diagnose(chain)
    n_times = chain.shape[2] / mixing.time.max()
    n_effective, r_hat = n_times * ensembles.log_p.size, mixing.r_hat.max()
    faults = {
        f"the ensembles disagree (R-hat is {r_hat:.3f})": r_hat > MOST_R_HAT,
        f"{mixing.n_stuck} of {ensembles.log_p.size} walkers are stuck": mixing.n_stuck > 0,
        f"the chain spans {int(n_times)} of {LEAST_TIMES} autocorrelation times": (
            n_times < LEAST_TIMES
        ),
        f"it holds {int(n_effective):,} of {goal.n_effective:,} effective samples": (
            n_effective < goal.n_effective
        ),
    }
    acceptance = float(ensembles.n_moves.mean()) / (ensembles.n_steps - n_burn_in)
    found = [fault for fault, is_found in faults.items() if is_found]
    return Run(chain, mixing, thin, n_burn_in, acceptance, found)
