import numpy as np

from tests.contract.call import Call, N

_rng = np.random.default_rng(0)


def whole(low, high, *shape):
    return _rng.integers(low, high, (N, *shape)).astype(float)


def ids():
    return _rng.permutation(np.arange(N) % 3)


EDGES = np.array([0.5, 10.5, 20.5, 40.5])
FREQUENCY = np.linspace(0.011, 0.411, 201)
SKY = {"ra": whole(0, 40), "dec": whole(0, 40)}
CURVE = {"t": whole(0, 120), "y": whole(10, 30), "dy": whole(1, 4)}
LIMITS = {"values": whole(1, 50), "upper_limit": _rng.random(N) < 0.3}
BOOTSTRAP = {"n_resamples": 999, "rng": 1}
INTERVAL = dict.fromkeys(("estimate", "standard_error", "low", "high"), 1)

CALLS = [
    *(
        Call(
            "bootstrap",
            {"data": whole(0, 100), **grouping},
            {"statistic": statistic, **BOOTSTRAP},
            variant="-".join((statistic, *grouping)),
            labels="groups" if grouping else None,
            dimension=("data",),
            powers=INTERVAL,
            shifts=("estimate", "low", "high"),
        )
        for statistic in ("mean", "median")
        for grouping in ({}, {"groups": ids()})
    ),
    Call("permutation_test", {"x": whole(0, 100)}, {"y": whole(0, 100)[:20], **BOOTSTRAP}),
    Call("permutation_test", {"y": whole(0, 100)}, {"x": whole(0, 100)[:20], **BOOTSTRAP}, "y"),
    Call("lomb_scargle", CURVE, {"frequency": FREQUENCY}),
    Call("lomb_scargle", CURVE, variant="own-grid", dimension=("t",), powers={"frequency": -1}),
    Call("find_periods", {"ids": ids(), **CURVE}, {"frequency": FREQUENCY}, labels="ids"),
    Call(
        "pair_counts",
        {"points": whole(0, 100, 3), "weights": whole(1, 5)},
        {"edges": EDGES},
        dimension=("points", "edges"),
        powers={"low": 1, "high": 1},
    ),
    Call(
        "pair_counts",
        {"others": whole(0, 100, 2), "other_weights": whole(1, 5)},
        {"points": whole(0, 100, 2), "edges": EDGES, "boxsize": 100},
        variant="cross",
    ),
    Call("angular_pair_counts", {**SKY, "weights": whole(1, 5)}, {"edges": EDGES}),
    Call(
        "two_point",
        {"points": whole(0, 100, 2), "weights": whole(1, 5)},
        {"edges": EDGES, "randoms": whole(0, 100, 2)},
    ),
    Call(
        "two_point",
        {"points": whole(0, 100, 2)},
        {"edges": EDGES, "boxsize": 100.0},
        variant="periodic",
        dimension=("points", "edges", "boxsize"),
        powers={"low": 1, "high": 1},
    ),
    Call(
        "angular_two_point",
        SKY,
        {"edges": EDGES, "random_ra": whole(0, 40), "random_dec": whole(0, 40)},
    ),
    Call(
        "ripley_k",
        {"points": whole(1, 100, 2)},
        {"radii": EDGES, "window": np.array([[0.0, 100.0], [0.0, 100.0]])},
        dimension=("points", "radii", "window"),
        powers={"radius": 1, "k": 2, "l": 1},
    ),
    Call(
        "dbscan",
        {"points": whole(0, 100, 2), "weights": whole(1, 3)},
        {"eps": 10.5, "min_samples": 4},
        per_row=("label", "core"),
        dimension=("points", "eps"),
    ),
    Call("sky_dbscan", SKY, {"eps": 4.5, "min_samples": 3}, per_row=("label", "core")),
    Call(
        "kde",
        {"data": whole(0, 60) + whole(0, 60), "weights": whole(1, 3)},
        dimension=("data",),
        powers={"x": 1, "density": -1},
        shifts=("x",),
    ),
    Call(
        "kde",
        {"data": whole(0, 100, 2)},
        {"bandwidth": "scott"},
        variant="2d",
        answer=lambda estimate: {"density": estimate.pdf([[10, 20], [50, 50], [90, 5]])},
    ),
    Call("kaplan_meier", LIMITS, dimension=("values",), powers={"value": 1}, shifts=("value",)),
    Call("kaplan_meier", {**LIMITS, "groups": ids()}, variant="groups", labels="groups"),
]
