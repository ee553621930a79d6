import numpy as np

from tests.contract.call import Call, N

_rng = np.random.default_rng(0)
X = _rng.permutation(np.arange(10.0, 130))[:N]
Y = X + _rng.integers(0, 60, N)
Y_ERR, X_ERR = _rng.integers(3, 12, (2, N)).astype(float)
PAIRS = {"x": X, "y": Y}
BARS = {**PAIRS, "y_err": Y_ERR}
ELLIPSES = {**BARS, "x_err": X_ERR}
_LINE = "slope slope_error slope_low slope_high intercept intercept_error scatter scatter_error"
LINE = dict.fromkeys(_LINE.split(), 1)


def _line(variant, rows, **options):
    return Call(
        "fit_line",
        rows,
        {"n_resamples": 10, "rng": 1, **options},
        variant,
        dimension=("y",) if "y_err" not in rows else (),
        powers=LINE,
        shifts=("intercept",),
    )


CALLS = [
    _line("errors", BARS),
    _line("limits", {**PAIRS, "upper_limit": np.arange(N) % 5 == 0}),
    _line("wild", PAIRS, bootstrap="wild"),
    _line("bces", ELLIPSES, method="bces"),
    _line("theil-sen", PAIRS, method="theil-sen"),
    Call(
        "fit_linear_model",
        {"x": np.column_stack([X, X_ERR]), "y": Y},
        dimension=("y",),
        powers=dict.fromkeys(_LINE.split()[:6], 1),
        shifts=("intercept",),
    ),
    Call(
        "fit_linear_model",
        {**PAIRS, "exposure": Y_ERR},
        {"family": "poisson"},
        "poisson",
    ),
]
