"""The evidence for a change after each cell, in the data and in a constant source."""

import math
from abc import ABC, abstractmethod

import numpy as np
from scipy.special import log_ndtr, logsumexp

from fastastro._kernels.variability.partition import GAUSSIAN
from fastastro.timeseries.variability.cells import Cells
from fastastro.timeseries.variability.constant import constant_cells
from fastastro.timeseries.variability.partition import block_fitness
from fastastro.timeseries.variability.series import Series, first_at_each_time


class Scan(ABC):
    """A search over the time of a change. Its scores rise with the test's statistic."""

    cells: Cells
    size: int  # about how many numbers one simulation draws

    @abstractmethod
    def observed(self) -> np.ndarray:
        """The score at each edge between two cells."""

    @abstractmethod
    def simulated(self, generator: np.random.Generator, count: int) -> np.ndarray:
        """The same for ``count`` constant sources, one a row."""

    @abstractmethod
    def log_bound(self, score: float) -> float:
        """The log of an upper bound on the chance that a constant source reaches ``score``."""

    def statistic(self, scores: np.ndarray) -> np.ndarray:
        """The statistic that is reported."""
        return scores

    def levels(self, split: int) -> np.ndarray:
        """The level before cell ``split``, and from it on."""
        return self.cells.levels([0, split])[0]


class KnownNoise(Scan):
    """Twice the log-likelihood ratio, for Poisson counts or stated Gaussian errors."""

    def __init__(self, cells: Cells) -> None:
        self.cells, self.size = cells, len(cells.weight)

    def observed(self) -> np.ndarray:
        return self._scores(self.cells.weight, self.cells.value)

    def simulated(self, generator: np.random.Generator, count: int) -> np.ndarray:
        return self._scores(*constant_cells(self.cells, generator, count))

    def _scores(self, weight: np.ndarray, value: np.ndarray) -> np.ndarray:
        law = self.cells.law
        total = weight * value if law == GAUSSIAN else value
        # Each side is summed from its own end: a difference of sums could lose a light cell.
        left = block_fitness(weight.cumsum(-1), total.cumsum(-1), law)
        right = block_fitness(weight[..., :0:-1].cumsum(-1), total[..., :0:-1].cumsum(-1), law)
        return np.maximum(2 * (left[..., :-1] + right[..., ::-1] - left[..., -1:]), 0)

    def log_bound(self, score: float) -> float:
        """A sum over the edges, of Chernoff's bound or of the exact normal tail."""
        tail = log_ndtr(-math.sqrt(score)) if self.cells.law == GAUSSIAN else -score / 2
        return float(math.log(2 * (self.size - 1)) + tail)


class _Shuffled(Scan):
    """The size of the running sum of centred values, against that of their shuffles."""

    def __init__(self, cells: Cells, series: Series) -> None:
        self.cells, self.y, self.size = cells, series.y, len(series.y)
        self.n_before = first_at_each_time(series.t)[1:]
        self.centred, self.scale = self._centred_and_scale()

    @abstractmethod
    def _centred_and_scale(self) -> tuple[np.ndarray, np.ndarray | float]:
        """The values to sum, and what the sum at each edge is divided by."""

    def observed(self) -> np.ndarray:
        return self._scores(self.centred)

    def simulated(self, generator: np.random.Generator, count: int) -> np.ndarray:
        return self._scores(generator.permuted(np.tile(self.centred, (count, 1)), axis=1))

    def _scores(self, centred: np.ndarray) -> np.ndarray:
        return np.abs(centred.cumsum(-1)[..., self.n_before - 1]) / self.scale


class UnknownNoise(_Shuffled):
    """The Gaussian likelihood ratio with a fitted variance.

    A score is the root of the share of the variance that the step explains.
    """

    def _centred_and_scale(self) -> tuple[np.ndarray, np.ndarray]:
        centred = (self.y - self.y[0]) / np.ptp(self.y)
        centred -= centred.mean()
        return centred, np.sqrt(
            self.n_before * (1 - self.n_before / self.size) * (centred @ centred)
        )

    def statistic(self, scores: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):  # a step without noise is infinitely likelier
            return -self.size * np.log1p(-np.minimum(scores * scores, 1))

    def log_bound(self, score: float) -> float:
        """A sum over the edges of Serfling's (1974) bound, which holds for any values."""
        fewer = np.minimum(self.n_before, self.size - self.n_before)
        spread = fewer * (1 - (fewer - 1) / self.size) * np.ptp(self.centred) ** 2
        return float(math.log(2) + logsumexp(-2 * (score * self.scale) ** 2 / spread))


class Ranks(_Shuffled):
    """Pettitt's statistic: over the pairs that straddle an edge, rises less falls."""

    def _centred_and_scale(self) -> tuple[np.ndarray, float]:
        _, which, repeats = np.unique(self.y, return_inverse=True, return_counts=True)
        below_less_above = 2.0 * np.cumsum(repeats) - repeats - self.size
        return below_less_above[which], 1.0

    def log_bound(self, score: float) -> float:
        """Pettitt's limit for a long series, which a short or tied one stays under."""
        return float(math.log(2) - 6 * score * score / (self.size**2 * (self.size + 1.0)))

    def levels(self, split: int) -> np.ndarray:
        return np.array([np.median(side) for side in np.split(self.y, [self.n_before[split - 1]])])
