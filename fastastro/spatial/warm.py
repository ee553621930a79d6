"""Small calls that between them compile every kernel of this topic."""

import numpy as np

from fastastro.spatial.correlation import sky_patches
from fastastro.spatial.redshift_pairs import redshift_space_pair_counts
from fastastro.spatial.within import pairs_within


def warm() -> None:
    """Compile the kernels of pair counts and patches."""
    for n_points in (2, 1000):  # pair by pair, and through a tree
        points = np.zeros((n_points, 3))
        pairs_within(points, 1.0)
        redshift_space_pair_counts(points, [1, 2], mu_edges=[0, 1], line_of_sight="z")
    sky_patches([0, 1], [0, 1], 2)
