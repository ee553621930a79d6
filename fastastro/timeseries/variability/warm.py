"""Compile this topic's kernels."""

import numpy as np

from fastastro.timeseries.variability import (
    bayesian_blocks,
    discrete_correlation,
    structure_function,
)


def warm() -> None:
    """Make small calls that between them use every kernel."""
    t = np.sqrt(np.arange(20.0))
    bayesian_blocks(t)
    discrete_correlation(t, np.sin(t))
    structure_function(t, np.sin(t))
