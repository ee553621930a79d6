"""Compile this topic's kernels."""

import numpy as np

from fastastro.timeseries.phase_search.periodogram import phase_periodogram
from fastastro.timeseries.phase_search.statistics import METHODS


def warm() -> None:
    """Make small calls that between them use every kernel."""
    t = np.sqrt(np.arange(30.0))
    for method in METHODS:
        phase_periodogram(t, np.sin(t), method=method)
