"""Lines and smooth curves, by brute force."""

import numpy as np

from benchmarks.workload import Error, relative_error


def of_theil_sen(inputs, run):
    x, y = inputs.values()
    i, j = np.triu_indices(len(x), 1)
    return relative_error(run(inputs).slope, np.median((y[j] - y[i]) / (x[j] - x[i])))


ERRORS = {"TS1": Error("Relative, against the median of all slopes", of_theil_sen, 1e-15)}
