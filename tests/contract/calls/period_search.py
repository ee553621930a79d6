import numpy as np

from tests.contract.call import Call, N

_rng = np.random.default_rng(5)
_t = _rng.integers(0, 250, N).astype(float)
_ROWS = {
    "ids": _rng.permutation(np.arange(N) % 3),
    "t": _t,
    "y": np.rint(_rng.normal(50 + 20 * np.sin(_t / 3), 3)),
    "dy": _rng.integers(2, 5, N).astype(float),
}

CALLS = [
    Call(
        "find_periods",
        _ROWS,
        {"min_period": 5.0},
        variant="own-grid",
        labels="ids",
        dimension=("t", "min_period"),
        powers=dict.fromkeys(("period", "period_error", "runner_up"), 1),
    ),
]
