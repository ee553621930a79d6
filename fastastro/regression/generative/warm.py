"""Compile the line's posterior."""

import numpy as np

from fastastro.regression.generative.fit import fit_generative_line


def warm() -> None:
    """Make a small call that uses every kernel."""
    x = np.arange(8.0)
    fit_generative_line(x, x + x % 2, n_effective=100, rng=0)
