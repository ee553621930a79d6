"""The likelihood of single events, with their number fixed or (extended) Poisson."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fastastro.fitting.designs import Cells, Curve
from fastastro.fitting.statistics import Likelihood, floored, ratio

_CELLS = 128


@dataclass(frozen=True)
class Unbinned(Likelihood):
    """The events' positions are ``y``.

    A prediction holds the events expected in each of many narrow cells, which give the integral
    and the Fisher information, followed by the density at each event.
    """

    design: Cells

    @classmethod
    def over(cls, name: str, events: np.ndarray, low: float, high: float) -> Self:
        """Cells of even width, of even ratio and of even share, so that any shape is resolved."""
        even = np.linspace(low, high, _CELLS + 1)
        parts = [even, np.quantile(events, np.linspace(0, 1, _CELLS))]
        if high > 10 * low > 0:
            parts.append(np.geomspace(low, high, _CELLS)[1:-1])
        return cls(name, Cells(np.unique(np.concatenate(parts))), np.sort(events))

    def __post_init__(self) -> None:
        self.y.flags.writeable = False

    @property
    def signal(self) -> np.ndarray:
        return np.diff(np.searchsorted(self.y, self.design.halves[:-1]), append=self.n).astype(
            float
        )

    def _split(self, mu: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return mu[: len(self.design.x)], mu[len(self.design.x) :]

    def expect(self, curve: Curve) -> np.ndarray:
        cells = self.design.expect(curve)
        # Densities are per mean cell, so that both parts are numbers of events in any units.
        mu = np.concatenate([cells, curve(self.y) * self.design.width.mean()])
        return mu if self.name == "extended" else mu * (self.n / abs(cells.sum()))

    def _total(self, mu: np.ndarray) -> float:
        cells, densities = self._split(mu)
        return float(2 * (cells.sum() - np.log(densities).sum()))

    def slope(self, mu: np.ndarray) -> np.ndarray:
        cells, densities = self._split(mu)
        return np.concatenate([np.full(len(cells), 2.0), -2 / densities])

    def variance(self, mu: np.ndarray) -> np.ndarray:
        return floored(self._split(mu)[0])

    def whiten(self, mu: np.ndarray, jacobian: np.ndarray) -> np.ndarray:
        return super().whiten(mu, self._split(jacobian)[0])

    def log_likelihood(self, mu: np.ndarray) -> float:
        cells, densities = self._split(mu)
        logs = float(np.log(densities / self.design.width.mean()).sum())
        return logs - (cells.sum() if self.name == "extended" else self.n * np.log(self.n))

    def simulate(self, mu: np.ndarray, rng: np.random.Generator) -> Self:
        edges, expected = self._cumulative(mu)
        n = rng.poisson(expected[-1]) if self.name == "extended" else self.n
        return replace(self, y=np.interp(np.sort(rng.uniform(0, expected[-1], n)), expected, edges))

    def cramer_von_mises(self, mu: np.ndarray) -> float:
        """The distance between the events' distribution and the model's."""
        edges, expected = self._cumulative(mu)
        shares = ratio(np.interp(self.y, edges, expected), np.full(self.n, expected[-1]))
        gaps = shares - (np.arange(self.n) + 0.5) / self.n
        return float(gaps @ gaps) + 1 / (12 * max(self.n, 1))

    def _cumulative(self, mu: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.design.halves, np.concatenate([[0], np.cumsum(self._split(mu)[0])])
