import numpy as np

from tests.contract.call import Call, N

_rng = np.random.default_rng(5)
CURVE = {
    "t": _rng.integers(0, 120, N).astype(float),
    "y": _rng.integers(10, 30, N).astype(float),
    "dy": _rng.integers(1, 4, N).astype(float),
}

CALLS = [
    Call("phase_periodogram", CURVE, dimension=("t",), powers={"frequency": -1}),
    Call(
        "phase_periodogram",
        CURVE,
        {"method": "string-length", "frequency": np.linspace(0.011, 0.411, 41)},
        variant="string-length",
    ),
]
