"""The order that limits leave among the rows of a variable."""

import numpy as np

from fastastro._kernels.ranks.concordance import Ranges, Sweep
from fastastro.survival.variables import Variable


class Ranked:
    """A variable as ranges of ranks. A limit lies just beyond a detection of the same value."""

    def __init__(self, variable: Variable) -> None:
        self.variable = variable
        distinct, index = np.unique(variable.values, return_inverse=True)
        rank, self.top = 2 * index + 1, 2 * len(distinct)
        self.ranges = low, high = Ranges(
            np.where(variable.upper, 0, rank + variable.lower),
            np.where(variable.lower, self.top, rank - variable.upper),
        )
        below = np.cumsum(np.bincount(high + 1, minlength=self.top + 2))[low]
        above = len(low) - np.cumsum(np.bincount(low, minlength=self.top + 1))[high]
        self.scores = below - above  # Gehan's, as by Mantel (1967)
        self.ordered_pairs = 2.0 * below.sum()
        self.triples = np.sum(self.scores**2.0) - self.ordered_pairs
        if not self.ordered_pairs:
            raise variable.unranked()

    def sweeps(self) -> tuple[Sweep, Sweep]:
        """Upwards, and downwards."""
        low, high = self.ranges
        by_low, by_high = np.argsort(low), np.argsort(high)
        downwards = Sweep(-high, -low, by_high[::-1].copy(), by_low[::-1].copy())
        return Sweep(low, high, by_low, by_high), downwards
