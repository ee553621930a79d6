"""Compile this topic's kernels."""

import numpy as np

from fastastro._core.neighbors import nearest
from fastastro._core.tree import build_tree
from fastastro.cluster import dbscan


def warm() -> None:
    """Make small calls that between them use every kernel."""
    dbscan([0.0, 1.0, 2.0], eps=1.0, min_samples=3, weights=[1.0, 1.0, 1.0])
    nearest(build_tree(np.zeros((2, 1)), None), 1)
