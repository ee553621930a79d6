import numpy as np

from tests.contract.call import Call, N

_rng = np.random.default_rng(11)


def whole(low, high, *shape):
    return _rng.integers(low, high, (N, *shape)).astype(float)


def sky(prefix=""):
    return {f"{prefix}ra": whole(0, 40), f"{prefix}dec": whole(0, 40)}


EDGES, PI_EDGES, MU_EDGES = np.array([10.5, 30.5, 45.5]), np.array([0, 20.5, 40.5]), [0, 0.47, 1]
POINTS = {"points": whole(1, 100, 3), "weights": whole(1, 5)}
ENDS = dict.fromkeys(["rp_low", "rp_high", "pi_low", "pi_high", "mean_separation"], 1)

CALLS = [
    Call(
        "redshift_space_pair_counts",
        POINTS,
        {"edges": EDGES, "pi_edges": PI_EDGES, "line_of_sight": "x", "mean_separation": True},
        dimension=("points", "edges", "pi_edges"),
        powers={**ENDS, "weighted_mean_separation": 1},
    ),
    Call(
        "redshift_space_two_point",
        POINTS,
        {"edges": EDGES, "mu_edges": MU_EDGES, "line_of_sight": "z", "boxsize": 100.0},
        dimension=("points", "edges", "boxsize"),
        powers={"s_low": 1, "s_high": 1, "mean_separation": 1},
    ),
    Call(
        "sky_two_point",
        {**sky(), "redshift": whole(1, 3), "weights": whole(1, 5)},
        {
            **sky("random_"),
            "random_redshift": whole(1, 3),
            "edges": 50 * EDGES,
            "mu_edges": MU_EDGES,
            "patches": 4,
        },
        needs_cosmology=True,
    ),
    Call(
        "angular_two_point",
        {**sky("other_"), "other_weights": whole(1, 5), "other_patches": whole(0, 3)},
        {
            **sky(),
            **sky("random_"),
            "patches": whole(0, 3),
            "random_patches": whole(0, 3),
            "edges": EDGES,
            "estimator": "davis-peebles",
        },
        variant="cross",
    ),
    Call("sky_patches", sky(), {"n_patches": 4}),
]
