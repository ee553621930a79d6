import numpy as np

from tests.contract.call import Call, N

_rng = np.random.default_rng(5)


def whole(low, high, *shape):
    return _rng.integers(low, high, (N, *shape)).astype(float)


RADII = np.array([30.5, 10.5, 45.5])
MEANS = {"mean_separation": 1, "weighted_mean_separation": 1}

CALLS = [
    Call(
        "pairs_within",
        {"points": whole(0, 100, 3), "weights": whole(1, 5)},
        {"radii": RADII},
        dimension=("points", "radii"),
        powers={"radius": 1},
    ),
    Call(
        "pairs_within",
        {"others": whole(0, 100, 4), "other_weights": whole(1, 5)},
        {"points": whole(0, 100, 4), "radii": RADII, "boxsize": np.full(4, 100.0)},
        variant="cross",
    ),
    Call(
        "pair_counts",
        {"points": whole(0, 100, 2), "weights": whole(1, 5)},
        {"edges": np.sort(RADII), "mean_separation": True},
        variant="means",
        dimension=("points", "edges"),
        powers={"low": 1, "high": 1, **MEANS},
    ),
]
