"""Small calls that between them compile every kernel of this package."""

import numpy as np

from fastastro.spatial.fields import (
    geographically_weighted_regression,
    krige,
    local_morans_i,
    variogram,
)


def warm() -> None:
    """Compile the kernels of variograms, kriging, local Moran's I and local regression."""
    points = np.random.default_rng(0).random((40, 2))
    x, y = points.T
    krige(y, points, model=variogram(y, points).fit(), neighbors=8)
    local_morans_i(y, points, n_resamples=9)
    geographically_weighted_regression(x, y, points, neighbors=20)
