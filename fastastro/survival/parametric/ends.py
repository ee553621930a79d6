"""The ends of a power law, when the data are to choose them. All is on the log axis."""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq

from fastastro._core.errors import InputError
from fastastro._core.parallel import run_chunks, spans
from fastastro._core.seeds import draw_seeds
from fastastro._kernels.distributions.tail import best_start
from fastastro.survival.location_scale import NoMaximumError
from fastastro.survival.parametric.data import Data, Peak
from fastastro.survival.parametric.decay import DecayPeak

FEWEST_IN_TAIL = 10


class Spread(NamedTuple):
    """A parameter's value, standard error and interval."""

    value: float
    error: float
    interval: tuple[float, float]


def is_automatic(truncation: Any) -> bool:
    """Whether ``truncation`` asks for the low end to be chosen."""
    if not isinstance(truncation, tuple | list) or len(truncation) != 2:
        return False
    low, high = truncation
    if isinstance(low, str) and (low != "auto" or high is not None):
        raise InputError(
            f"truncation must be ('auto', None) to have the low end chosen; got {truncation!r}"
        )
    return isinstance(low, str)


def choose_start(y: np.ndarray) -> tuple[int, float]:
    """The row of the ascending ``y`` from which an exponential fits best, and its rate."""
    count = np.arange(len(y), 0, -1)
    excess = np.cumsum((np.diff(y) * count[1:])[::-1])[::-1]  # above each row, with no cancelling
    is_new = np.diff(y, prepend=-np.inf)[:-1] > 0
    starts = np.flatnonzero(is_new & (excess > 0) & (count[:-1] >= FEWEST_IN_TAIL))
    if not len(starts):
        raise NoMaximumError(
            f"values needs at least {FEWEST_IN_TAIL} rows, not all equal, to choose where a "
            "power law starts; give the low end in truncation"
        )
    with np.errstate(divide="ignore"):
        rates = count[:-1] / excess
    best, least = 0, np.inf
    for stride in (1024, 32, 1):  # a good start found early cuts the search of the rest short
        best, least = best_start(y, rates, starts[::stride].copy(), best, least)
    return best, float(rates[best])


def resampled_starts(y: np.ndarray, n_resamples: int, rng: Any, workers: int | None) -> np.ndarray:
    """The index and the start of each resample of the ascending ``y``."""
    seed = int(draw_seeds(rng, 1)[0])

    def some(span: tuple[int, int]) -> list[tuple[float, float]]:
        generator, found = np.random.default_rng([seed, span[0]]), []
        for _ in range(*span):
            drawn = np.repeat(
                y, np.bincount(generator.integers(len(y), size=len(y)), minlength=len(y))
            )
            if drawn[0] < drawn[-1]:
                row, rate = choose_start(drawn)
                found.append((1 + rate, np.exp(drawn[row])))
        return found

    parts = run_chunks(some, spans(n_resamples, 50_000 // len(y) + 1), workers, "Resampling")
    return np.array([each for part in parts for each in part])


def cut_at(data: Data, cutoff: float) -> Data:
    """The data of a population that ends at ``cutoff``."""
    return data._replace(high=np.minimum(data.high, cutoff))


def cutoff_spread(data: Data, peak: Peak, greatest: float, confidence_level: float) -> Spread:
    """The ``greatest`` value, and how far the true end may lie beyond it.

    That gap is exponential, not normal, so the interval ends where the log-likelihood has dropped
    by ``-log(1 - confidence_level)``. It is open if a power law with no end does as well.
    """
    top, span = data.y.max(), data.y.max() - data.low.min()
    floor = peak.log_likelihood + np.log1p(-confidence_level)

    def excess(gap: float) -> float:
        return DecayPeak(cut_at(data, top + gap)).log_likelihood - floor

    reach = 30 * span
    gap = np.inf if excess(reach) > 0 else brentq(excess, 0, reach, xtol=1e-6 * span / len(data.y))
    low = data.low[data.high > top]
    hazard = np.exp(peak.model.log_density(top) - peak.model.log_mass(low, np.full_like(low, top)))
    with np.errstate(over="ignore", divide="ignore"):
        return Spread(greatest, greatest / hazard.sum(), (greatest, greatest * np.exp(gap)))
