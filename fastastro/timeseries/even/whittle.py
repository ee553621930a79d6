"""Whittle's likelihood for a power law and a floor, on a cosine transform.

A Fourier transform joins a series' two ends, and the jump there leaks power as f⁻², which hides any
steeper spectrum. A cosine transform mirrors the series, so only the two end slopes leak, as f⁻⁴.
They leak just as a line and a parabola do, so those two are integrated out of the likelihood.
White noise stays exactly white, and no points are tapered away.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import fft, optimize

from fastastro._core.errors import InputError

STEEPEST = 6  # index that the likelihood is safe for
_BIN_WIDTH = 0.005  # in log frequency: the model is constant across a bin, to second order
_NEGLIGIBLE = 15.0  # the log of the ratio at which one part of the model no longer counts


class Cosines(NamedTuple):
    """Sums over the cosine coefficients in narrow bins of frequency."""

    log_frequency: np.ndarray  # in cycles a step
    n_terms: np.ndarray
    squares: np.ndarray
    with_trends: np.ndarray  # (bins, 2): products with the coefficients of a line and a parabola
    trend_squares: np.ndarray

    def power_law(self, index: float) -> np.ndarray:
        """A power law that is 1 in the first bin."""
        return np.exp(-index * (self.log_frequency - self.log_frequency[0]))

    def fit(self, shape: np.ndarray) -> tuple[Any, Any, np.ndarray]:
        """-2 log likelihood at the best factor, that factor, and the sizes of the two trends."""
        weight = 1 / shape
        norms, overlaps = weight @ self.trend_squares, weight @ self.with_trends
        freedom = self.n_terms.sum() - 2  # the trends are orthogonal: one is odd, the other even
        total = weight @ self.squares
        left = np.maximum(total - (overlaps**2 / norms).sum(axis=-1), 1e-15 * total)
        deviance = (
            np.log(shape) @ self.n_terms + np.log(norms).sum(axis=-1) + freedom * np.log(left)
        )
        return deviance, left / freedom, overlaps / norms

    def best_floor(self, red: np.ndarray) -> tuple[float, float]:
        """The best floor to add to the spectrum ``red``, and -2 log likelihood with it."""

        def deviance(log_floor: Any) -> Any:
            return self.fit(red + np.exp(log_floor)[..., np.newaxis])[0]

        grid = np.linspace(np.log(red.min()) - _NEGLIGIBLE, np.log(red.max()) + _NEGLIGIBLE, 40)
        log_floor, lowest = least(deviance, grid, deviance(grid))
        without = self.fit(red)[0]
        return (0.0, without) if without <= lowest else (np.exp(log_floor), lowest)

    def trend_shares(self, shape: np.ndarray) -> np.ndarray:
        """Each bin's share of the degree of freedom that each trend takes."""
        shares = self.trend_squares / shape[:, np.newaxis]
        return shares / shares.sum(axis=0)

    def information(self, shape: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        """Fisher's matrix, given the log spectrum's derivative by each parameter in each bin."""
        shares = self.trend_shares(shape)
        taken = slopes @ shares
        return ((slopes * (self.n_terms - 2 * shares.sum(axis=1))) @ slopes.T + taken @ taken.T) / 2

    def power(self, trends: np.ndarray) -> np.ndarray:
        """The mean square in each bin, without the leak from the ends."""
        left = self.squares - 2 * self.with_trends @ trends + self.trend_squares @ trends**2
        return np.maximum(left, 0) / self.n_terms


def _trends(n: int) -> np.ndarray:
    """A line and a parabola, orthonormal and of zero mean."""
    line = np.linspace(-1, 1, n)
    trends = np.array([line, line**2 - np.mean(line**2)])
    return trends / np.linalg.norm(trends, axis=1, keepdims=True)


def without_trends(scores: np.ndarray, terms: Cosines, shape: np.ndarray) -> np.ndarray:
    """The series less the likeliest line and parabola, for noise with the spectrum ``shape``."""
    trends = _trends(len(scores))
    return scores - (trends @ scores + terms.fit(shape)[2]) @ trends


def cosines(scores: np.ndarray, chosen: np.ndarray) -> Cosines:
    """The binned transform. Coefficient k, if ``chosen``, is at k / 2n cycles a step."""
    trends = _trends(len(scores))
    # The likelihood ignores the trends anyway, but a strong one would cost it digits.
    values = fft.dct(scores - (trends @ scores) @ trends, norm="ortho")[chosen]
    if np.mean(values**2) < 1e-28:
        raise InputError("y is a smooth curve, with no noise to fit; check the column")
    trends = fft.dct(trends, norm="ortho")[:, chosen].T
    log_frequency = np.log(chosen / (2 * len(scores)))
    starts = np.flatnonzero(np.diff(np.log(chosen) // _BIN_WIDTH, prepend=-1))
    count = np.diff(starts, append=len(chosen)).astype(float)
    return Cosines(
        np.add.reduceat(log_frequency, starts) / count,
        count,
        np.add.reduceat(values**2, starts),
        np.add.reduceat(trends * values[:, np.newaxis], starts),
        np.add.reduceat(trends**2, starts),
    )


def least(
    function: Callable[[float], float], grid: np.ndarray, values: np.ndarray
) -> tuple[float, float]:
    """The place and value of the minimum beside the lowest of ``values`` on a grid."""
    best = int(values.argmin())
    bounds = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    found = optimize.minimize_scalar(function, bounds=bounds, method="bounded")
    return float(found.x), float(found.fun)
