"""Compile this topic's kernels."""

import numpy as np

from fastastro.timeseries.variability import (
    bayesian_blocks,
    discrete_correlation,
    structure_function,
    time_lag,
)


def warm() -> None:
    """Make small calls that between them use every kernel."""
    t = np.sqrt(np.arange(20.0))
    bayesian_blocks(t)
    discrete_correlation(t, np.sin(t))
    structure_function(t, np.sin(t))
    lags = np.linspace(-1, 1, 9)
    time_lag(t, np.sin(3 * t), other_y=np.sin(3 * t), lags=lags, n_resamples=9, rng=1)
