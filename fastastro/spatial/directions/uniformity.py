"""Test whether directions are uniform."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastastro._core.inputs import NanPolicy
from fastastro._core.options import one_of
from fastastro._core.tails import log_chi_square_tail
from fastastro.spatial.directions.concentration import log_resultant_tail
from fastastro.spatial.directions.sample import Directions, on_circle, on_sphere, turns_of
from fastastro.spatial.directions.summary import DirectionsResult

_FEWEST = 5
_SAME_TURN = 1e-13  # -10.1° and 349.9° differ by rounding alone
_SAME_STEP = 1e-6  # and by this much if they have been through float32
_COARSEST_STEP = 1.001 / 4  # the eight points of the compass, for axes


@dataclass(frozen=True, eq=False, repr=False)
class UniformityTestResult(DirectionsResult):
    """A test of whether directions are uniform.

    Attributes
    ----------
    statistic : float
        Rayleigh's mean resultant length R, Kuiper's V, Watson's U² or Bingham's chi-square.
    pvalue, log_pvalue : float
        The chance of a statistic as large from uniform directions, and its natural log.
    method : str
        Which test it is.
    n : int
        The number of rows used.
    """

    statistic: float
    pvalue: float
    log_pvalue: float
    method: str
    n: int

    _drawn_by = "directions.draw_uniformity"


def circular_uniformity_test(
    angles: Any, method: str = "rayleigh", *, period: Any = 360.0, nan_policy: NanPolicy = "raise"
) -> UniformityTestResult:
    """Test whether angles are uniform around the circle, wherever its zero is.

    Parameters
    ----------
    angles, period, nan_policy
        As in `circular_summary`. There must be at least five.
    method : {"rayleigh", "kuiper", "watson"}
        Rayleigh's test is best at finding one broad peak, and blind to two opposite ones. The
        others find any departure: they are the circle's Kolmogorov-Smirnov and Cramér-von Mises
        tests. They spread ties over the step that the angles were rounded to.

    Returns
    -------
    UniformityTestResult

    References
    ----------
    Kuiper 1960, Indag. Math., 22, 38; Watson 1961, Biometrika, 48, 109; Stephens 1970, J. R. Stat.
    Soc. B, 32, 115, for their p-values in small samples.
    """
    tests = {"rayleigh": _rayleigh, "kuiper": _kuiper, "watson": _watson}
    test = tests[one_of("method", method, tests)]
    sample = on_circle(angles, period, None, nan_policy, _FEWEST)
    return _result(sample, method, *test(sample))


def spherical_uniformity_test(
    ra: Any, dec: Any, method: str = "rayleigh", *, nan_policy: NanPolicy = "raise"
) -> UniformityTestResult:
    """Test whether positions are isotropic. The whole sky must have been searched evenly.

    Parameters
    ----------
    ra, dec, nan_policy
        As in `spherical_summary`. There must be at least five.
    method : {"rayleigh", "bingham"}
        Rayleigh's test finds a dipole. Bingham's finds a quadrupole: a plane, or two opposite
        poles. It also suits axes, which have no sense.

    Returns
    -------
    UniformityTestResult

    References
    ----------
    Mardia & Jupp 2000, Directional Statistics; Bingham 1974, Ann. Stat., 2, 1201.
    """
    tests = {"rayleigh": _rayleigh, "bingham": _bingham}
    test = tests[one_of("method", method, tests)]
    sample = on_sphere(ra, dec, None, nan_policy, _FEWEST)
    return _result(sample, method, *test(sample))


def _result(sample: Directions, name: str, statistic: float, log_p: float) -> UniformityTestResult:
    n = len(sample.vectors)
    return UniformityTestResult(float(statistic), math.exp(log_p), log_p, name, n, _sample=sample)


def _rayleigh(sample: Directions) -> tuple[float, float]:
    resultant = sample.resultant()
    return resultant.length, log_resultant_tail(resultant, len(sample.vectors))


def _bingham(sample: Directions) -> tuple[float, float]:
    n = len(sample.vectors)
    quadrupole = sample.vectors.T @ sample.vectors / n - np.eye(3) / 3
    statistic = 7.5 * n * float((quadrupole**2).sum())
    return statistic, log_chi_square_tail(statistic, 5)


def _kuiper(sample: Directions) -> tuple[float, float]:
    n = len(sample.vectors)
    statistic = np.ptp(_departures(sample)) + 1 / n
    scaled = statistic * (math.sqrt(n) + 0.155 + 0.24 / math.sqrt(n))
    squares = (np.arange(1, 40) * max(scaled, 0.3)) ** 2  # below 0.3 the sum is 1 to 1e-20
    return statistic, _log_series(8 * squares - 2, 2 * squares)


def _watson(sample: Directions) -> tuple[float, float]:
    n = len(sample.vectors)
    statistic = n * _departures(sample).var() + 1 / (12 * n)
    scaled = (statistic - 0.1 / n + 0.1 / n**2) * (1 + 0.8 / n)
    terms = np.arange(1, 40)
    exponents = 2 * (np.pi * terms) ** 2 * max(scaled, 0.003)  # likewise
    return statistic, _log_series(-2 * (-1.0) ** terms, exponents)


def _log_series(factors: np.ndarray, exponents: np.ndarray) -> float:
    """The log of ``sum(factors * exp(-exponents))``, a probability."""
    return min(float(math.log(factors @ np.exp(exponents[0] - exponents)) - exponents[0]), 0.0)


def _departures(sample: Directions) -> np.ndarray:
    """How far each angle is from its place in an even spacing, in turns, but for a constant.

    Uniform angles that were rounded have a staircase for a distribution, which a large sample would
    detect. So ties are spread evenly over the smallest step between two different angles.
    """
    turns = np.sort((turns_of(sample.vectors) + _SAME_STEP / 2) % 1.0)
    n = len(turns)
    starts = np.flatnonzero(np.diff(turns, prepend=-1.0) > _SAME_STEP)
    step = np.diff(turns[starts], append=turns[0] + 1).min()
    if np.diff(turns).min() < _SAME_TURN and step < _COARSEST_STEP:
        sizes = np.diff(starts, append=n)
        within = (np.arange(n) - starts.repeat(sizes) + 0.5) / sizes.repeat(sizes)
        turns += step * within
    return turns - np.arange(n) / n
