"""Share the bootstrap among threads: many small groups a chunk, or resamples of a large one."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.groups import OK
from fastastro._core.parallel import run_chunks, spans, spans_by_cost
from fastastro.resampling.batches import Batch
from fastastro.resampling.built_in import BuiltIn
from fastastro.resampling.functions import Custom
from fastastro.resampling.intervals import errors_of

UNDEFINED = "statistic is undefined"
OFTEN_UNDEFINED = "statistic is undefined in too many resamples"

# Costs are in rows drawn, about a nanosecond each.
_CHUNK = 1 << 22
_SHARED_OUT = 16 * _CHUNK  # a chunk of groups that costs more has its resamples shared out
_SORTING_A_VALUE = 16
_STAGE = "Resampling"


class Answers(NamedTuple):
    """One entry a group."""

    estimate: np.ndarray
    standard_error: np.ndarray
    low: np.ndarray
    high: np.ndarray
    n_undefined: np.ndarray
    status: np.ndarray

    @classmethod
    def missing(cls, status: np.ndarray) -> "Answers":
        """No answers, for these reasons."""
        estimate, error, low, high = np.full((4, len(status)), np.nan)
        return cls(estimate, error, low, high, np.zeros(len(status), np.int64), status)


@dataclass(frozen=True)
class Job:
    """A bootstrap of the groups in ``batches``, which holds one batch an independent sample."""

    statistic: BuiltIn | Custom
    batches: list[Batch]
    n_resamples: int
    method: str
    tail: float

    def run_single(self, workers: int | None) -> tuple[Answers, np.ndarray]:
        """The answers for the only group, and its resampled statistics."""
        estimate, norms, values = self._resample((0, 1), workers, _STAGE)
        return self._answers(estimate, norms, np.sort(values)), values[0]

    def run_groups(self, workers: int | None) -> Answers:
        """The answers for every group. Resamples live only as long as their chunk."""
        sizes = sum((batch.sizes for batch in self.batches), np.array(0))
        each_resample = self.statistic.costs(sizes) + _SORTING_A_VALUE
        costs = each_resample * float(self.n_resamples) + _SORTING_A_VALUE * sizes
        one_by_one = isinstance(self.statistic, Custom)
        chunks = spans(len(costs), 1) if one_by_one else spans_by_cost(costs, _CHUNK)
        # A group that outweighs a chunk always ends one.
        small = [span for span in chunks if costs[span[1] - 1] <= _SHARED_OUT]
        large = [span for span in chunks if costs[span[1] - 1] > _SHARED_OUT]
        parts = run_chunks(lambda span: self._run_span(span, 1), small, workers, _STAGE)
        parts += run_chunks(lambda span: self._run_span(span, workers), large, 1, _STAGE)
        done = dict(zip(small + large, parts))
        none = Answers.missing(np.array([], str))
        return Answers(*map(np.concatenate, zip(none, *(done[span] for span in chunks))))

    def _run_span(self, span: tuple[int, int], workers: int | None) -> Answers:
        # What a user's function raises on one group's values must not stop the others.
        excused = (ArithmeticError, ValueError) if isinstance(self.statistic, Custom) else ()
        try:
            estimate, norms, values = self._resample(span, workers)
        except excused as failure:
            if isinstance(failure, InputError):
                raise
            return Answers.missing(np.array([f"statistic raised {type(failure).__name__}"]))
        values.sort()
        return self._answers(estimate, norms, values)

    def _resample(
        self, span: tuple[int, int], workers: int | None, stage: str = ""
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The estimates, influence norms and resampled statistics of a span of groups."""
        statistic: Any = self.statistic
        batches = [batch.sorted_span(*span) for batch in self.batches]
        samples = statistic.prepare(batches)
        estimate, norms = statistic.estimate(samples, self.method == "bca")
        if not np.isfinite(estimate).any():
            return estimate, norms, np.full((len(estimate), self.n_resamples), np.nan)
        cost = int(statistic.costs(sum(batch.sizes for batch in batches)).max())
        chunks = spans(self.n_resamples, _CHUNK // cost + 1)
        parts = run_chunks(lambda some: statistic.resample(samples, *some), chunks, workers, stage)
        return estimate, norms, parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)

    def _answers(self, estimate: np.ndarray, norms: np.ndarray, ordered: np.ndarray) -> Answers:
        errors = errors_of(ordered, estimate, norms, self.method, self.tail)
        # Fewer undefined resamples than a tail holds cannot decide an end of the interval.
        too_many = errors.n_undefined > self.tail * self.n_resamples
        too_many |= ~np.isfinite(errors.standard_error)
        status = np.select([~np.isfinite(estimate), too_many], [UNDEFINED, OFTEN_UNDEFINED], OK)
        numbers = np.array([estimate, errors.standard_error, errors.low, errors.high])
        estimate, error, low, high = np.where(status == OK, numbers, np.nan)
        return Answers(estimate, error, low, high, errors.n_undefined, status)
