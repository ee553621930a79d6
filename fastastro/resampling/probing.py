"""Find out how a statistic behaves when it has fewer rows, by trying it."""

import math

import numpy as np

from fastastro.resampling.built_in import BuiltIn
from fastastro.resampling.problems import Problem

_TRIED = 48  # rows
_FEW_VALUES = 12  # a median has two or three, and a MAD or a difference of quantiles a few more
_ROUNDING = 1e-6


def is_smooth(problem: Problem) -> bool:
    """Whether every row moves the statistic in its own way, as for a mean but not a median.

    A function is tried without some rows of each sample. One that rests on a few order statistics
    gives the same few values again and again.
    """
    if isinstance(statistic := problem.plan.statistic, BuiltIn):
        return statistic.is_smooth
    everything = [np.arange(size)[np.newaxis] for size in problem.sizes]
    for k, (columns, size) in enumerate(zip(problem.samples, problem.sizes)):
        tried = np.unique(np.linspace(0, size - 1, _TRIED).astype(int))
        values = []
        for row in tried:
            rows = [*everything[:k], np.delete(everything[k], row, axis=1), *everything[k + 1 :]]
            values.append(problem.evaluator.of_rows(rows).item())
        n_distinct = len(np.unique(np.column_stack([x[tried] for x in columns]), axis=0))
        few = min(max(n_distinct // 2, 3), n_distinct - 1, _FEW_VALUES)
        if n_distinct > 2 and len(np.unique(values)) <= few:
            return False
    return True


def at_full_size(problem: Problem, values: np.ndarray, factor: float) -> np.ndarray:
    """The statistics of subsamples, as they would be with ``factor`` times as many such rows.

    That changes a total, such as a sum or a count, and its powers and its logarithm. They show by
    what repeating every row does to them, twice and four times over.
    """
    if isinstance(problem.plan.statistic, BuiltIn) or len(problem.samples) > 1:
        return values
    (size,) = problem.sizes
    uneven = 1 + (np.arange(size) >= size // 2)  # or centred data would sum to mere rounding
    once, twice, four_times = problem.evaluator.of_weights([np.outer([1, 2, 4], uneven)]).tolist()
    step = twice - once
    if not abs(step) > _ROUNDING * abs(once):
        return values
    if math.isclose(four_times - twice, step, rel_tol=_ROUNDING):
        return values + step * math.log2(factor)
    growth = twice / once if once else 0.0
    if growth > 0 and math.isclose(four_times - twice, growth * step, rel_tol=_ROUNDING):
        return np.asarray(values * factor ** math.log2(growth))
    return values
