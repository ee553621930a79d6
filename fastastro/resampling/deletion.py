"""The statistic of one group without some of its rows, and what the jackknife makes of it."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from fastastro._kernels.rows import shuffle
from fastastro.resampling.built_in import BuiltIn
from fastastro.resampling.engine import OUT_OF_RANGE
from fastastro.resampling.evaluation import counts_of
from fastastro.resampling.probing import at_full_size, is_smooth
from fastastro.resampling.problems import NoAnswerError, Problem, refusal
from fastastro.resampling.scaling import restored, scatter_of
from fastastro.resampling.schemes.blocks import number_blocks
from fastastro.resampling.splits import Pool

_ROUNDING = 8 * float(np.finfo(float).eps)


class Jackknifed(NamedTuple):
    """The jackknife of one group."""

    estimate: float
    bias: float
    standard_error: float
    low: float
    high: float
    delete: int
    distribution: np.ndarray


class _Share(NamedTuple):
    """What one independent sample adds."""

    bias: float
    error: float
    dof: float
    delete: int
    values: np.ndarray


def jackknifed(problem: Problem, delete: int | None) -> Jackknifed:
    """The bias, the error and Student's interval, with Welch's degrees of freedom for samples."""
    estimate = problem.estimate
    by_halves = delete is None and not is_smooth(problem)
    shares = [_share(problem, k, delete, by_halves) for k in range(len(problem.samples))]
    error = math.hypot(*(share.error for share in shares))
    if not math.isfinite(error):
        raise refusal(OUT_OF_RANGE)
    dof = 1 / sum((share.error / error) ** 4 / share.dof for share in shares) if error else 1
    reach = error * stdtrit(dof, problem.plan.tail) * np.array([1, -1])
    low, high = problem.plan.statistic.bounds.about(estimate, reach).tolist()
    bias, values = sum(each.bias for each in shares), np.hstack([each.values for each in shares])
    return Jackknifed(estimate, bias, error, low, high, max(each.delete for each in shares), values)


def _share(problem: Problem, sample: int, delete: int | None, by_halves: bool) -> _Share:
    """Shao & Wu's formulas, whose units are rows or else blocks."""
    size, blocks = problem.sizes[sample], problem.extras[sample]
    unit, n_units, worth = number_blocks(blocks[0]) if blocks else (np.arange(size), size, size)
    has_closed_form = isinstance(problem.plan.statistic, BuiltIn) and not blocks and size > 2
    if delete is None:
        affordable = 1 if has_closed_form else -(-n_units // problem.plan.n_resamples)
        delete = n_units // 2 if by_halves else min(affordable, n_units // 2)
    if delete > n_units // 2:
        name = "blocks" if blocks else "rows"
        message = f"delete is {delete:,}, over half of the {n_units:,} usable {name}; lower it"
        raise NoAnswerError(message, f"too few {name} to delete so many")
    if has_closed_form and delete == 1:
        changes = _without_each_row(problem, sample)
    else:
        values = _without_subsets(problem, sample, unit, n_units, delete)
        changes = at_full_size(problem, values, n_units / (n_units - delete)) - problem.estimate
    if undefined := np.count_nonzero(~np.isfinite(changes)):
        raise NoAnswerError(
            f"statistic is NaN or infinite in {undefined:,} of {len(changes):,} subsamples; "
            "give more distinct rows",
            "statistic is undefined in a subsample",
        )
    ratio, shift = (n_units - delete) / delete, float(changes.mean())
    # The ratio magnifies rounding too, which must not pass for the bias of a mean.
    is_rounding = abs(shift) <= _ROUNDING * (abs(problem.estimate) + abs(changes).max() * ratio)
    error = math.sqrt(ratio) * scatter_of(changes)
    bias = 0.0 if is_rounding else ratio * shift
    return _Share(bias, error, worth - 1, delete, problem.estimate + changes)


def _without_each_row(problem: Problem, sample: int) -> np.ndarray:
    """How a built-in statistic changes. Its kernel lacks one constant, which a row supplies."""
    statistic, size = problem.plan.statistic, problem.sizes[sample]
    assert isinstance(statistic, BuiltIn)
    prepared, exponents = statistic.prepare(problem.batches())[sample]
    left_out = np.empty(size)
    statistic.family.jackknife(prepared, statistic.option, np.empty(1), left_out)
    left_out = (-1) ** sample * restored(left_out, exponents)
    weights = [np.ones((1, each)) for each in problem.sizes]
    weights[sample][0, size // 2] = 0
    change = problem.evaluator.of_weights(weights) - problem.estimate
    with np.errstate(invalid="ignore"):
        return np.asarray(left_out - left_out[size // 2] + change)


def _without_subsets(
    problem: Problem, sample: int, unit: np.ndarray, n_units: int, delete: int
) -> np.ndarray:
    """The statistic without every subset of the units or, if those are too many, random ones.

    These come in rounds that deal all the units out. Each is then left out equally often, or
    nearly, which keeps the chance of the draw out of the bias.
    """
    pool, a_round = Pool(np.arange(n_units), delete, True), n_units // delete
    every = pool.count_splits(max(problem.plan.n_resamples, n_units))
    weights = [np.ones((1, size), int) for size in problem.sizes]
    key = problem.generator(sample).integers(2**64, dtype=np.uint64)

    def dealt(start: int, stop: int) -> np.ndarray:
        first, skipped = divmod(start, a_round)
        orders = np.empty(((stop - 1) // a_round + 1 - first, 1, n_units), np.int64)
        shuffle(key, first, orders)
        return orders[..., : a_round * delete].reshape(-1, delete)[skipped:][: stop - start]

    def task(start: int, stop: int) -> np.ndarray:
        subsets = pool.numbered_splits(start, stop) if every else dealt(start, stop)
        kept = (1 - counts_of(subsets, n_units)).take(unit, axis=1)
        return problem.evaluator.of_weights([*weights[:sample], kept, *weights[sample + 1 :]])

    return problem.in_chunks(task, every or a_round * max(problem.plan.n_resamples // a_round, 1))
