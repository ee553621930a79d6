"""Small calls that between them compile every kernel of this topic."""

import numpy as np

from fastastro.spatial.within import pairs_within


def warm() -> None:
    """Compile the kernels of pair counts."""
    for n_points in (2, 1000):  # pair by pair, and through a tree
        pairs_within(np.zeros((n_points, 2)), 1.0)
