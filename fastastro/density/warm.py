"""Small calls that compile every kernel of the density estimates."""

import numpy as np

from fastastro.density import kde, knn_density


def warm() -> None:
    """Cross-validate and evaluate a Gaussian and a compact kernel, on a line and in a plane."""
    points = np.random.default_rng(0).normal(size=(50, 2))
    for data in (points[:, 0], points):
        for kernel in ("gaussian", "boxcar"):
            kde(data, kernel=kernel).pdf(100 * data)
    kde(points, 1.0, direct=True).pdf(points)
    knn_density(points)
