"""Theil-Sen's line, with its interval."""

import numpy as np

import fastastro as fa
from benchmarks.workload import Peer, Workload


def heavy_tails(scale):
    rng = np.random.default_rng(0)
    x = rng.normal(size=5000 * scale)
    return {"x": x, "y": 1 + 2 * x + rng.standard_t(2, len(x))}


def theil_sen(inputs):
    return fa.fit_line(inputs["x"], inputs["y"], method="theil-sen")


def with_scipy(inputs):
    from scipy import stats

    return lambda: stats.theilslopes(inputs["y"], inputs["x"])


def same_slopes(ours, theirs):
    assert (ours.slope, *ours.slope_interval) == (theirs.slope, theirs.low_slope, theirs.high_slope)


WORKLOADS = [
    Workload(
        "TS1",
        "Theil-Sen slope of 5,000 points, with its interval",
        heavy_tails,
        theil_sen,
        (Peer("scipy", with_scipy, same_slopes, target=20),),
    )
]
