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
_FIRST_ROUND = 40
_QUICK_STEPS = 12  # an autocorrelation time that more tuning would hardly shorten


class Goal(NamedTuple):
    """The effective samples wanted of every parameter, and the steps allowed for it."""

    n_effective: int
    max_steps: int
    n_watched: int | None = None  # if only the first parameters need converge, how many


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
        whole_number("max_steps", max_steps, least=_FIRST_ROUND),
    )


def converge(ensembles: Ensembles, goal: Goal) -> Run:
    """Run in rounds, each of which tunes the next. The first to converge is kept whole.

    So the moves never change within the kept chain, and all before it is burn-in. A round counts
    only if the one before it had settled, so that it starts from the distribution itself.
    """
    n_steps, thin, is_settled = _FIRST_ROUND, 1, False
    while True:
        left = goal.max_steps - ensembles.n_steps
        is_last = left < 2 * n_steps
        run = _round(ensembles, goal, left if is_last else n_steps, thin, is_settled)
        n_rows, time = run.chain.shape[2], run.mixing.time.max()
        is_spent = goal.max_steps - ensembles.n_steps < n_rows * run.thin
        if is_last or is_spent or (is_settled and not run.faults):
            return run
        is_settled = n_rows >= 4 * time and run.mixing.r_hat.max() < 1.05
        ensembles.learn(run.chain, is_settled)
        thin = max(int(run.thin * time / (6 if is_settled else 20)), 1)
        # The next round has better moves than this one had, so it begins with half the need.
        wanted = _rows_needed(run, goal) / 2 if is_settled else 0
        n_steps = int(run.thin * np.clip(wanted, 1.5 * n_rows, 4 * n_rows))


def _round(ensembles: Ensembles, goal: Goal, n_steps: int, thin: int, is_settled: bool) -> Run:
    """Take ``n_steps``. A round that counts goes on, if that is quicker than tuning once more."""
    stage = "Sampling" if is_settled else "Burning in"
    most_rows = MOST_NUMBERS // (ensembles.position.size + ensembles.log_p.size)
    thin = max(min(thin, n_steps // _FIRST_ROUND), math.ceil(n_steps / most_rows))
    run = _judged(ensembles.run(n_steps // thin, thin, stage), thin, ensembles, goal)
    while is_settled and run.faults:
        chain, thin, n_rows = run.chain, run.thin, run.chain.shape[2]
        needed = max(1.1 * _rows_needed(run, goal), 4 / 3 * n_rows)
        n_more = int(min(needed - n_rows, (goal.max_steps - ensembles.n_steps) / thin))
        is_near = needed * thin < 4 * n_steps
        is_late = ensembles.n_steps > goal.max_steps / 3
        is_quick = run.mixing.time.max() * thin < _QUICK_STEPS and not run.mixing.n_stuck
        if n_more < 4 or not (is_near or is_late or is_quick):
            break
        while chain.shape[2] + n_more > most_rows:
            chain, thin, n_more = chain[:, :, 1 - chain.shape[2] % 2 :: 2], 2 * thin, n_more // 2
        chain = np.concatenate([chain, ensembles.run(n_more, thin, stage)], axis=2)
        run = _judged(chain, thin, ensembles, goal)
    return run


def _rows_needed(run: Run, goal: Goal) -> float:
    n_walkers = run.chain.shape[0] * run.chain.shape[3]
    return run.mixing.time.max() * max(LEAST_TIMES, goal.n_effective / n_walkers)


def _judged(chain: np.ndarray, thin: int, ensembles: Ensembles, goal: Goal) -> Run:
    mixing = diagnose(np.ascontiguousarray(chain[:, : goal.n_watched]))
    run = Run(chain, mixing, thin, ensembles.n_burn_in, ensembles.acceptance, [])
    return with_faults(run, goal.n_effective)


def with_faults(run: Run, n_wanted: int) -> Run:
    """The run, with the reasons why it has not converged on ``n_wanted`` effective samples."""
    n_ensembles, _, n_rows, n_walkers = run.chain.shape
    n_times, r_hat = n_rows / run.mixing.time.max(), run.mixing.r_hat.max()
    n_effective, faults = int(n_times * n_ensembles * n_walkers), []
    if r_hat > MOST_R_HAT:
        faults.append(f"the ensembles disagree (R-hat is {r_hat:.3f})")
    if run.mixing.n_stuck:
        faults.append(f"{run.mixing.n_stuck} of {n_ensembles * n_walkers} walkers are stuck")
    if n_times < LEAST_TIMES:
        faults.append(f"it spans {int(n_times)} of the {LEAST_TIMES} autocorrelation times needed")
    if n_effective < n_wanted:
        faults.append(f"it holds {n_effective:,} of {n_wanted:,} effective samples")
    return run._replace(faults=faults)
