import numpy as np

from tests.contract.call import Call, N

_rng = np.random.default_rng(0)
TIMES = {"t": _rng.permutation(120)[:N].astype(float), "dy": _rng.integers(1, 4, N).astype(float)}
CURVE = {**TIMES, "y": _rng.integers(10, 30, N).astype(float)}
BANDS = {"bands": np.arange(N) % 3}
FREQUENCY = np.linspace(0.011, 0.411, 201)

CALLS = [
    Call("lomb_scargle", CURVE, {"frequency": FREQUENCY, "nterms": 3}, variant="harmonics"),
    Call("lomb_scargle", {**CURVE, **BANDS}, {"frequency": FREQUENCY}, variant="bands"),
    Call(
        "fold",
        CURVE,
        {"period": 7.31},
        per_row=("phase", "cycle", "y", "dy"),
        dimension=("t", "period"),
    ),
    Call("window_function", TIMES, dimension=("t",), powers={"frequency": -1}),
]
