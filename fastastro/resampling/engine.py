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
from fastastro.resampling.intervals import Resampled, errors_of
from fastastro.resampling.precision import were_single

UNDEFINED = "statistic is undefined"
OFTEN_UNDEFINED = "statistic is undefined in too many resamples"
OUT_OF_RANGE = "error is beyond the range of float64"

# Costs are in rows drawn, about a nanosecond each.
_CHUNK = 1 << 22
_SHARED_OUT = 16 * _CHUNK  # a group that costs more has its resamples shared out
_SUMMARISING_A_RESAMPLE = 4
_SORTING_A_ROW = 16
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
        resampled = self._resample(np.array([0]), workers, _STAGE)
        distribution = resampled.values[0].copy()
        return self._answers(resampled), distribution

    def run_groups(self, status: np.ndarray, workers: int | None) -> Answers:
        """The answers for the groups whose status is OK. Resamples last as long as their chunk."""
        sizes = np.sum([batch.sizes for batch in self.batches], axis=0)
        # In order of size, because quantiles share a table among groups of one size.
        groups = np.argsort(sizes, kind="stable")
        groups = groups[status[groups] == OK]
        each_resample = self.statistic.costs(sizes[groups]) + _SUMMARISING_A_RESAMPLE
        costs = each_resample * float(self.n_resamples) + _SORTING_A_ROW * sizes[groups]
        n_small = int(np.searchsorted(costs, _SHARED_OUT))
        if isinstance(self.statistic, Custom):
            cuts = spans(n_small, 1)
        else:
            cuts = spans_by_cost(costs[:n_small], _CHUNK)
        small, large = [groups[a:b] for a, b in cuts], list(groups[n_small:, np.newaxis])
        parts = run_chunks(lambda chunk: self._run_chunk(chunk, 1), small, workers, _STAGE)
        parts += run_chunks(lambda chunk: self._run_chunk(chunk, workers), large, 1, _STAGE)

        skipped = np.flatnonzero(status != OK)
        in_label_order = np.argsort(np.concatenate([groups, skipped]))
        columns = zip(*parts, Answers.missing(status[skipped]))
        return Answers(*(np.concatenate(column)[in_label_order] for column in columns))

    def _run_chunk(self, groups: np.ndarray, workers: int | None) -> Answers:
        # What a user's function raises on one group's values must not stop the others.
        excused = (ArithmeticError, ValueError) if isinstance(self.statistic, Custom) else ()
        try:
            resampled = self._resample(groups, workers)
        except excused as failure:
            if isinstance(failure, InputError):
                raise
            return Answers.missing(np.array([f"statistic raised {type(failure).__name__}"]))
        return self._answers(resampled)

    def _resample(self, groups: np.ndarray, workers: int | None, stage: str = "") -> Resampled:
        statistic: Any = self.statistic
        batches = [batch.sorted_groups(groups) for batch in self.batches]
        single = np.any([were_single(x, b.offsets) for b in batches for x in b.columns], axis=0)
        samples = statistic.prepare(batches)
        estimate, norms = statistic.estimate(samples, self.method == "bca")
        if not np.isfinite(estimate).any():
            undefined = np.full((len(estimate), self.n_resamples), np.nan)
            return Resampled(estimate, norms, undefined, single)
        cost = int(statistic.costs(sum(batch.sizes for batch in batches)).max())
        chunks = spans(self.n_resamples, _CHUNK // cost + 1)
        parts = run_chunks(lambda some: statistic.resample(samples, *some), chunks, workers, stage)
        values = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)
        return Resampled(estimate, norms, values, single)

    def _answers(self, resampled: Resampled) -> Answers:
        estimate, errors = resampled.estimate, errors_of(resampled, self.method, self.tail)
        # Fewer undefined resamples than a tail holds cannot decide an end of the interval.
        too_many = errors.n_undefined > self.tail * self.n_resamples
        too_many |= self.n_resamples - errors.n_undefined < 2
        faults = [~np.isfinite(estimate), too_many, ~np.isfinite(errors.standard_error)]
        status = np.select(faults, [UNDEFINED, OFTEN_UNDEFINED, OUT_OF_RANGE], OK)
        numbers = np.array([estimate, errors.standard_error, errors.low, errors.high])
        estimate, error, low, high = np.where(status == OK, numbers, np.nan)
        return Answers(estimate, error, low, high, errors.n_undefined, status)
