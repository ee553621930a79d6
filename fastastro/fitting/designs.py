"""How a model's curve becomes one prediction a bin: by evaluation, or by integration."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

Curve: TypeAlias = Callable[[np.ndarray], np.ndarray]

MOST_PIECES = 243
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
    matrix: Any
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
        return self.matrix @ integrals

    def totals(self, values: np.ndarray) -> np.ndarray:
        """The sum in each bin."""
        return values


@dataclass(frozen=True)
class Cells:
    """A range cut at ``edges``. Each node of the quadrature stands for half a cell."""

    edges: np.ndarray
    pieces: int = 1

    @cached_property
    def halves(self) -> np.ndarray:
        """The edges of the half cells."""
        steps = np.arange((len(self.edges) - 1) * 2 * self.pieces + 1) / (2 * self.pieces)
        return np.interp(steps, np.arange(len(self.edges)), self.edges)

    @cached_property
    def width(self) -> np.ndarray:
        return np.diff(self.halves)

    @cached_property
    def x(self) -> np.ndarray:
        low, high = self.halves[:-1:2], self.halves[2::2]
        nodes = (low + np.outer(_GAUSS_NODES, high - low)).T.ravel()
        nodes.flags.writeable = False
        return nodes

    def expect(self, curve: Curve) -> np.ndarray:
        return curve(self.x) * self.width

    def totals(self, values: np.ndarray) -> np.ndarray:
        """The sum in each cell."""
        return values[: len(self.x)].reshape(-1, 2 * self.pieces).sum(axis=1)


Design: TypeAlias = Points | Bins | Cells
