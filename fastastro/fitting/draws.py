"""Random starts, simulated data, and the p-values that they and the tables give."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fastastro._core.options import whole_number
from fastastro._core.parallel import run_chunks
from fastastro._core.seeds import draw_seeds
from fastastro._core.tails import log_chi_square_tail, log_f_tail

PVALUE_METHODS = ("auto", "simulation", "table")
_TIE = 1e-3  # refits are not more precise than this, and a tie counts against a detection


def generators(rng: Any, count: int) -> list[np.random.Generator]:
    """Independent streams from one seed."""
    return [np.random.default_rng(seed) for seed in draw_seeds(rng, count)]


def spread_over(low: float, high: float, count: int, rng: np.random.Generator) -> np.ndarray:
    """One value in each of ``count`` slices of a range, shuffled. Decades are sliced by ratio."""
    shares = (rng.permutation(count) + rng.random(count)) / count
    if high > 100 * low > 0:
        return low * (high / low) ** shares
    return low + (high - low) * shares


def simulated(measure: Callable[[np.random.Generator], float], count: int, rng: Any) -> np.ndarray:
    """``count`` draws of a statistic. One thread does them: the model is the user's Python."""
    seeds = draw_seeds(rng, whole_number("n_resamples", count, most=10**7)).tolist()
    draws = run_chunks(lambda seed: measure(np.random.default_rng(seed)), seeds, 1, "Simulating")
    return np.array(draws)


def log_share_reaching(null: np.ndarray, observed: float) -> float:
    """The log of the share of draws that are not below ``observed``, which is itself one."""
    below = np.count_nonzero(null < observed - _TIE * min(abs(observed), 1))
    return math.log((len(null) - below + 1) / (len(null) + 1))


def log_tail(statistic: float, dof: tuple[int, ...]) -> float:
    """The log of the chance of a greater chi-square, or F if there are two degrees of freedom."""
    return log_chi_square_tail(statistic, *dof) if len(dof) == 1 else log_f_tail(statistic, *dof)
