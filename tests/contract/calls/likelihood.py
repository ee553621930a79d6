import numpy as np

from tests.contract.call import Call, N

_rng = np.random.default_rng(0)
X = _rng.permutation(N) + 1.0
COUNTS = _rng.poisson(60 * np.exp(-X / 25)).astype(float)


def decay(x, height, time):
    return height * np.exp(-x / time)


def line(x, slope, intercept):
    return slope * x + intercept


def falling(x, time):
    return np.exp(-x / time)


DECAY = {"model": decay, "start": [50, 20]}

CALLS = [
    Call("fit", {"x": X, "y": COUNTS}, DECAY, "counts"),
    Call("fit", {"x": X, "y": COUNTS, "y_err": 2.0 + np.arange(N) % 5}, DECAY, "errors"),
    Call(
        "fit",
        {"x": X, "y": COUNTS, "background": _rng.poisson(3, N).astype(float)},
        {**DECAY, "background_scale": 0.5},
        "background",
    ),
    Call(
        "fit",
        {"x": COUNTS},
        {"model": falling, "y": None, "start": [20], "x_range": (0, 100)},
        "events",
    ),
    Call(
        "fit",
        {"x": X, "y": COUNTS},
        {"model": line, "start": [1, 1], "y_err": 4.0},
        "line",
        answer=lambda result: {"y": result.predict([0, 20])},
        dimension=("y", "y_err"),
        powers={"y": 1},
        shifts=("y",),
    ),
]
