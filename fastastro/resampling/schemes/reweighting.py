"""Resamples that never repeat a row: half samples, and the Bayesian bootstrap."""

import inspect
import math
from contextlib import suppress

import numpy as np

from fastastro._core.errors import InputError
from fastastro._kernels.rows import draw_subsets
from fastastro.resampling.functions import Custom
from fastastro.resampling.probing import at_full_size
from fastastro.resampling.problems import NoAnswerError, Problem, defined
from fastastro.resampling.schemes.outcome import Outcome, outcome_of, recentred


def half_sample(problem: Problem) -> Outcome:
    """Half of the rows scatter about the whole as the whole does about the truth.

    Babu 1992, Ann. Inst. Stat. Math. 44, 703.
    """
    estimate, fewest = problem.estimate, min(problem.sizes)
    if fewest < 4:
        message = f"data has {fewest} usable rows; give at least 4 to take half samples"
        raise NoAnswerError(message, "fewer than 4 rows")

    def task(rng: np.random.Generator, count: int) -> np.ndarray:
        halves = [np.empty((count, size // 2), np.int64) for size in problem.sizes]
        for size, rows in zip(problem.sizes, halves):
            draw_subsets(rng.integers(2**64, dtype=np.uint64), 0, np.zeros(size, bool), rows)
        return problem.evaluator.of_rows(halves)

    for_odd_size = math.sqrt((fewest // 2) / (fewest - fewest // 2))
    values = at_full_size(problem, problem.repeat(task), fewest / (fewest // 2))
    return recentred(problem, estimate, values, for_odd_size, fewest - 1)


def bayesian(problem: Problem) -> Outcome:
    """The posterior of the statistic under flat Dirichlet weights, and its central interval."""
    statistic = problem.plan.statistic
    if isinstance(statistic, Custom):
        _check_takes_weights(statistic)

    def evaluate(weights: list[np.ndarray]) -> np.ndarray:
        if not isinstance(statistic, Custom):
            return problem.evaluator.of_weights(weights)
        columns = problem.samples[0]
        return np.array([statistic.function.of(columns, weights=each) for each in weights[0]])

    def task(rng: np.random.Generator, count: int) -> np.ndarray:
        draws = [rng.standard_exponential((count, size)) for size in problem.sizes]
        return evaluate([each / each.mean(axis=1, keepdims=True) for each in draws])

    estimate = defined(evaluate([np.ones((1, size)) for size in problem.sizes]).item())
    return outcome_of(problem, estimate, problem.repeat(task))


def _check_takes_weights(statistic: Custom) -> None:
    takes_weights = False
    with suppress(TypeError, ValueError):
        signature = inspect.signature(statistic.function.function)
        takes_weights = bool(signature.bind_partial(weights=None))
    if not (takes_weights and statistic.paired):
        raise InputError(
            "statistic must be a function of paired arrays and the keyword weights for "
            "method='bayesian'; add that argument, or use another method"
        )
