"""Find out how a statistic behaves when it has fewer rows, by trying it."""

import math

import numpy as np

from fastastro.resampling.built_in import BuiltIn
from fastastro.resampling.problems import Problem

_TRIED = 48  # rows
_FEW_VALUES = 12  # a median has two or three, and a MAD or a difference of quantiles a few more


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


def is_total(problem: Problem) -> bool:
    """Whether it grows with the rows, as a sum or a count does. Subsamples must be scaled up."""
    if isinstance(problem.plan.statistic, BuiltIn) or len(problem.samples) > 1:
        return False
    doubled = problem.evaluator.of_weights([np.full((1, problem.sizes[0]), 2)]).item()
    return doubled != 0 and math.isclose(doubled, 2 * problem.estimate, rel_tol=1e-6)
