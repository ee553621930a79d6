"""Errors from each row's own residual, and whether a least-squares fit needs them."""

from typing import NamedTuple

import numpy as np
from scipy import special

from fastastro.regression.jackknife import degrees_of_freedom
from fastastro.regression.least_squares import ROUNDING, solve

_ALONE = 1e-8  # one less the leverage of a row that has a coefficient to itself
_LEVEL = 0.05


class Residuals(NamedTuple):
    """The rows of a fit. ``pulls`` are residuals times weights; ``free`` is 1 less the leverage."""

    pulls: np.ndarray
    weights: np.ndarray
    free: np.ndarray
    influence: np.ndarray  # of a unit pull of each row, on each coefficient

    @classmethod
    def of(cls, design: np.ndarray, pulls: np.ndarray, weights: np.ndarray) -> "Residuals":
        solution = solve(design, pulls, np.sqrt(weights))
        free = 1 - weights * solution.variances(design)
        return cls(pulls, weights, free, design @ solution.covariance)

    @property
    def dispersion(self) -> float:
        """Pearson's chi-square per degree of freedom."""
        n, p = self.influence.shape
        return float(np.sum(self.pulls**2 / self.weights) / (n - p))

    def sandwich(self) -> np.ndarray:
        """The covariance HC3 of MacKinnon & White 1985."""
        left_out = self.pulls / np.maximum(self.free, _ALONE)
        squares = np.where(self.free < _ALONE, self.dispersion * self.weights, left_out**2)
        return self.influence.T * squares @ self.influence

    @property
    def dof(self) -> float:
        """Of the sandwich, which is uncertain if it rests on a few rows."""
        changes = self.influence.T * self.pulls / np.maximum(self.free, _ALONE)
        return degrees_of_freedom(changes.T)

    def are_uneven(self) -> bool:
        """Whether the rows that carry some coefficient scatter more than the rest.

        That is what makes its usual error too small. The test is Koenker's (1981), one-sided.
        """
        if self.dispersion < ROUNDING**2 * self.weights.max():
            return False
        used = self.free > _ALONE
        squares = (self.pulls**2 / self.weights)[used] / self.free[used]
        shares = (self.influence**2 * self.weights[:, np.newaxis])[used]
        squares, shares = squares - squares.mean(), shares - shares.mean(axis=0)
        error = np.sqrt(np.mean(squares**2) * np.sum(shares**2, axis=0))
        return bool((squares @ shares > -special.ndtri(_LEVEL / len(error)) * error).any())
