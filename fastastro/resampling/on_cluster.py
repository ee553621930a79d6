"""Share the bootstrap among a Dask cluster's workers.

A resample is known by its number, so the work can be cut to suit the cluster and keep its bits.
"""

import threading
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastastro._core.distributed import run_on_cluster
from fastastro._core.parallel import run_chunks, spans, spans_by_cost
from fastastro.resampling.engine import STAGE, Answers, Draws, Job
from fastastro.resampling.functions import Custom
from fastastro.resampling.parts import Parts

# Costs are the engine's, about a nanosecond each. Dask spends a millisecond or two on a task.
_LEAST_TASK, _MOST_TASK = 1 << 26, 1 << 30
_FEWEST_TASKS = 32  # to aim for, since a cluster may grow
_SENDING_A_RESAMPLE = 64
_PYTHON_CALLS = threading.RLock()


@dataclass(frozen=True)
class ClusterJob(Job):
    """A `Job` whose chunks go to ``client``, many to a task."""

    client: Any

    def run_in_order(self, groups: np.ndarray, costs: np.ndarray) -> list[Answers]:
        self._learn_unit(groups)
        budget = self._task_cost(costs.sum())
        # A group that would outlast a thread's fair share has its resamples shared out instead.
        longest = max(costs.sum() / self._threads(), _MOST_TASK)
        n_small = int(np.searchsorted(costs, longest))
        parts = []
        if n_small:
            local = Job(self.statistic, self.batches, self.n_resamples, self.method, self.tail, 1)
            tasks = [(groups[a:b], costs[a:b]) for a, b in spans_by_cost(costs[:n_small], budget)]
            for answers in run_on_cluster(self.client, _run_groups, tasks, local, STAGE):
                parts += answers
        return parts + run_chunks(self._run_chunk, list(groups[n_small:, np.newaxis]), 1, STAGE)

    def _evaluate(self, draws: Draws, parts: list[Parts], stage: str) -> tuple[np.ndarray, list]:
        cost = draws.cost + _SENDING_A_RESAMPLE
        a_task = int(self._task_cost(cost * self.n_resamples) // cost) + 1
        numbers = [range(*span) for span in spans(self.n_resamples, a_task)]
        # A part costs what a resample does. They go with the data, and a task names its own.
        parts_a_task = spans_by_cost(np.array([len(some.left_out) for some in parts]), a_task)
        tasks: list[range | slice] = [*numbers, *(slice(*span) for span in parts_a_task)]
        done = list(run_on_cluster(self.client, _evaluate, tasks, (draws, parts), stage))
        left_out = [values for several in done[len(numbers) :] for values in several]
        return np.concatenate(done[: len(numbers)], axis=1), left_out

    def _threads(self) -> int:
        return max(sum(self.client.nthreads().values()), 1)

    def _task_cost(self, total: float) -> float:
        share = min(total / max(4 * self._threads(), _FEWEST_TASKS), _MOST_TASK)
        # A user's function may be far slower than its guessed cost, and is always shared out.
        return max(share, 1 if isinstance(self.statistic, Custom) else _LEAST_TASK)

    def _learn_unit(self, groups: np.ndarray) -> None:
        """Call a user's function here until it answers: what a worker learns of it stays there."""
        if isinstance(self.statistic, Custom):
            for group in groups[:, np.newaxis]:
                batches = [batch.sorted_groups(group) for batch in self.batches]
                with suppress(ArithmeticError, ValueError):
                    if np.isfinite(self.statistic.estimate(batches)[0]):
                        return


def _run_groups(job: Job, task: tuple[np.ndarray, np.ndarray]) -> list[Answers]:
    with _turn_of(job.statistic):
        return job.run_in_order(*task)


def _evaluate(shared: tuple[Draws, list[Parts]], task: range | slice) -> Any:
    """The statistic in a range of resamples, or without a slice of the jackknife's parts."""
    draws, parts = shared
    with _turn_of(draws.statistic):
        if isinstance(task, range):
            return draws.between(task.start, task.stop, workers=1)
        return list(map(draws.leave_out, parts[task]))


def _turn_of(statistic: Any) -> AbstractContextManager:
    """Python code may not be safe on several threads, so those of one worker take turns."""
    in_python = isinstance(statistic, Custom) and not statistic.function.is_compiled
    return _PYTHON_CALLS if in_python else nullcontext()
