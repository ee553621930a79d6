"""The hypotheses of `distribution_test`. Each treats simulated samples as it does the real one."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.units import Unit, with_unit
from fastastro._kernels.distributions import distances
from fastastro.inference.empirical import Known
from fastastro.inference.rounding import Rounding
from fastastro.survival.parametric.data import Data, Model, detections, share
from fastastro.survival.parametric.distributions import DISTRIBUTIONS
from fastastro.survival.parametric.ends import choose_start

# For each of some samples, the ascending chances below its values, and the chances above them.
Tails: TypeAlias = tuple[np.ndarray, np.ndarray]

_COARSE = 0.1  # a step of rounding, as a share of the interquartile range
_SMOOTH = 4000  # rows of an ideal sample
_FAMILIES = {
    "normal": distances.NORMAL,
    "lognormal": distances.NORMAL,
    "weibull": distances.EXTREME_VALUE,
    "exponential": distances.EXPONENTIAL,
    "power-law": distances.EXPONENTIAL,
}


class Null(Protocol):
    """A hypothesis, with the sample that it is about."""

    cost: int  # of one simulation, in values that the compiled route would get through

    def observed(self) -> Tails:
        """Of the sample."""

    def simulate(self, generator: np.random.Generator, count: int) -> Iterator[Tails]:
        """Of ``count`` simulated samples, less any that cannot be fitted."""

    def quantile(self, q: np.ndarray) -> np.ndarray:
        """Of the distribution, fitted if need be."""

    def shown(self, ranks: np.ndarray) -> np.ndarray:
        """The sample's values at these ranks, for the Q-Q plot."""

    def parameters(self, unit: Unit | None) -> dict[str, Any]:
        """Those that were fitted."""


class Given:
    """A distribution with nothing to fit."""

    def __init__(self, values: np.ndarray, known: Known, rounding: Rounding) -> None:
        self._values, self._known, self._rounding = values, known, rounding
        self._ends, self.cost = known.quantile(np.array([0.0, 1.0])), len(values)

    def observed(self) -> Tails:
        return self._tails(self._values[np.newaxis])

    def simulate(self, generator: np.random.Generator, count: int) -> Iterator[Tails]:
        chances = np.sort(generator.random((count, len(self._values))))
        yield self._tails(self.quantile(chances)) if self._rounding.step else (chances, 1 - chances)

    def quantile(self, q: np.ndarray) -> np.ndarray:
        return self._known.quantile(q)

    def shown(self, ranks: np.ndarray) -> np.ndarray:
        return self._rounding.spread(self._values, *self._ends)[ranks]

    def parameters(self, unit: Unit | None) -> dict[str, Any]:
        return {}

    def _tails(self, samples: np.ndarray) -> Tails:
        spread = self._rounding.spread(samples, *self._ends)
        return self._known.cdf(spread), self._known.sf(spread)


class Axis(NamedTuple):
    """The axis that a model is simple on, with the rounding of the values."""

    is_log: bool
    rounding: Rounding

    def values(self, y: np.ndarray) -> np.ndarray:
        """The values at these places."""
        return np.exp(np.minimum(y, 700)) if self.is_log else y

    def recorded(self, y: np.ndarray) -> np.ndarray:
        """Ascending samples after rounding, and after undoing it."""
        if not self.rounding.step:
            return y
        if self.is_log:
            return np.log(self.rounding.spread(self.values(y), 0.0))
        return self.rounding.spread(y)


class Refitted:
    """A named distribution within any bounds, fitted as `fit_distribution` fits it."""

    def __init__(self, name: str, data: Data, rounding: Rounding) -> None:
        self._chosen = DISTRIBUTIONS[name]
        self._axis = Axis(self._chosen.is_log, rounding)
        self._data = data._replace(y=self._axis.recorded(data.y))
        self.peak, self.cost = self._chosen.fit(self._data), 20_000 + 10 * len(data.y)
        self._truth = self.peak.parameters
        if rounding.step > _COARSE * np.ptp(self.quantile(np.array([0.25, 0.75]))):
            with suppress(InputError):
                self._truth = self._before_rounding()

    def _before_rounding(self) -> np.ndarray:
        """The parameters of the population that, once rounded, would give the sample's fit.

        Rounding widens a fit, and simulations from the wider one would look too smooth.
        """
        n = max(len(self._data.y), _SMOOTH)
        low, high = np.resize(self._data.low, n), np.resize(self._data.high, n)
        q, truth = np.random.default_rng(0).permutation((np.arange(n) + 0.5) / n), self._truth
        unrounded = None
        for _ in range(3):
            y = self._chosen.model(truth, self._data.support).quantile(q, low, high)
            if unrounded is None:  # what this one ideal sample gets wrong is no effect of rounding
                unrounded = self._chosen.fit(detections(y, low, high)).parameters
            truth = truth + unrounded - self._chosen.fit(self._recorded(y, low, high)).parameters
        return truth

    def _recorded(self, y: np.ndarray, low: np.ndarray, high: np.ndarray) -> Data:
        order = np.argsort(y)
        return detections(self._axis.recorded(y[order]), low[order], high[order])

    def observed(self) -> Tails:
        return _tails_of(self.peak.model, self._data)

    def simulate(self, generator: np.random.Generator, count: int) -> Iterator[Tails]:
        low, high = self._data.low, self._data.high
        population = self._chosen.model(self._truth, self._data.support)
        for y in population.quantile(generator.random((count, len(low))), low, high):
            data = self._recorded(y, low, high)
            with suppress(InputError):  # the real sample had a fit, so only those with one compare
                yield _tails_of(self._chosen.fit(data).model, data)

    def quantile(self, q: np.ndarray) -> np.ndarray:
        return self._axis.values(self.peak.model.quantile(q, *self._data.support))

    def shown(self, ranks: np.ndarray) -> np.ndarray:
        if len(self._data.windows()[0]) > 1:  # each row moves to its like within the widest bounds
            return self.quantile(self.observed()[0][0, ranks])
        return self._axis.values(self._data.y[ranks])

    def parameters(self, unit: Unit | None) -> dict[str, Any]:
        return self._chosen.values(self._truth, self._data.support, unit)


class Compiled(Refitted):
    """A common family that no bound cuts into, which a kernel fits."""

    def __init__(self, name: str, data: Data, rounding: Rounding) -> None:
        super().__init__(name, data, rounding)
        self._family, self.cost = _FAMILIES[name], len(data.y)
        self._origin, self._scale = self._truth[0], np.exp(self._truth[-1])
        if self._family == distances.EXPONENTIAL:
            self._origin, self._scale = data.low[0], 1 / self._scale

    @staticmethod
    def suits(name: str, data: Data) -> bool:
        """Whether a kernel can fit these rows."""
        if name not in _FAMILIES or len(data.windows()[0]) > 1 or data.support[1] < np.inf:
            return False
        return _FAMILIES[name] == distances.EXPONENTIAL or data.support[0] == -np.inf

    def observed(self) -> Tails:
        return _fitted_tails((self._data.y[np.newaxis] - self._origin) / self._scale, self._family)

    def simulate(self, generator: np.random.Generator, count: int) -> Iterator[Tails]:
        shape = count, len(self._data.y)
        is_normal = self._family == distances.NORMAL
        z = generator.standard_normal(shape) if is_normal else generator.standard_exponential(shape)
        z.sort()
        if self._family == distances.EXTREME_VALUE:
            np.log(z, out=z)
        if self._axis.rounding.step:
            z = (self._axis.recorded(self._origin + self._scale * z) - self._origin) / self._scale
        yield _fitted_tails(z, self._family)


class ChosenTail(Compiled):
    """A power law from a start that is chosen anew in each simulation, with the real rows below.

    Each tail is measured without its first row, whose place is the start by construction.
    """

    def __init__(self, y: np.ndarray, rounding: Rounding) -> None:
        self._whole_axis = Axis(True, rounding)
        y = self._whole_axis.recorded(y)
        first = choose_start(y)[0]
        super().__init__("power-law", detections(y[first + 1 :], y[first], np.inf), Rounding())
        self._body, self.cost = y[: first + 1], 5000 + 5 * len(y)

    def simulate(self, generator: np.random.Generator, count: int) -> Iterator[Tails]:
        n = len(self._body) + len(self._data.y)
        for n_tail in generator.binomial(n, (len(self._data.y) + 1) / n, count):
            tail = self._origin + generator.exponential(self._scale, n_tail)
            body = generator.choice(self._body[:-1], n - n_tail)
            y = self._whole_axis.recorded(np.sort(np.append(body, tail)))
            with suppress(InputError):
                first = choose_start(y)[0]
                yield _fitted_tails(y[np.newaxis, first + 1 :] - y[first], self._family)

    def parameters(self, unit: Unit | None) -> dict[str, Any]:
        return super().parameters(unit) | {"start": with_unit(float(np.exp(self._origin)), unit)}


def _fitted_tails(samples: np.ndarray, family: int) -> Tails:
    cdf, sf = np.empty((2, *samples.shape))
    distances.fitted_tails(samples, family, cdf, sf)
    return cdf, sf


def _tails_of(model: Model, data: Data) -> Tails:
    ends: Any = data.windows()[:2]
    cdf, sf = share(model, -np.inf, data.y, *ends), share(model, data.y, np.inf, *ends)
    order = np.argsort(cdf, kind="stable")
    return cdf[np.newaxis, order], sf[np.newaxis, order]
