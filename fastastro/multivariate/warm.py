"""Compile this topic's kernels."""

from fastastro.multivariate.medoids import k_medoids
from fastastro.multivariate.mixture import normal_mixture


def warm() -> None:
    """Make small calls that between them use every kernel."""
    normal_mixture([0.0, 1.0, 3.0], 1)
    k_medoids([0.0, 1.0, 3.0], 2)
