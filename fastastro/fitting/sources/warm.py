"""Compile the kernels for sources."""

import numpy as np

from fastastro.fitting.sources.intervals import counts_interval
from fastastro.fitting.sources.point import fit_source


def warm() -> None:
    """Make small calls that between them use every kernel."""
    counts_interval(3, 1.0)
    fit_source(np.pad([[9]], 3, constant_values=1), 1.0, n_resamples=100, rng=0)
