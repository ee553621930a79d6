"""Lines and smooth curves, by brute force."""

import numpy as np

from benchmarks.workload import Error, relative_error
from benchmarks.workloads.smoothing import with_statsmodels


def of_theil_sen(inputs, run):
    x, y = inputs.values()
    i, j = np.triu_indices(len(x), 1)
    return relative_error(run(inputs).slope, np.median((y[j] - y[i]) / (x[j] - x[i])))


def of_lowess(inputs, run):
    exact = with_statsmodels(inputs)()
    return np.abs(run(inputs) - exact).max() / np.ptp(exact)


ERRORS = {
    "LO1": Error(
        "A share of the curve's range, against a direct fit at each point", of_lowess, 1e-9
    ),
    "TS1": Error("Relative, against the median of all slopes", of_theil_sen, 1e-15),
}
