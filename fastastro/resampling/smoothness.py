"""Tell the statistics whose error cannot be had by leaving out one row at a time."""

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
        if len(np.unique(values)) <= min(n_distinct // 2, _FEW_VALUES) and n_distinct > 2:
            return False
    return True
