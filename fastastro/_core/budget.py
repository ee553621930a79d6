"""Threads for work whose cost cannot be told beforehand.

The kernel counts its own steps and returns early once it has spent a budget, which keeps Ctrl-C
and progress bars responsive. Steps depend on the data alone, so the chunks do too.
"""

import threading
from collections.abc import Callable
from typing import Any, TypeAlias

from fastastro._core.parallel import measuring_progress, run_chunks, spans

Span: TypeAlias = tuple[int, int]
Task: TypeAlias = Callable[[int, int], tuple[int, Any]]

_MOST_PIECES = 64  # of one chunk's rest, so that the list of chunks grows with the work done


def sum_in_rounds(task: Task, count: int, size: int, workers: int | None, stage: str = "") -> Any:
    """Cover ``range(count)`` by calls of ``task(first, last)``, each on at most ``size`` items.

    A task does one item or more, and returns the first that it did not do, with its part of the
    sum. What it left goes to the next round, in chunks of the size that it managed. Parts are
    added in a fixed order, and as they come, so that few are held at a time.
    """
    return sums_in_rounds(task, [spans(count, size)], workers, stage)[0]


def sums_in_rounds(
    task: Task, groups: list[list[Span]], workers: int | None, stage: str = ""
) -> list[Any]:
    """One `sum_in_rounds` for each group of spans, with the same bits whatever the other groups."""
    totals: list[Any] = [0] * len(groups)
    n_added, n_done, lock = 0, 0, threading.Lock()
    waiting: dict[int, tuple[int, Any]] = {}

    def run(chunk: tuple[int, tuple[int, int, int]]) -> int:
        nonlocal n_added, n_done
        number, (group, first, last) = chunk
        done, part = task(first, last)
        with lock:
            n_done += done - first
            waiting[number] = group, part
            while n_added in waiting:
                group, part = waiting.pop(n_added)
                totals[group], n_added = totals[group] + part, n_added + 1
        return done

    chunks = [(group, *span) for group, members in enumerate(groups) for span in members]
    count = sum(last - first for _, first, last in chunks)
    while chunks:
        with measuring_progress(lambda: (n_done, count)):
            reached = run_chunks(run, list(enumerate(chunks, n_added)), workers, stage)
        chunks = [
            (group, done + start, done + stop)
            for (group, first, last), done in zip(chunks, reached)
            for start, stop in spans(last - done, max(done - first, (last - done) // _MOST_PIECES))
        ]
    return totals
