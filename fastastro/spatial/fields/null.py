"""What Moran's I and Geary's c would be if the values were dealt to the positions at random."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._core.options import one_of, whole_number

TIE = 1e-10  # of a statistic's scale: shuffles that differ by less differ by rounding
_MOST_RESAMPLES = 10**6


class WeightSums(NamedTuple):
    """``Σ w``, ``Σ (w_ij + w_ji)² / 2`` and ``Σ (row sum + column sum)²``: numbers or arrays."""

    s0: Any
    s1: Any
    s2: Any


def moran_variance(sums: WeightSums, scores: np.ndarray) -> Any:
    """The variance of I over all permutations (Cliff & Ord 1981)."""
    n, kurtosis = float(len(scores)), np.mean((scores**2) ** 2)
    s1, s2 = sums.s1 / sums.s0**2, sums.s2 / sums.s0**2
    square = n * ((n * n - 3 * n + 3) * s1 - n * s2 + 3)
    square -= kurtosis * ((n * n - n) * s1 - 2 * n * s2 + 6)
    return _beyond_rounding(square / ((n - 1) * (n - 2) * (n - 3)) - 1 / (n - 1) ** 2, s1)


def geary_variance(sums: WeightSums, scores: np.ndarray) -> Any:
    """The variance of c over all permutations (Cliff & Ord 1981)."""
    n, kurtosis = float(len(scores)), np.mean((scores**2) ** 2)
    s1, s2 = sums.s1 / sums.s0**2, sums.s2 / sums.s0**2
    total = (n - 1) * s1 * (n * n - 3 * n + 3 - (n - 1) * kurtosis)
    total -= (n - 1) * s2 * (n * n + 3 * n - 6 - (n * n - n + 2) * kurtosis) / 4
    total += n * n - 3 - (n - 1) ** 2 * kurtosis
    return _beyond_rounding(total / (n * (n - 2) * (n - 3)), s1)


def _beyond_rounding(variance: Any, scale: Any) -> Any:
    """Zero for a statistic that no permutation changes, as when all pairs are neighbours."""
    return np.where(variance < 1e-9 * scale, 0.0, variance)


def zscores(excess: Any, variance: Any) -> Any:
    """Departures in standard deviations; zero where the statistic cannot vary."""
    return excess / np.sqrt(np.where(variance == 0, np.inf, variance))


def check_test(alternative: str, n_resamples: Any) -> int:
    """The number of permutations."""
    one_of("alternative", alternative, ("two-sided", "greater", "less"))
    return whole_number("n_resamples", n_resamples, least=0, most=_MOST_RESAMPLES)


def log_normal_pvalue(zscore: Any, alternative: str) -> Any:
    """From the normal approximation."""
    from scipy.special import log_ndtr

    return _choose(log_ndtr(-zscore), log_ndtr(zscore), alternative)


def log_permutation_pvalue(reaching: Any, n_resamples: int, alternative: str) -> Any:
    """From the numbers of permutations at or above the statistic, and at or below it."""
    greater, less = np.log((reaching + 1) / (n_resamples + 1))
    return _choose(greater, less, alternative)


def _choose(greater: Any, less: Any, alternative: str) -> Any:
    both = np.minimum(np.minimum(greater, less) + np.log(2), 0.0)
    return {"greater": greater, "less": less, "two-sided": both}[alternative]
