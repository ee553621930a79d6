"""Compile the kernels of the regressions."""

from fastastro.survival.regression.cox import cox_regression
from fastastro.survival.regression.linear import censored_regression


def warm() -> None:
    """Make small calls that between them use every kernel."""
    x, y = [1, 2, 3, 4, 5, 6], [2, 1, 4, 3, 6, 5]
    cox_regression(x, y)
    for method in ("akritas-theil-sen", "schmitt"):
        censored_regression(x, y, method=method, n_resamples=10, rng=0)
