"""How a model's curve becomes one prediction a bin: by evaluation, or by integration."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

Curve: TypeAlias = Callable[[np.ndarray], np.ndarray]

_GAUSS_NODES = 0.5 + np.array([-0.5, 0.5]) / np.sqrt(3)  # exact for cubics


@dataclass(frozen=True)
class Points:
    """The model's value at each row's ``x``."""

    x: np.ndarray

    def __post_init__(self) -> None:
        self.x.flags.writeable = False  # a model that shifts x in place would spoil later calls

    def expect(self, curve: Curve) -> np.ndarray:
        return curve(self.x)


@dataclass(frozen=True)
class Bins:
    """The model's integral from each ``low`` to ``high``, folded through a sparse ``matrix``."""

    x: np.ndarray  # where each prediction lies, for ordering and for plots
    width: np.ndarray
    low: np.ndarray
    high: np.ndarray
    matrix: Any = None
    pieces: int = 1  # of each bin, with two Gauss-Legendre nodes apiece

    @cached_property
    def nodes(self) -> np.ndarray:
        within = (np.arange(self.pieces)[:, np.newaxis] + _GAUSS_NODES).ravel() / self.pieces
        nodes = (self.low + np.outer(within, self.high - self.low)).ravel()
        nodes.flags.writeable = False
        return nodes

    def expect(self, curve: Curve) -> np.ndarray:
        sums = curve(self.nodes).reshape(-1, len(self.low)).sum(axis=0)
        integrals = sums * (self.high - self.low) / (2 * self.pieces)
        return integrals if self.matrix is None else self.matrix @ integrals

    def finer(self) -> "Bins":
        """The same bins, with three times the nodes."""
        return replace(self, pieces=3 * self.pieces)


Design: TypeAlias = Points | Bins
