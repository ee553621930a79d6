"""Compile this topic's kernels."""

import numpy as np

from fastastro.timeseries.sinusoids import lomb_scargle
from fastastro.timeseries.window import window_function


def warm() -> None:
    """Make small calls that between them use every kernel."""
    t = np.sqrt(np.arange(20.0))
    lomb_scargle(t, np.sin(t))
    lomb_scargle(t, np.sin(t), frequency=[0.1, 0.2, 0.5])
    lomb_scargle(t, np.sin(t), nterms=2)
    window_function(t, frequency=0.1)
