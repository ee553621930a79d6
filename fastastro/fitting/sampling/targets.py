"""What the walkers explore: a user's function, called in the fastest way that it allows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.text import one_line
from fastastro._kernels.ensemble import moves
from fastastro._kernels.ensemble.moves import Plan, Walkers
from fastastro._kernels.jit import is_jitted

_FARTHEST = 1e150


class Target(Protocol):
    """A log-probability."""

    @property
    def is_compiled(self) -> bool:
        """Whether `advance` releases the GIL."""

    def evaluate(self, points: np.ndarray) -> np.ndarray:
        """The log-probability of each row."""

    def advance(self, walkers: Walkers, plan: Plan, first: int, last: int) -> bool:
        """Take the turns from ``first`` up to ``last``. False if a trial gave NaN or +inf."""


@dataclass(frozen=True)
class Function:
    """A user's ``function(parameters, *args)``, as a `Target`."""

    function: Callable
    args: tuple
    vectorized: bool

    @property
    def is_compiled(self) -> bool:
        return is_jitted(self.function) and not self.vectorized

    def evaluate(self, points: np.ndarray) -> np.ndarray:
        points = points.copy()  # the function is free to change its argument
        if self.vectorized:
            return self._one_a_point(self.function(points, *self.args), len(points))
        return self._one_a_point(
            [self.function(point, *self.args) for point in points], len(points)
        )

    def advance(self, walkers: Walkers, plan: Plan, first: int, last: int) -> bool:
        if self.is_compiled:
            return moves.advance(self.function, self.args, walkers, plan, first, last)
        trials = walkers.trial.reshape(-1, walkers.trial.shape[-1])
        for turn in range(first, last):
            moves.propose(walkers, plan, turn)
            walkers.trial_log_p.flat[:] = self.evaluate(trials)
            if not moves.accept(walkers, plan, turn):
                return False
        return True

    def _one_a_point(self, returned: Any, count: int) -> np.ndarray:
        try:
            values = np.asarray(returned)
        except ValueError:  # of uneven shapes
            values = np.asarray(returned, object)
        if values.shape != (count,) or values.dtype.kind not in "fiu":
            if self.vectorized:
                wanted, got = f"one real number for each of its {count} rows", returned
            else:
                wanted = "one real number (sum the terms of a likelihood)"
                got = next((each for each in returned if not isinstance(each, float)), None)
            raise InputError(f"log_probability must return {wanted}; got {one_line(got)[:60]}")
        return values.astype(float, copy=False)


def refuse_runaways(points: np.ndarray) -> None:
    """Raise if a parameter, along the last axis, has gone where its square would overflow."""
    is_near = (np.abs(points) < _FARTHEST).reshape(-1, points.shape[-1]).all(axis=0)
    if not is_near.all():
        raise InputError(
            f"log_probability does not fall off along parameter {is_near.argmin()}, so it cannot "
            "be sampled; give that parameter a prior or bounds"
        )


def checked(points: np.ndarray, log_p: np.ndarray) -> np.ndarray:
    """``log_p``, if none of it is NaN or +inf."""
    bad = ~(log_p < np.inf)
    if bad.any():
        refuse_runaways(points[bad])
        point = ", ".join(f"{value:.8g}" for value in points[bad][0])
        raise InputError(
            f"log_probability returned {log_p[bad][0]} at [{point}]; it must return a finite "
            "number, or -np.inf where the parameters are not allowed"
        )
    return log_p
