"""Show long work advancing, with its rate and the time left, on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import fastastro as fa

_SECONDS_BETWEEN_LINES = 5.0


@contextmanager
def showing_progress(activity: str) -> Iterator[None]:
    """A bar in a terminal, which vanishes afterwards; a line now and then in a log."""
    with _bar(activity) if sys.stderr.isatty() else _log_lines():
        yield


class _Pace:
    """Measured from a stage's first report, so that work done by an earlier run does not count."""

    def __init__(self) -> None:
        self._stage, self._since, self._first = "", 0.0, 0

    def describe(self, stage: str, done: int, total: int) -> str:
        now = time.monotonic()
        if stage != self._stage or done < self._first:
            self._stage, self._since, self._first = stage, now, done
        parts = [f"{done:,} of {total:,} ({done / total:.0%})" if total else f"{done:,}"]
        if done > self._first and now > self._since:
            rate = (done - self._first) / (now - self._since)
            parts.append(f"{rate:,.{2 * (rate < 10)}f}/s")
            if total:
                parts.append(f"{timedelta(seconds=round((total - done) / rate))} left")
        return ", ".join(parts)


@contextmanager
def _bar(activity: str) -> Iterator[None]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    columns = "{task.description}", BarColumn(20), "{task.fields[pace]}"
    console, pace = Console(stderr=True), _Pace()
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(activity, total=None, pace="")

        def update(stage: str, done: int, total: int) -> None:
            text = pace.describe(stage, done, total)
            bar.update(
                task, description=stage, completed=done * bool(total), total=total or 1, pace=text
            )

        with fa.report_progress(update):
            yield


@contextmanager
def _log_lines() -> Iterator[None]:
    last, pace = time.monotonic(), _Pace()

    def update(stage: str, done: int, total: int) -> None:
        nonlocal last
        text = pace.describe(stage, done, total)
        if done != total and time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(f"{stage}: {text}", file=sys.stderr, flush=True)

    with fa.report_progress(update):
        yield
