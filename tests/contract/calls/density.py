import numpy as np

from tests.contract.call import Call, N

_rng = np.random.default_rng(0)
RA, DEC, WEIGHTS = _rng.integers(1, 40, (3, N)).astype(float)

CALLS = [
    Call(
        "sky_kde",
        {"ra": RA, "dec": DEC, "weights": WEIGHTS},
        {"bandwidth": 3.0},
        per_row=("density",),
    ),
    Call(
        "kde",
        {"data": np.column_stack([RA, DEC])},
        {"bandwidth": "scott", "kernel": "exponential", "metric": "manhattan", "direct": True},
        variant="direct",
        answer=lambda result: {"density": result.logpdf([[0, 0], [40, 60], [500, 0]])},
    ),
]
