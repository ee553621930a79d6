"""Envelopes of a summary function under complete spatial randomness, and their test."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import fraction, one_of, whole_number
from fastastro._core.results import PlottableResult
from fastastro._core.units import unit_power, with_unit
from fastastro.spatial.patterns import estimator, nearest
from fastastro.spatial.patterns.curve_ranks import global_envelope, pointwise_envelope
from fastastro.spatial.patterns.pair_correlation import half_width_of, smoother
from fastastro.spatial.patterns.pattern import UNIT_BALL, read_pattern, read_radii, stacked
from fastastro.spatial.patterns.scatter import MOST_SIMULATIONS, even_places, simulate
from fastastro.spatial.patterns.window_shape import Window

_OF_PAIRS, _OF_NEAREST = ("k", "l", "pair_correlation"), ("f", "g", "j")
_MOST_VALUES = 2 * 10**7


@dataclass(frozen=True, eq=False, repr=False)
class Envelope(PlottableResult):
    """A summary function beside those of random patterns with as many points in the same window.

    Attributes
    ----------
    function : str
        Which summary function it is.
    radii, observed, expected : ndarray or Quantity
        The radii in the order given, the function of the data, and that of a Poisson process.
    pointwise_band : (low, high)
        A random pattern stays in it at any *one* radius, with the chance ``confidence_level``.
    global_band : (low, high)
        A random pattern stays in it at *all* radii, with that chance.
    statistic : float
        The data's most extreme rank at any radius: 1 if it is beyond all the simulations.
    pvalue, log_pvalue : float
        The p-value of the global test, and its natural logarithm.
    simulated : ndarray or Quantity, shape (n_resamples, radii)
        The function of each random pattern.
    """

    function: str
    radii: Any
    observed: Any
    expected: Any
    pointwise_band: tuple[Any, Any]
    global_band: tuple[Any, Any]
    statistic: float
    pvalue: float
    log_pvalue: float
    confidence_level: float
    correction: str
    n: int
    simulated: Any = field(repr=False)

    _drawn_by = "ripley.draw_envelope"

    def _columns(self) -> dict[str, Any]:
        return {
            "radius": self.radii,
            "observed": self.observed,
            "expected": self.expected,
            **dict(zip(("pointwise_low", "pointwise_high"), self.pointwise_band)),
            **dict(zip(("global_low", "global_high"), self.global_band)),
        }


def csr_envelope(
    points: Any,
    radii: Any,
    *,
    window: Any,
    function: str = "l",
    correction: str | None = None,
    bandwidth: Any = None,
    n_resamples: int = 999,
    confidence_level: float = 0.95,
    rng: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Envelope:
    """Test for complete spatial randomness, at each radius and over all of them at once.

    The global test orders the curves by extreme rank length: by their most extreme rank at any
    radius, then by the next, and so on. It is exact, for any window and any number of points.
    A radius at which the data or any simulation gives NaN is left out, and its bands are NaN.

    Parameters
    ----------
    points, radii, window, nan_policy, workers
        As for `ripley_k`. Choose the radii before looking at the data.
    function : {"l", "k", "pair_correlation", "f", "g", "j"}
        The summary function, from `ripley_k`, `pair_correlation` or `nearest_neighbor_functions`.
    correction : str, optional
        Its edge correction, if not its default.
    bandwidth : float or Quantity, optional
        As for `pair_correlation`.
    n_resamples : int
        The number of random patterns.
    confidence_level : float
        The level of both bands.
    rng : int or Generator, optional
        The seed.

    Returns
    -------
    Envelope

    References
    ----------
    Myllymäki, Mrkvička, Grabarnik, Seijo & Hahn 2017, J. R. Stat. Soc. B, 79, 381
    """
    correction = _correction(one_of("function", function, _OF_PAIRS + _OF_NEAREST), correction)
    if bandwidth is not None and function != "pair_correlation":
        raise InputError(f"bandwidth goes with function='pair_correlation', not with {function!r}")
    level = fraction("confidence_level", confidence_level)
    given, shape = read_pattern(points, window, nan_policy)
    length, (n, dimensions) = unit_power(given.column.unit, 1), given.points.shape
    radii = read_radii(radii, length)
    count, n_extreme = _counts(n_resamples, level, len(radii))
    pattern = given.inside(shape, workers).points[np.newaxis]
    if function == "pair_correlation":
        half_width = half_width_of(bandwidth, length, shape, n)
        summary = _pair_correlation(shape, correction, radii, half_width, workers)
    elif function in _OF_PAIRS:
        summary = _k_or_l(function, shape, correction, radii, workers)
    else:
        summary = _f_g_or_j(function, nearest.Distributions(shape, correction, radii, workers), n)
    observed = _defined_somewhere(summary.measure(pattern), function)
    simulated = simulate(summary.measure, shape, n, count, n + summary.n_probes, rng, workers)
    curves = _defined_somewhere(np.concatenate([observed, simulated]), function)
    band, rank, pvalue = global_envelope(curves, n_extreme)
    pointwise = pointwise_envelope(curves, n_extreme // 2)
    unit = {"k": unit_power(length, dimensions), "l": length}.get(function)
    return Envelope(
        function,
        with_unit(radii, length),
        with_unit(curves[0], unit),
        with_unit(summary.expected, unit),
        (with_unit(pointwise[0], unit), with_unit(pointwise[1], unit)),
        (with_unit(band[0], unit), with_unit(band[1], unit)),
        rank,
        pvalue,
        math.log(pvalue),
        level,
        correction,
        n,
        with_unit(curves[1:], unit),
    )


class _Summary(NamedTuple):
    """Measures ``(some, n, d)`` patterns, a row each; and what a Poisson process would give."""

    measure: Callable[[np.ndarray], np.ndarray]
    expected: np.ndarray
    n_probes: int = 0


def _k_or_l(
    function: str, window: Window, correction: str, radii: np.ndarray, workers: int | None
) -> _Summary:
    chosen = estimator.Choices(correction).estimator(window, radii, workers)
    dimensions = len(window.limits)

    def k(patterns: np.ndarray) -> np.ndarray:
        return chosen.k(stacked(patterns), None, radii, workers)

    if function == "l":
        return _Summary(lambda patterns: estimator.besag_l(k(patterns), dimensions), radii.copy())
    with np.errstate(over="ignore"):
        return _Summary(k, UNIT_BALL[dimensions] * radii**dimensions)


def _pair_correlation(
    window: Window, correction: str, radii: np.ndarray, half_width: float, workers: int | None
) -> _Summary:
    chosen = smoother(window, correction, radii, half_width, workers)
    return _Summary(lambda some: chosen.g(stacked(some), None, workers), np.ones(len(radii)))


def _f_g_or_j(function: str, distributions: nearest.Distributions, n: int) -> _Summary:
    window, _, radii, workers = distributions
    poisson = nearest.poisson_chance(radii, n, window)
    if function == "g":
        return _Summary(distributions.g, poisson)
    probes = even_places(window, nearest.default_probes(n), workers)
    if function == "f":
        return _Summary(lambda some: distributions.f(some, probes), poisson, len(probes))

    def j(patterns: np.ndarray) -> np.ndarray:
        return nearest.j_from(distributions.f(patterns, probes), distributions.g(patterns))

    return _Summary(j, np.ones(len(radii)), len(probes))


def _correction(function: str, correction: str | None) -> str:
    if correction is None:
        return "isotropic" if function in _OF_PAIRS else "kaplan-meier"
    choices = estimator.CORRECTIONS if function in _OF_PAIRS else nearest.CORRECTIONS
    return one_of("correction", correction, choices)


def _counts(n_resamples: Any, level: float, n_radii: int) -> tuple[int, int]:
    """The number of simulations, and how many of all the curves a band may leave out."""
    count = whole_number("n_resamples", n_resamples, most=MOST_SIMULATIONS)
    alpha = (1 - level) * (1 + 1e-9)  # 1 - 0.9 rounds down
    if (n_extreme := int(alpha * (count + 1))) < 2:
        raise InputError(
            f"n_resamples must be at least {math.ceil(2 / alpha) - 1:,} for a band at "
            f"confidence_level {level}; got {count:,}"
        )
    if count * n_radii > _MOST_VALUES:
        raise InputError(
            f"n_resamples times the number of radii must be at most {_MOST_VALUES:,}; got "
            f"{count * n_radii:,}. Use fewer of either"
        )
    return count, min(n_extreme, count)


def _defined_somewhere(curves: np.ndarray, function: str) -> np.ndarray:
    if np.isnan(curves).any(axis=0).all():
        raise InputError(
            f"radii holds none at which {function} is defined for the data and every simulation; "
            "use smaller ones"
        )
    return curves
