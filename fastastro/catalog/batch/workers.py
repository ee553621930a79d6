"""Work through partitions, on local threads or on a Dask cluster."""

import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from statistics import median_high
from typing import Any

import pyarrow as pa

from fastastro._core.distributed import run_on_cluster
from fastastro._core.parallel import report_progress, stopped_by
from fastastro.catalog.batch.job import Job
from fastastro.catalog.batch.memory import Budget

_TURNS = 4  # partitions a lane at least, or lanes would idle while the last one ends


def on_threads(
    job: Job, rows: Iterator[pa.RecordBatch], sizes: Sequence[int], budget: Budget, threads: int
) -> Generator[pa.Table]:
    """The results of each partition, in order.

    A thread takes a partition of its own, so that sorting and checking run in parallel too. One
    that is much larger than the rest has all the threads, and the memory, to itself.
    """
    usual = median_high(sizes) * 3 // 2
    lanes, each = budget.lanes(usual, threads, len(sizes) // _TURNS if job.is_thread_safe else 1)
    pool, stop = ThreadPoolExecutor(lanes), threading.Event()
    running: deque[Future[pa.Table]] = deque()

    def solve(partition: pa.RecordBatch, workers: int) -> pa.Table:
        with stopped_by(stop), report_progress(lambda *_: None):
            return job.solve(partition, workers)

    def finish(leaving: int) -> Iterator[pa.Table]:
        while len(running) > leaving:
            yield running.popleft().result()

    try:
        for size in sizes:
            if size > usual or lanes == 1:
                yield from finish(0)
                yield solve(next(rows), budget.lanes(size, threads, 1)[1])
            else:
                running.append(pool.submit(solve, next(rows), each))
                yield from finish(2 * lanes - 1)
        yield from finish(0)
    finally:
        stop.set()
        pool.shutdown(wait=False, cancel_futures=True)


def on_cluster(
    job: Job, rows: Iterator[pa.RecordBatch], count: int, most: int, client: Any
) -> Generator[pa.Table]:
    """The same. Rows and results travel with the tasks, of which ``most`` are in flight."""
    chunks: Any = _Counted(rows, count)
    yield from run_on_cluster(client, Job.solve, chunks, job, most=most)


class _Counted:
    """An iterator that knows its length."""

    def __init__(self, items: Iterator[Any], count: int) -> None:
        self.items, self.count = items, count

    def __iter__(self) -> Iterator[Any]:
        return self.items

    def __len__(self) -> int:
        return self.count
