"""Tests of fit, by their definitions."""

import numpy as np
from scipy import stats

from benchmarks.workload import Error, relative_error


def of_anderson_darling(inputs, run):
    y = np.sort(np.log(inputs["values"]))
    fit, n = stats.gumbel_l(*stats.gumbel_l.fit(y)), len(y)
    exact = -n - np.mean((2 * np.arange(n) + 1) * (fit.logcdf(y) + fit.logsf(y[::-1])))
    return relative_error(run(inputs).statistic, exact)


ERRORS = {"GF1": Error("Relative, of A², against the direct sum", of_anderson_darling, 1e-8)}
