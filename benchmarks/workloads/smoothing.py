"""Local regression."""

import numpy as np
from numpy.testing import assert_allclose

import fastastro as fa
from benchmarks.workload import Peer, Workload

SPAN, ITERATIONS = 0.1, 3
EVERY_POINT = "With delta=0, which fits at every point. Curves agree to 1e-9 of their range"


def noisy_sine(scale):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 20_000 * scale)
    return {"x": x, "y": np.sin(x) + 0.3 * rng.standard_t(3, len(x))}


def lowess(inputs):
    return fa.loess(inputs["x"], inputs["y"], SPAN, degree=1, robust_iterations=ITERATIONS).fitted


def with_statsmodels(inputs):
    from statsmodels.nonparametric.smoothers_lowess import lowess

    return lambda: lowess(inputs["y"], inputs["x"], SPAN, ITERATIONS, return_sorted=False)


def same_curve(ours, theirs):
    assert_allclose(ours, theirs, rtol=0, atol=1e-9 * np.ptp(theirs))


WORKLOADS = [
    Workload(
        "LO1",
        "LOWESS of 2×10⁴ points, span 0.1, three robust iterations",
        noisy_sine,
        lowess,
        (Peer("statsmodels", with_statsmodels, same_curve, target=20, note=EVERY_POINT),),
    )
]
