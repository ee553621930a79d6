"""Tests of fit, weighted means, and intervals from counts."""

import numpy as np

from tests.contract.call import Call, N

_rng = np.random.default_rng(31)


def whole(low, high, shape=N):
    return _rng.integers(low, high, shape).astype(float)


VALUES = np.round(_rng.normal(60, 9, N))
FEW = {"n_resamples": 40, "rng": 1}
ENDS = ("estimate", "low", "high")
MEASURED = {"values": VALUES, "errors": whole(1, 5)}

CALLS = [
    Call(
        "distribution_test",
        {"values": VALUES},
        FEW,
        dimension=("values",),
        powers={"mean": 1, "sigma": 1, "resolution": 1},
        shifts=("mean",),
    ),
    Call(
        "empirical_distribution",
        {"values": VALUES},
        dimension=("values",),
        powers={"value": 1},
        shifts=("value",),
    ),
    Call("ks_test_2d", {"points": whole(0, 30, (N, 2))}, {"others": whole(0, 30, (25, 2)), **FEW}),
    Call(
        "multimodality_test",
        {"values": VALUES},
        FEW,
        dimension=("values",),
        powers={"bandwidth": 1},
    ),
    Call("weighted_mean", MEASURED),
    Call("weighted_mean", {**MEASURED, "groups": np.arange(N) % 3}, {}, "groups", labels="groups"),
    Call("poisson_interval", {"counts": whole(0, 30), "exposure": whole(1, 9)}, per_row=ENDS),
    Call("binomial_interval", {"successes": whole(0, 9), "trials": whole(9, 30)}, per_row=ENDS),
    Call(
        "counts_ratio",
        {"numerator": whole(0, 30), "denominator": whole(0, 30), "exposure_ratio": whole(1, 4)},
        {"method": "exact"},
        per_row=ENDS,
    ),
    Call(
        "hardness_ratio",
        {"hard": whole(0, 30), "soft": whole(0, 30)},
        {"n_off": (12, 7), "alpha": 0.1},
        per_row=ENDS,
    ),
]
