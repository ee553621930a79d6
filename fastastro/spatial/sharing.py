"""Share the leaves of a pair count among threads, or among the workers of a cluster.

The leaves are cut into *blocks* that depend on the data alone. Each block is summed on its own and
the blocks are added in order, so the bits are the same wherever a block was counted.
"""

from typing import Any, NamedTuple

import numpy as np

from fastastro._core.budget import Span, sums_in_rounds
from fastastro._core.distributed import run_on_cluster
from fastastro._core.parallel import spans
from fastastro._kernels.pairs.job import (
    SEPARATIONS,
    WEIGHTED_SEPARATIONS,
    WEIGHTS,
    Job,
    Tally,
    Weights,
    blank_tally,
)
from fastastro._kernels.pairs.keys import AXES
from fastastro._kernels.pairs.walk import count_pairs

# Two leaves meet in about a microsecond, and Dask spends some milliseconds on a task.
_MEETINGS_A_CHUNK, _MEETINGS_A_TASK, _MEETINGS_A_TRIAL = 80_000, 200_000, 10_000
_BLOCKS_WANTED, _MOST_BLOCKS = 128, 1024
_FEWEST_LEAVES, _AMPLE_LEAVES = 64, 1024


class Work(NamedTuple):
    """One pair count, with its name for progress reports."""

    job: Job
    weights: Weights
    stage: str

    def tally(self, leaves: np.ndarray, budget: int) -> tuple[int, Tally]:
        """How many of ``leaves`` the budget was enough for, and their pairs."""
        tally = blank_tally(self.job)
        budget = budget * AXES // max(len(self.job.sides), AXES) + 1  # more axes, dearer meetings
        return count_pairs(self.job, self.weights, leaves, budget, tally), tally


def sum_pairs(
    works: list[Work], workers: int | None, client: Any
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The counts and the sums of each work's bins."""
    if client is None or not works:
        totals: list[Any] = [sum(_count_blocks(work, _blocks(work), workers)) for work in works]
    else:
        totals = _sum_on_cluster(works, client)
    for work, (counts, sums) in zip(works, totals):
        if not len(work.weights.points):  # the kernel spares itself the weights of 1
            sums[WEIGHTS], sums[WEIGHTED_SEPARATIONS] = counts, sums[SEPARATIONS]
    return [(counts, sums) for counts, sums in totals]


def _sum_on_cluster(works: list[Work], client: Any) -> list[Any]:
    tasks = [(index, blocks) for index, work in enumerate(works) for blocks in _tasks(work)]
    totals: list[Any] = [0] * len(works)
    # The works travel as one object, so a tree that several of them use is sent once.
    results = run_on_cluster(client, _run_task, tasks, works, "Counting pairs")
    for parts, (index, _) in zip(results, tasks):
        totals[index] = sum(parts, totals[index])
    return totals


def _blocks(work: Work) -> list[Span]:
    n_leaves = len(work.job.tree.leaves)
    size = min(max(n_leaves // _BLOCKS_WANTED, _FEWEST_LEAVES), _AMPLE_LEAVES)
    return spans(n_leaves, max(size, -(-n_leaves // _MOST_BLOCKS)))


def _count_blocks(work: Work, blocks: list[Span], workers: int | None) -> list[Any]:
    def count_leaves(first: int, last: int) -> tuple[int, np.ndarray]:
        done, tally = work.tally(work.job.tree.leaves[first:last], _MEETINGS_A_CHUNK)
        # Two arrays held as objects, so that each is summed in its own type.
        return first + done, np.fromiter((tally.counts[1:-1], tally.sums[:, 1:-1]), object)

    return sums_in_rounds(count_leaves, [[block] for block in blocks], workers, work.stage)


def _tasks(work: Work) -> list[list[Span]]:
    """Runs of blocks that are worth sending, as judged by a short trial on scattered leaves."""
    blocks, leaves = _blocks(work), np.random.default_rng(0).permutation(work.job.tree.leaves)
    n_tried, _ = work.tally(leaves, _MEETINGS_A_TRIAL)
    leaves_a_task = n_tried * _MEETINGS_A_TASK // _MEETINGS_A_TRIAL
    size = max(len(blocks) * leaves_a_task // len(leaves), 1)
    return [blocks[first:last] for first, last in spans(len(blocks), size)]


def _run_task(works: list[Work], task: tuple[int, list[Span]]) -> list[Any]:
    index, blocks = task
    return _count_blocks(works[index], blocks, 1)
