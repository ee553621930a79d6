"""From one group's resampled statistics to its error and its interval."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from fastastro.resampling.engine import OFTEN_UNDEFINED, OUT_OF_RANGE
from fastastro.resampling.intervals import Resampled, errors_of
from fastastro.resampling.precision import were_single
from fastastro.resampling.problems import Problem, refusal


class Outcome(NamedTuple):
    """The bootstrap of one group."""

    estimate: float
    standard_error: float
    low: float
    high: float
    n_undefined: int
    distribution: np.ndarray

    @property
    def ends(self) -> np.ndarray:
        return np.array([self.low, self.high])

    def ending_at(self, ends: np.ndarray) -> "Outcome":
        return self._replace(low=float(ends[0]), high=float(ends[1]))


def screened(problem: Problem, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The statistics, with NaN for the undefined, and the others alone, if they are enough."""
    finite = np.isfinite(values)
    n_undefined = len(values) - np.count_nonzero(finite)
    if n_undefined > problem.plan.tail * len(values) or len(values) - n_undefined < 2:
        raise refusal(OFTEN_UNDEFINED, int(n_undefined), len(values))
    return np.where(finite, values, np.nan), values[finite]


def outcome_of(
    problem: Problem,
    estimate: float,
    values: np.ndarray,
    method: str = "percentile",
    norms: np.ndarray | None = None,
) -> Outcome:
    """The error and the interval as the plain bootstrap forms them. Only BCa needs ``norms``."""
    values, _ = screened(problem, values)
    single = [were_single(x, np.array([0, len(x)])) for each in problem.samples for x in each]
    norms = np.zeros((1, 2, 1)) if norms is None else norms
    resampled = Resampled(np.array([estimate]), norms, np.array([values]), np.any(single, axis=0))
    error, low, high, n_undefined = (
        x.item() for x in errors_of(resampled, method, problem.plan.tail)
    )
    if not np.isfinite(error):
        raise refusal(OUT_OF_RANGE)
    return Outcome(estimate, error, low, high, n_undefined, values)


def recentred(
    problem: Problem, estimate: float, values: np.ndarray, widening: float, dof: float = np.inf
) -> Outcome:
    """For resamples that scatter ``widening`` times too little, and about a place of their own.

    Their percentiles are set about the estimate, and stretched from the normal law to Student's.
    """
    outcome = outcome_of(problem, estimate, values)
    middle = float(np.nanmedian(outcome.distribution))
    stretch = widening * student_stretch(dof, problem.plan.tail)
    ends = problem.plan.statistic.bounds.moved(outcome.ends, middle, estimate, stretch)
    return outcome.ending_at(ends)._replace(standard_error=widening * outcome.standard_error)


def student_stretch(dof: float, tail: float) -> float:
    """How much longer an interval must be for its error being an estimate."""
    return float(stdtrit(dof, tail) / ndtri(tail))
