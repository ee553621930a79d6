"""Threads for work whose cost cannot be told beforehand.

The kernel counts its own steps and returns early once it has spent a budget, which keeps Ctrl-C
and progress bars responsive. Steps depend on the data alone, so the chunks do too.
"""

import threading
from collections.abc import Callable
from typing import Any

from fastastro._core.parallel import measuring_progress, run_chunks, spans

_MOST_PIECES = 64  # of one chunk's rest, so that the list of chunks grows with the work done


def sum_in_rounds(
    task: Callable[[int, int], tuple[int, Any]],
    count: int,
    size: int,
    workers: int | None,
    stage: str = "",
) -> Any:
    """Cover ``range(count)`` by calls of ``task(first, last)``, each on at most ``size`` items.

    A task does one item or more, and returns the first that it did not do, with its part of the
    sum. What it left goes to the next round, in chunks of the size that it managed. Parts are
    added in a fixed order, and as they come, so that few are held at a time.
    """
    total, n_added, n_done, lock = 0, 0, 0, threading.Lock()
    waiting: dict[int, Any] = {}

    def run(chunk: tuple[int, tuple[int, int]]) -> int:
        nonlocal total, n_added, n_done
        number, span = chunk
        done, part = task(*span)
        with lock:
            n_done += done - span[0]
            waiting[number] = part
            while n_added in waiting:
                total, n_added = total + waiting.pop(n_added), n_added + 1
        return done

    chunks = spans(count, size)
    while chunks:
        with measuring_progress(lambda: (n_done, count)):
            reached = run_chunks(run, list(enumerate(chunks, n_added)), workers, stage)
        chunks = [
            (done + start, done + stop)
            for (first, last), done in zip(chunks, reached)
            for start, stop in spans(last - done, max(done - first, (last - done) // _MOST_PIECES))
        ]
    return total
