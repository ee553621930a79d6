"""A fitted distribution."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fastastro._core.results import PlottableResult
from fastastro._core.units import Unit, unit_power, with_unit
from fastastro.survival.estimator import kaplan_meier
from fastastro.survival.parametric.data import Data, Model
from fastastro.survival.places import read_places
from fastastro.survival.result import KaplanMeierResult

_MOST_WINDOWS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class DistributionFitResult(PlottableResult):
    """The population that a sample was drawn from, before limits and selection.

    An exponential or a power law runs between the widest bounds of the truncation. The others
    extend beyond them.

    Attributes
    ----------
    distribution : str
    parameters, errors : dict
        By name: ``mean`` and ``sigma`` (normal); ``median`` and ``sigma``, that of the natural
        logarithm (lognormal); ``scale`` and ``shape`` (Weibull); ``rate``; or ``index``.
    intervals : dict
        The likelihood-ratio interval ``(low, high)`` of each, at ``confidence_level``. Where the
        data leave an end open, it is the end of the parameter's range.
    covariance : ndarray
        Of the parameters, in their order and their units.
    log_likelihood, aic : float
        Of the values as given, so that they compare between distributions. Less AIC is better.
    n, n_limits : int
        The rows used, and how many of them are limits.
    """

    distribution: str
    parameters: dict[str, Any]
    errors: dict[str, Any]
    intervals: dict[str, tuple[Any, Any]]
    covariance: np.ndarray = field(repr=False)
    confidence_level: float
    log_likelihood: float
    aic: float
    n: int
    n_limits: int
    _model: Model
    _data: Data
    _is_log: bool
    _unit: Unit | None

    _drawn_by = "selection.draw_distribution_fit"

    def cdf(self, x: Any) -> Any:
        """P(X <= x)."""
        return _share(self._model, -np.inf, self._on_axis(x), *self._model.support)[()]

    def sf(self, x: Any) -> Any:
        """P(X > x), exact far into the tail."""
        return _share(self._model, self._on_axis(x), np.inf, *self._model.support)[()]

    def pdf(self, x: Any) -> Any:
        """The probability per unit of value."""
        y, (low, high) = self._on_axis(x), self._model.support
        inside = np.isfinite(y) & (y >= low) & (y <= high)
        total = self._model.log_mass(np.array([low]), np.array([high]))
        density = np.zeros(y.shape)
        with np.errstate(over="ignore"):
            log = self._model.log_density(y[inside]) - total
        density[inside] = np.exp(log - y[inside] * self._is_log)
        return with_unit(density[()], unit_power(self._unit, -1))

    def sample_cdf(self, x: Any) -> Any:
        """The cdf that the fit predicts for the sample, from which the selection removed some.

        With per-row bounds it is a mean over at most 1,000 rows, evenly spaced by their bounds.
        """
        y, grid = self._on_axis(x), self._data.grid
        if grid is not None:
            order = np.argsort(grid.y)
            log = self._model.log_density(grid.y[order])
            mass = grid.weight[order] * np.exp(log - log.max())
            return np.interp(y, grid.y[order], (mass.cumsum() - mass / 2) / mass.sum(), 0, 1)
        low, high, _ = self._data.windows()
        count = min(len(low), _MOST_WINDOWS)
        rows = np.lexsort((high, low))[(2 * np.arange(count) + 1) * len(low) // (2 * count)]
        return sum(_share(self._model, -np.inf, y, low[row], high[row]) for row in rows) / count

    def _sample_estimate(self) -> KaplanMeierResult:
        values = with_unit(np.exp(self._data.y) if self._is_log else self._data.y, self._unit)
        flags: dict[str, Any] = {"upper_limit": self._data.upper, "lower_limit": self._data.lower}
        return kaplan_meier(values, **flags, confidence_level=self.confidence_level)

    def _columns(self) -> dict[str, Any]:
        columns: dict[str, Any] = {}
        for name, value in self.parameters.items():
            columns |= {name: value, f"{name}_error": self.errors[name]}
            columns |= dict(zip((f"{name}_low", f"{name}_high"), self.intervals[name]))
        return columns | {"log_likelihood": self.log_likelihood, "aic": self.aic, "n": self.n}

    def _on_axis(self, x: Any) -> np.ndarray:
        places = read_places(x, self._unit)
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(np.maximum(places, 0)) if self._is_log else places)


def _share(model: Model, start: Any, stop: Any, low: float, high: float) -> np.ndarray:
    """Of what lies from ``low`` to ``high``, the share from ``start`` to ``stop``."""
    start, stop = np.broadcast_arrays(np.clip(start, low, high), np.clip(stop, low, high))
    share, some = np.zeros(start.shape), start < stop
    with np.errstate(over="ignore", divide="ignore"):
        logs = model.log_mass(np.append(start[some], low), np.append(stop[some], high))
    share[some] = np.exp(logs[:-1] - logs[-1])
    return share
