import numpy as np

from tests.contract.call import Call, N

STARTS = np.random.default_rng(0).integers(0, 60, (N, 2)).astype(float)


def normal(points):
    return -0.5 * np.sum(((points - 30) / 15) ** 2, axis=1)


CALLS = [
    Call(
        "sample_posterior",
        {"start": STARTS},
        {"log_probability": normal, "vectorized": True, "n_effective": 100, "rng": 1},
    )
]
