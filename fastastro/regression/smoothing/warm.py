"""Compile the kernels of the local fits."""

import numpy as np

from fastastro.regression.smoothing import loess


def warm() -> None:
    """Smooth enough points to fill more than one block."""
    x = np.arange(100.0)
    loess(x, np.sin(x), 0.5)
