"""Tails of distributions as natural logs, which stay finite when the probability underflows."""

import math
from typing import Any

import numpy as np

LOG_UNDERFLOW = math.log(1e-290)


def log_chi_square_tail(chi_square: Any, dof: int = 1) -> Any:
    """The log of the chance of ``chi_square`` or more: a float, or an array for an array."""
    from scipy import special

    half = np.maximum(np.atleast_1d(chi_square), 0.0) / 2
    with np.errstate(divide="ignore"):
        log_p = np.log(special.gammaincc(dof / 2, half))
    for row in np.flatnonzero((log_p < LOG_UNDERFLOW) & (half < np.inf)):
        a, x = dof / 2, half[row]
        ratios = (a - 1 - series_terms(max(a / x, 0.5))) / x
        log_p[row] = (a - 1) * math.log(x) - x - math.lgamma(a) + log_series(ratios)
    return log_p if np.ndim(chi_square) else float(log_p[0])


def log_f_tail(statistic: float, top_dof: float, bottom_dof: float) -> float:
    """The log of the chance of an F of ``statistic`` or more."""
    from scipy import special

    if (tail := special.fdtrc(top_dof, bottom_dof, max(statistic, 0.0))) > 1e-290:
        return math.log(tail)
    from scipy import integrate, stats

    # The density is integrated in logarithms, in units of the distance over which it falls by e.
    law = stats.f(top_dof, bottom_dof)
    top = law.logpdf(statistic)
    reach = 1e-3 * statistic / (top - law.logpdf(1.001 * statistic))
    area = integrate.quad(lambda t: math.exp(law.logpdf(statistic + reach * t) - top), 0, 50)[0]
    return float(top + math.log(reach * area))


def with_trials(log_p: np.ndarray, trials: np.ndarray | float) -> np.ndarray:
    """The log of the chance that any of ``trials`` independent tests does so well."""
    with np.errstate(divide="ignore"):
        any_of_them = np.log(-np.expm1(trials * np.log1p(-np.exp(log_p))))
    # Below 1e-290 the sum over trials is exact, and the form above would underflow.
    summed = np.minimum(log_p + np.log(trials), 0.0)
    return np.where((log_p < LOG_UNDERFLOW) | (trials == 1), summed, any_of_them)


def series_terms(largest_ratio: float) -> np.ndarray:
    """The indices of enough terms, for a series whose ratios never exceed this one."""
    return np.arange(int(40 / -math.log(max(largest_ratio, 1e-20))) + 1)


def log_series(ratios: np.ndarray) -> float:
    """The log of a series that starts at 1, from the ratio of each term to the one before."""
    return math.log1p(np.cumprod(ratios).sum())
