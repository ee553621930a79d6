"""Compile this topic's kernels."""

from fastastro.cluster import dbscan


def warm() -> None:
    """Make small calls that between them use every kernel."""
    dbscan([0.0, 1.0, 2.0], eps=1.0, min_samples=3, weights=[1.0, 1.0, 1.0])
