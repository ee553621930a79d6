"""Rank scores for limits in both directions, and the variance of their sums.

No rows are "at risk" then, so there is no hypergeometric variance. Nor will counting the pairs in a
definite order do: where two rows' measurable ranges do not overlap, only one order can be definite.
"""

import numpy as np
from scipy import linalg, sparse, special

from fastastro.survival.estimator import kaplan_meier
from fastastro.survival.variables import Variable


class TurnbullScores:
    """Peto & Peto's (1972) scores on the pooled Turnbull curve, which rise with the value.

    They test whether a group's survival s is shifted in the direction h(s) = s (1 - s**rho) / rho:
    the log-rank test for rho = 0, and Wilcoxon's for 1. Survival runs the way that most limits do.
    """

    def __init__(self, variable: Variable, rho: float) -> None:
        before, after = _survival_around(variable)
        levels, ends = np.unique([before, after], return_inverse=True)
        ends = ends.reshape(2, -1)
        box_cox = special.boxcox(np.where(levels > 0, levels, 1), rho)
        h, slope = (-levels * box_cox)[ends], (-box_cox - levels**rho)[ends]
        mass = before - after
        scores = (h[0] - h[1]) / mass
        if len(levels) < 3:
            raise variable.unranked()
        self.scores = variable.sign * scores

        # The information on the curve's levels is tridiagonal (Finkelstein 1986). ``shared`` is
        # what each row adds to that between a shift and the level at each of its two ends.
        shared = h * [scores - slope[0], slope[1] - scores] / mass
        self._by_row = shared.sum(axis=0)
        rows = np.tile(np.arange(len(mass)), 2)
        self._shared = sparse.csr_array((shared.ravel(), (ends.ravel(), rows)))
        links = np.bincount(ends[0], h[0] * h[1] / mass**2, len(levels))
        diagonal = self._shared.sum(axis=1) + links + np.roll(links, -1)
        self._factor = linalg.cholesky_banded([-links, np.where(diagonal > 0, diagonal, 1)])

    def covariance(self, covariates: np.ndarray) -> np.ndarray:
        """Of the scores' sums, weighted by each of ``(sets, k, rows)`` covariates.

        It is the information on their effects, less what goes into estimating the curve.
        """
        count, k, n = covariates.shape
        shared = self._shared @ covariates.reshape(-1, n).T
        solved = linalg.cho_solve_banded((self._factor, False), shared, check_finite=False)
        shared, solved = shared.T.reshape(count, k, -1), solved.T.reshape(count, k, -1)
        own = np.einsum("pgn,phn->pgh", covariates * self._by_row, covariates)
        return own - np.einsum("pgl,phl->pgh", shared, solved)

    def variance(self, covariates: np.ndarray) -> np.ndarray:
        """The same for one covariate at a time, as ``(sets, rows)``."""
        return self.covariance(covariates[:, np.newaxis]).ravel()


def _survival_around(variable: Variable) -> tuple[np.ndarray, np.ndarray]:
    """The pooled survival at each end of the range that a row may lie in."""
    flags = variable.upper, variable.lower
    early, late = flags if variable.sign > 0 else flags[::-1]
    # Ranks four apart leave room to read the curve between a row and the middle of a gap.
    time = 4.0 * np.unique(variable.sign * variable.values, return_inverse=True)[1]
    curve = kaplan_meier(time, upper_limit=early, lower_limit=late, workers=1)
    before, after = curve.sf([time - 1 + 2 * late, time + 1 - 2 * early])
    return np.where(early, 1, before), np.where(late, 0, after)
