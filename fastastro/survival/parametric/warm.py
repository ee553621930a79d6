"""Compile the kernels of these fits."""

import numpy as np

from fastastro.survival.parametric.fit import fit_distribution


def warm() -> None:
    """Make small calls that between them use every kernel."""
    values = np.arange(1.0, 21.0)
    fit_distribution(values, "schechter", truncation=(0.5, None))
    fit_distribution(values, "power-law", truncation=("auto", None), n_resamples=20)
