"""Compile the kernels of this topic."""

import numpy as np

from fastastro.resampling.bootstrapping import bootstrap
from fastastro.resampling.permutation import permutation_test


def warm() -> None:
    """Make small calls that between them use every kernel."""
    x = np.arange(1.0, 31.0)
    for statistic in ("mean", "median", "std", "mad", np.ptp):
        bootstrap(x, statistic, n_resamples=9, rng=0)
    for statistic in ("weighted_mean", "spearman"):
        bootstrap((x, x), statistic, n_resamples=9, rng=0)
    permutation_test(x, x, n_resamples=9, rng=0)
