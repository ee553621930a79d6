import numpy as np

from tests.contract.call import Call, N

_rng = np.random.default_rng(3)


def wave(t):
    return np.rint(100 + 60 * np.sin(t / 12) + _rng.normal(0, 3, len(t)))


T = _rng.integers(0, 120, N).astype(float)
CURVE = {"t": T, "y": wave(T), "dy": _rng.integers(2, 5, N).astype(float)}
BINS = {"t": T, "counts": wave(T), "exposure": _rng.integers(1, 3, N).astype(float)}
EVENTS = {"t": np.rint(250 * _rng.random(N) ** 4)}
LAGS_TRIED = np.arange(-30.5, 40, 5)
SEEDED = {"n_resamples": 19, "rng": 1}
BLOCKS = {"dimension": ("t",), "shifts": ("start", "stop")}
LAGS = dict.fromkeys(("low", "high", "lag"), 1)

CALLS = [
    Call(
        "bayesian_blocks",
        EVENTS,
        variant="events",
        powers={"start": 1, "stop": 1, "level": -1, "level_error": -1},
        **BLOCKS,
    ),
    Call("bayesian_blocks", BINS, {"penalty": "simulate", **SEEDED}, variant="counts"),
    Call(
        "change_point_test",
        {**CURVE, "y": _rng.integers(10, 20, N).astype(float)},
        SEEDED,
        dimension=("t",),
        powers={"time": 1},
        shifts=("time",),
    ),
    Call("discrete_correlation", CURVE, dimension=("t",), powers=LAGS),
    Call(
        "time_lag",
        CURVE,
        {"other_t": np.arange(120.0), "other_y": wave(np.arange(120) - 5), "lags": LAGS_TRIED}
        | {**SEEDED, "n_resamples": 3},
    ),
    Call("structure_function", CURVE, dimension=("t",), powers=LAGS),
]
