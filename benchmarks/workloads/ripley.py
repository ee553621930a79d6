"""Ripley's K beside astropy's."""

import numpy as np

import fastastro as fa
from benchmarks.workload import Peer, Workload


def uniform_points(scale):
    points = np.random.default_rng(4).random((2000 * scale, 2))
    return {"points": points, "radii": np.linspace(0, 0.25, 100)}


def isotropic_k(inputs):
    return fa.ripley_k(inputs["points"], inputs["radii"], window=((0, 1), (0, 1)))


def prepare_astropy(inputs):
    from astropy.stats import RipleysKEstimator

    estimator = RipleysKEstimator(area=1, x_min=0, x_max=1, y_min=0, y_max=1)
    return lambda: estimator(inputs["points"], inputs["radii"], mode="ripley")


def agree_with_astropy(ours, theirs):
    # astropy weighs a pair by the circle around its earlier row alone, which adds a little noise.
    np.testing.assert_allclose(ours.k, theirs, rtol=0.01)


WORKLOADS = [
    Workload(
        "P4",
        "Isotropic K of 2,000 points in the unit square, 100 radii to 0.25",
        uniform_points,
        isotropic_k,
        (Peer("astropy", prepare_astropy, agree_with_astropy, target=50),),
    )
]
