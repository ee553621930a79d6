"""Natural logs of tail probabilities, on arrays, that stay finite when the probability does not."""

import math

import numpy as np
from scipy import special

from fastastro._core.tails import LOG_UNDERFLOW, log_series, series_terms


def log_poisson_tail(counts: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """The chance of ``counts`` or more where ``mean`` are expected."""
    chance = np.where(counts > 0, special.gammainc(np.maximum(counts, 1), mean), 1.0)
    log_p = _log(chance)
    # Beyond 4.5 sigma SciPy stops its series at 2,000 terms, too few for a large count.
    doubtful = log_p < np.where(counts > 5e4, math.log(1e-5), LOG_UNDERFLOW)
    for row in np.flatnonzero(doubtful & (mean > 0)):
        n, x = counts[row], mean[row]
        ratios = x / (n + 1 + series_terms(x / n))
        log_p[row] = n * math.log(x) - x - math.lgamma(n + 1) + log_series(ratios)
    return log_p


def log_binomial_tail(hits: np.ndarray, misses: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The chance of ``hits`` or more in ``hits + misses`` tries, with these ``odds`` of a hit."""
    chance = special.betainc(np.maximum(hits, 1), misses + 1, odds / (1 + odds))
    log_p = _log(np.where(hits > 0, chance, 1.0))
    for row in np.flatnonzero(log_p < LOG_UNDERFLOW):
        k, m, x = hits[row], misses[row], odds[row]
        terms = series_terms(max(x * m / k, 0.5))
        ratios = x * np.maximum(m - terms, 0) / (k + 1 + terms)
        ways = -math.log1p(k + m) - special.betaln(k + 1, m + 1)
        log_p[row] = ways - k * math.log1p(1 / x) - m * math.log1p(x) + log_series(ratios)
    return log_p


def sigmas(log_p: np.ndarray) -> np.ndarray:
    """The one-sided Gaussian equivalent of a p-value; zero for p of a half or more."""
    return np.maximum(-special.ndtri_exp(log_p), 0.0) + 0.0  # the sum clears a negative zero


def _log(chance: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.log(chance)
