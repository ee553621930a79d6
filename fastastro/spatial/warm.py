"""Small calls that between them compile every kernel of this topic."""

import numpy as np

from fastastro.spatial.ripley import ripley_k
from fastastro.spatial.window import Polygon
from fastastro.spatial.within import pairs_within


def warm() -> None:
    """Compile the kernels of pair counts and Ripley's K."""
    for n_points in (2, 1000):  # pair by pair, and through a tree
        pairs_within(np.zeros((n_points, 2)), 1.0)
    triangle = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]
    for window in (Polygon(triangle), ((0, 1), (0, 1))):
        ripley_k(triangle, [0.5], window=window, correction="translation")
