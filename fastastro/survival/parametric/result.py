"""A fitted distribution."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fastastro._core.results import PlottableResult
from fastastro._core.units import Unit, unit_power, with_unit
from fastastro.survival.estimator import kaplan_meier
from fastastro.survival.parametric.data import Data, Model, share
from fastastro.survival.parametric.distributions import DISTRIBUTIONS
from fastastro.survival.parametric.draws import draw, read_size
from fastastro.survival.parametric.moments import match_moments
from fastastro.survival.places import read_places, read_shares
from fastastro.survival.result import KaplanMeierResult

_MOST_WINDOWS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class DistributionFitResult(PlottableResult):
    """The population that a sample was drawn from, before limits and selection.

    The normal, lognormal and Weibull extend beyond the truncation. The others run between its
    widest bounds.

    Attributes
    ----------
    distribution : str
    parameters, errors : dict
        By name: ``mean`` and ``sigma`` (normal); ``median`` and ``sigma``, that of the natural
        logarithm (lognormal); ``scale`` and ``shape`` (Weibull); ``rate``; ``index``, with
        ``start`` or ``cutoff`` if the data chose an end; ``index_below``, ``index_above`` and
        ``break``; or ``slope`` and ``knee`` (Schechter's α, and L* or M*).
    intervals : dict
        The likelihood-ratio interval ``(low, high)`` of each, at ``confidence_level``. Where the
        data leave an end open, it is the end of the parameter's range. With a chosen ``start``,
        errors and intervals come from the bootstrap.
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
    _place: tuple[np.ndarray, np.ndarray]  # the parameters as fitted, and their errors
    _data: Data
    _is_log: bool
    _unit: Unit | None

    _drawn_by = "selection.draw_distribution_fit"

    def cdf(self, x: Any) -> Any:
        """P(X <= x)."""
        return share(self._model, -np.inf, self._on_axis(x), *self._model.support)[()]

    def sf(self, x: Any) -> Any:
        """P(X > x), exact far into the tail."""
        return share(self._model, self._on_axis(x), np.inf, *self._model.support)[()]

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

    def quantile(self, q: Any) -> Any:
        """The value below which the share ``q`` of the population lies."""
        y = self._model.quantile(read_shares(q), *self._model.support)
        return with_unit((np.exp(y) if self._is_log else y)[()], self._unit)

    def random_values(self, size: int, *, rng: Any = None) -> Any:
        """``size`` random draws from the population."""
        values = draw(self._model, self._is_log, read_size(size), self._model.support, rng)
        return with_unit(values, self._unit)

    def moment_estimates(self) -> dict[str, Any]:
        """The parameters by the method of moments, within the same bounds.

        They scatter more than `parameters` do. A wide gap between the two marks a poor model, or a
        tail so heavy that the moments do not exist.
        """
        chosen = DISTRIBUTIONS[self.distribution]
        place = match_moments(chosen, self._data, *self._place)
        return chosen.values(place, self._data.support, self._unit)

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
        return sum(share(self._model, -np.inf, y, low[row], high[row]) for row in rows) / count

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
