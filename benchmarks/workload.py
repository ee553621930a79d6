"""What a benchmark is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Inputs = dict[str, np.ndarray]


@dataclass(frozen=True)
class Peer:
    """Another tool doing the workload, at its best settings.

    ``prepare(inputs)`` imports the tool, puts the inputs in the layout that it likes and returns
    the call to time. ``agree(ours, theirs)`` asserts that the two answers match. A peer too slow
    for the whole job does the ``share`` of it that is stated, and its time is scaled up. The name
    begins with that of its package, and ``note`` says how it is run and what is compared.
    """

    name: str
    prepare: Callable[[Inputs], Callable[[], Any]]
    agree: Callable[[Any, Any], None]
    target: float | None = None  # the least ratio of its time to ours; None for a reference only
    share: float = 1.0
    note: str = ""


@dataclass(frozen=True)
class Workload:
    """``make(scale)`` gives seeded inputs at that many times the size; ``run`` is our call."""

    name: str
    description: str
    make: Callable[[int], Inputs]
    run: Callable[[Inputs], Any]
    peers: tuple[Peer, ...]


@dataclass(frozen=True)
class SelfTimed:
    """What a peer in another process returns, so that starting the process is not counted."""

    seconds: float
    answer: Any


@dataclass(frozen=True)
class Error:
    """``measure(inputs, run)`` gives the distance from an exact answer that ``meaning`` tells."""

    meaning: str
    measure: Callable[[Inputs, Callable[[Inputs], Any]], float]
    bound: float


def relative_error(ours: Any, exact: Any) -> float:
    """The largest, with the absolute error standing in where the exact value is zero."""
    return np.max(np.abs(np.subtract(ours, exact)) / np.where(np.equal(exact, 0), 1, np.abs(exact)))
