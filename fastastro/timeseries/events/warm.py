"""Compile this topic's kernels."""

import numpy as np

from fastastro.timeseries.events.search import pulsation_search


def warm() -> None:
    """Make a small call that uses every kernel."""
    pulsation_search(np.sqrt(np.arange(20.0)), min_frequency=1, max_frequency=2)
