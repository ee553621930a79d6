"""Lines fitted by maximum likelihood: the censored normal and the failure-time models."""

import numpy as np

from fastastro._core.errors import InputError
from fastastro.survival import families
from fastastro.survival.location_scale import fit_location_scale
from fastastro.survival.regression.results import Line
from fastastro.survival.variables import Variable

# The distribution of ln y about the line.
FAILURE_TIME = {
    "weibull": families.EXTREME_VALUE,
    "exponential": families.EXTREME_VALUE,
    "lognormal": families.NORMAL,
    "log-logistic": families.LOGISTIC,
}


def maximum_likelihood(x: np.ndarray, y: Variable, method: str) -> Line:
    """The line of ``y``, or for a failure-time model of its logarithm, on ``(n, p)`` covariates."""
    values, jacobian = y.values, 0.0
    if method in FAILURE_TIME:
        if values.min() <= 0:
            raise InputError(
                f"y holds {values.min():g}, but {method!r} fits the logarithm of y; use "
                "method='normal', or if y is already a logarithm pass 10**y"
            )
        values = np.log(values)
        jacobian = values[y.detected].sum()
    fit = fit_location_scale(
        values,
        np.column_stack([np.ones(len(x)), x]),
        FAILURE_TIME.get(method, families.NORMAL),
        upper_limit=y.upper,
        lower_limit=y.lower,
        scale=1.0 if method == "exponential" else None,
    )
    return Line(
        fit.coefficients,
        fit.covariance[:-1, :-1],
        fit.scale,
        fit.scale * np.sqrt(fit.covariance[-1, -1]),
        fit.log_likelihood - jacobian,
    )
