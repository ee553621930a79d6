"""Show long work advancing, on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import fastastro as fa

_SECONDS_BETWEEN_LINES = 5.0


@contextmanager
def showing_progress(activity: str) -> Iterator[None]:
    """A bar in a terminal, which vanishes afterwards; a line now and then in a log."""
    with _bar(activity) if sys.stderr.isatty() else _log_lines():
        yield


@contextmanager
def _bar(activity: str) -> Iterator[None]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        shown, task = activity, bar.add_task(activity, total=None)

        def update(stage: str, done: int, total: int) -> None:
            nonlocal shown
            if stage != shown:  # so that the time left is estimated from this stage alone
                shown = stage
                bar.reset(task, description=stage)
            bar.update(task, completed=done, total=total)

        with fa.report_progress(update):
            yield


@contextmanager
def _log_lines() -> Iterator[None]:
    last = time.monotonic()

    def update(stage: str, done: int, total: int) -> None:
        nonlocal last
        if done < total and time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(f"{stage}: {done / total:.0%}", file=sys.stderr, flush=True)

    with fa.report_progress(update):
        yield
