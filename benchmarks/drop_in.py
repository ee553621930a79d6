"""What a drop-in's benchmark is made of. Modules in drop_ins/ list `RACES`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

SMALL_SIZES = (10, 100, 1000)

Calls = tuple[Callable[[], Any], Callable[[], Any]]


@dataclass(frozen=True)
class Races:
    """One drop-in against the original on small inputs, and against the native call on large ones.

    ``small(n)`` imports the peer, makes ``n`` points and returns the drop-in's call and the
    original's. ``large`` maps a workload's name to a function that takes its inputs and returns the
    drop-in's call and the native call that does the same job. The calls of a pair return arrays,
    which must agree within ``rtol`` of the largest value.
    """

    name: str
    small: Callable[[int], Calls]
    large: dict[str, Callable[[Any], Calls]] = field(default_factory=dict)
    rtol: float = 1e-7
