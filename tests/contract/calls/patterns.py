import numpy as np

from tests.contract.call import Call, N

_rng = np.random.default_rng(8)


def whole(low, high, *shape):
    return _rng.integers(low, high, (N, *shape)).astype(float)


# No distance between whole points, nor one to the boundary, ties with a radius or with each other.
RADII = np.array([12.45, 4.45, 20.45])
SQUARE, CUBE = np.array([[0.3, 100.3]] * 2), np.array([[0.3, 100.3]] * 3)
LENGTHS = ("points", "radii", "window")
BANDS = ("pointwise_low", "pointwise_high", "global_low", "global_high")

CALLS = [
    Call(
        "ripley_k",
        {"points": whole(1, 100, 3), "intensity": whole(1, 5)},
        {"radii": RADII, "window": CUBE},
        variant="inhomogeneous",
        dimension=LENGTHS,
        powers={"radius": 1, "k": 3, "l": 1},
    ),
    Call(
        "ripley_k",
        {"others": whole(1, 100, 2), "other_intensity": whole(1, 5)},
        {"points": whole(1, 100, 2), "radii": RADII, "window": SQUARE},
        variant="cross",
    ),
    Call(
        "ripley_k",
        {"points": whole(1, 100, 2), "groups": np.arange(N) % 3},
        {"radii": RADII, "window": SQUARE},
        variant="groups",
        labels="groups",
        dimension=LENGTHS,
        powers={"radius": 1, "k": 2, "l": 1},
    ),
    Call(
        "pair_correlation",
        {"points": whole(1, 100, 2)},
        {"radii": RADII, "window": SQUARE, "bandwidth": 2.0},
        dimension=(*LENGTHS, "bandwidth"),
        powers={"radius": 1},
    ),
    Call(
        "nearest_neighbor_functions",
        {"points": whole(1, 100, 2)},
        {"radii": RADII, "window": SQUARE, "probes": 200},
        dimension=LENGTHS,
        powers={"radius": 1},
    ),
    Call(
        "csr_envelope",
        {"points": whole(1, 100, 2)},
        {"radii": RADII, "window": SQUARE, "n_resamples": 39, "rng": 0},
        dimension=LENGTHS,
        powers=dict.fromkeys(("radius", "observed", "expected", *BANDS), 1),
    ),
    *(
        Call(
            test,
            {"points": whole(1, 100, 2)},
            {"window": SQUARE, "n_resamples": 19, "rng": 0},
            dimension=("points", "window"),
        )
        for test in ("clark_evans_test", "pollard_test")
    ),
]
