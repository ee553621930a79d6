"""Natural logs of tail probabilities, on arrays, that stay finite when the probability does not."""

import math

import numpy as np
from scipy import special

_UNDERFLOW = 1e-290


def log_chi_square_tail(chi_square: np.ndarray, dof: int) -> np.ndarray:
    """The chance of ``chi_square`` or more."""
    a, half = dof / 2, chi_square / 2
    log_p = _log(special.gammaincc(a, half))
    for row in np.flatnonzero(log_p < math.log(_UNDERFLOW)):
        x = half[row]
        ratios = (a - 1 - _terms(max(a / x, 0.5))) / x
        log_p[row] = (a - 1) * math.log(x) - x - math.lgamma(a) + _log_series(ratios)
    return log_p


def log_poisson_tail(counts: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """The chance of ``counts`` or more where ``mean`` are expected."""
    chance = np.where(counts > 0, special.gammainc(np.maximum(counts, 1), mean), 1.0)
    # Beyond 4.5 sigma SciPy stops its series at 2,000 terms, too few for a large count.
    doubtful = chance < np.where(counts > 5e4, 1e-5, _UNDERFLOW)
    log_p = _log(chance)
    for row in np.flatnonzero(doubtful & (mean > 0)):
        n, x = counts[row], mean[row]
        ratios = x / (n + 1 + _terms(x / n))
        log_p[row] = n * math.log(x) - x - math.lgamma(n + 1) + _log_series(ratios)
    return log_p


def log_binomial_tail(hits: np.ndarray, misses: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The chance of ``hits`` or more in ``hits + misses`` tries, with these ``odds`` of a hit."""
    chance = special.betainc(np.maximum(hits, 1), misses + 1, odds / (1 + odds))
    log_p = _log(np.where(hits > 0, chance, 1.0))
    for row in np.flatnonzero(log_p < math.log(_UNDERFLOW)):
        k, m, x = hits[row], misses[row], odds[row]
        terms = _terms(max(x * m / k, 0.5))
        ratios = x * np.maximum(m - terms, 0) / (k + 1 + terms)
        ways = -math.log1p(k + m) - special.betaln(k + 1, m + 1)
        log_p[row] = ways - k * math.log1p(1 / x) - m * math.log1p(x) + _log_series(ratios)
    return log_p


def with_trials(log_p: np.ndarray, trials: np.ndarray | float) -> np.ndarray:
    """The chance that any of ``trials`` independent tests does so well: 1 - (1 - p)^trials."""
    with np.errstate(divide="ignore"):
        any_of_them = np.log(-np.expm1(trials * np.log1p(-np.exp(log_p))))
    # Below 1e-290 the sum over trials is exact, and the form above would underflow.
    summed = np.minimum(log_p + np.log(trials), 0.0)
    return np.where((log_p < math.log(_UNDERFLOW)) | (trials == 1), summed, any_of_them)


def sigmas(log_p: np.ndarray) -> np.ndarray:
    """The one-sided Gaussian equivalent of a p-value; zero for p of a half or more."""
    return np.maximum(-special.ndtri_exp(log_p), 0.0) + 0.0  # the sum clears a negative zero


def _log(chance: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.log(chance)


def _terms(largest_ratio: float) -> np.ndarray:
    """Enough terms for a series whose ratios never exceed this one."""
    return np.arange(int(40 / -math.log(max(largest_ratio, 1e-20))) + 1)


def _log_series(ratios: np.ndarray) -> float:
    return math.log1p(np.cumprod(ratios).sum())
