"""Compile the period search's kernels."""

import numpy as np

from fastastro.timeseries.periods import find_periods


def warm() -> None:
    """Make a small call that uses every kernel."""
    t = np.sqrt(np.arange(20.0))
    find_periods(np.zeros(20, int), t, np.sin(t))
