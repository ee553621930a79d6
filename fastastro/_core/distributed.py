"""Run chunks of work on the user's own Dask cluster.

Dask schedules, retries and replaces workers. Each task here takes one of a worker's threads and
starts no others, so a cluster runs as many threads as it was given cores.
"""

import pickle
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any, TypeVar
from uuid import uuid4

from fastastro import __version__
from fastastro._core.errors import InputError
from fastastro._core.parallel import one_thread, report

Chunk = TypeVar("Chunk")
Part = TypeVar("Part")

_TASKS_A_THREAD = 4
_FEWEST_TASKS = 16  # in flight, so that an adaptive cluster with no workers yet sees a demand


def check_client(client: Any) -> None:
    """Refuse what is neither None nor a Dask client."""
    if client is not None and not (hasattr(client, "submit") and hasattr(client, "nthreads")):
        raise InputError(
            f"client must be a dask.distributed.Client, not {type(client).__name__}; "
            "make one with Client(address), or leave it out to use local threads"
        )
    if getattr(client, "asynchronous", False):
        raise InputError("client is asynchronous; make one without asynchronous=True")


def run_on_cluster(
    client: Any,
    task: Callable[[Any, Chunk], Part],
    chunks: Collection[Chunk],
    shared: Any = None,
    stage: str = "",
    most: int = sys.maxsize,
) -> Iterator[Part]:
    """Yield ``task(shared, chunk)`` for each chunk, in order. A named ``stage`` reports progress.

    ``shared`` leaves this process once. Chunks are taken as they are needed: a few tasks a thread
    are in flight, and at ``most`` that many in all. A task runs again if its worker dies, so it
    must be safe to repeat.
    """
    import cloudpickle
    from distributed import KilledWorker

    # Unlike scattered data, the result of a task outlives the workers that hold it.
    source = _submit(client, "data", pickle.loads, cloudpickle.dumps(shared))
    waiting = iter(chunks)
    running: deque[Any] = deque()
    try:
        for done in range(len(chunks)):
            if done % _FEWEST_TASKS == 0:  # the cluster may have grown
                room = max(_FEWEST_TASKS, _TASKS_A_THREAD * sum(client.nthreads().values()))
            for chunk in islice(waiting, max(min(room, most) - len(running), 0)):
                running.append(_submit(client, stage, _Task(task, chunk), source))
            part = running[0].result()
            running.popleft()
            report(stage, done + 1, len(chunks))
            yield part
    except KilledWorker as error:
        raise OSError(
            "one task killed several Dask workers in turn; give each of their threads more memory"
        ) from error
    except Exception as error:
        if client.status == "running" and not isinstance(error, CancelledError):
            raise
        raise OSError(
            "the Dask scheduler has gone, or has cancelled the work; start it, and run again"
        ) from error
    finally:
        for future in (*running, source):
            future.release()


def _submit(client: Any, name: str, function: Callable[[Any], Any], argument: Any) -> Any:
    import dask

    key = f"fastastro-{name.lower().replace(' ', '-') or 'task'}-{uuid4().hex}"
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1PB"}):
        return client.submit(function, argument, key=key)


class _Task:
    """A task with its chunk, in an object that Dask does not search for keys and futures."""

    def __init__(self, task: Callable[[Any, Any], Any], chunk: Any) -> None:
        self.task, self.chunk, self.version = task, chunk, __version__

    def __call__(self, shared: Any) -> Any:
        if self.version != __version__:
            raise InputError(
                f"a Dask worker has fastastro {__version__}, and the client {self.version}; "
                "install one version on both"
            )
        with one_thread():
            return self.task(shared, self.chunk)
