"""Compile the kernels of this topic."""

import numpy as np

from fastastro.resampling import arrays
from fastastro.resampling.arrays.compiled import bootstrap_slices
from fastastro.resampling.arrays.intervals import Request
from fastastro.resampling.bootstrapping import bootstrap
from fastastro.resampling.built_in import BY_NAME
from fastastro.resampling.correlating import correlation
from fastastro.resampling.permutation import permutation_test


def warm() -> None:
    """Make small calls that between them use every kernel."""
    x = np.arange(1.0, 31.0)
    for statistic in ("mean", "median", "std", "mad", np.ptp):
        bootstrap(x, statistic, n_resamples=9, rng=0)
    for statistic in ("weighted_mean", "spearman"):
        bootstrap((x, x), statistic, n_resamples=9, rng=0)
    permutation_test(x, x, n_resamples=9, rng=0)
    for statistic in ("mean", "median", "std", "mad"):
        request = Request(np.zeros(1, np.uint64), 0, 9, "bca", 0.025)
        bootstrap_slices(x.reshape(2, -1), BY_NAME[statistic], request, np.empty((2, 9)), 1)
    for rows in (x[:3], x):  # every arrangement, and random ones
        arrays.permutation_test([rows], np.mean, permutation_type="samples", n_resamples=9, rng=0)
    for statistic in ("mean", "median"):
        bootstrap(x, statistic, method="bayesian", n_resamples=9, rng=0)
    for method in ("spearman", "kendall"):
        correlation(x, x, method, x_err=1, n_resamples=9, rng=0)
