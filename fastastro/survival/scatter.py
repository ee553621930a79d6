"""The points that a correlation or a regression keeps for its figure."""

from typing import NamedTuple

import numpy as np

from fastastro.survival.variables import Variable

_MOST_POINTS = 2000


class Scatter(NamedTuple):
    """Copies of all ``n`` rows, or of an even choice of them."""

    x: Variable
    y: Variable
    n: int

    @classmethod
    def of(cls, x: Variable, y: Variable) -> "Scatter":
        n = len(y.values)
        rows = np.linspace(0, n - 1, min(n, _MOST_POINTS)).round().astype(int)
        return cls(x.at(rows), y.at(rows), n)
