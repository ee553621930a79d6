"""Samples at the edges of the kernels' vectors, leaves and blocks, far from 0 and from 1.

A twin is given plain values, and the kernel the same ones moved and scaled. Values are multiples of
2⁻¹⁶ and scales are powers of two, so the move rounds nothing and the twin needs no care of its own.
"""

from itertools import cycle
from typing import NamedTuple

import numpy as np
import pytest

JULIAN_DATE = 2_460_000.0
_FRAMES = [(0.0, 1.0), (JULIAN_DATE, 1.0), (0.0, 2.0**-133), (-JULIAN_DATE, 2.0**133)]


class Case(NamedTuple):
    n: int
    tied: bool
    offset: float
    scale: float

    def __str__(self):
        return f"{self.n}-{'tied' if self.tied else 'distinct'}-{self.offset:g}-{self.scale:.0e}"

    @property
    def rng(self):
        return np.random.default_rng([self.n, self.tied])

    def on_lattice(self, values):
        step = 0.25 if self.tied else 2.0**-16
        return np.round(values / step) * step

    def normal(self, columns):
        return self.on_lattice(self.rng.normal(size=(columns, self.n)))

    def moved(self, values):
        return (values + self.offset) * self.scale

    def back(self, values):
        return np.asarray(values) / self.scale - self.offset


def around(*edges):
    """Run a test at each of these sizes and its neighbours, tied and not, in frames that rotate."""
    sizes = [edge + step for edge in edges for step in (-1, 0, 1)]
    frames = cycle([*_FRAMES, _FRAMES[-1]])  # an odd number, so that each meets ties and none
    cases = [Case(n, tied, *next(frames)) for n in sizes for tied in (False, True)]
    return lambda test: pytest.mark.twin(pytest.mark.parametrize("case", cases, ids=str)(test))
