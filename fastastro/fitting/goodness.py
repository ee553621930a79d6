"""Whether a fitted model describes its data."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.options import one_of
from fastastro._core.results import PlottableResult
from fastastro.fitting.draws import PVALUE_METHODS, log_share_reaching, log_tail, simulated
from fastastro.fitting.minimum import refit
from fastastro.fitting.objective import Point
from fastastro.fitting.statistics import Likelihood
from fastastro.fitting.unbinned import Unbinned

if TYPE_CHECKING:
    from fastastro.fitting.result import FitResult


@dataclass(frozen=True, eq=False, repr=False)
class GoodnessOfFit(PlottableResult):
    """A fit's misfit, and the chance of one as large if the model is right.

    ``null_distribution`` holds the simulated misfits, and is empty if a table was used.
    """

    statistic: float
    statistic_name: str
    dof: int
    pvalue: float
    log_pvalue: float
    pvalue_method: str
    null_distribution: np.ndarray = field(repr=False)

    _drawn_by = "likelihood.draw_goodness"

    def _columns(self) -> dict[str, Any]:
        return self._named("statistic", "dof", "pvalue", "log_pvalue", "pvalue_method")


@np.errstate(all="ignore")
def goodness_of_fit(fit: "FitResult", method: str, n_resamples: int, rng: Any) -> GoodnessOfFit:
    """See `FitResult.goodness_of_fit`."""
    data, best = fit._data, fit._best
    if one_of("pvalue_method", method, PVALUE_METHODS) == "auto":
        method = "simulation" if data.counts else "table"
    if fit.dof < 1:
        raise InputError("the fit has no degrees of freedom left to test; fix some parameters")
    if method == "table" and isinstance(data, Unbinned):
        raise InputError("pvalue_method 'table' does not apply to events; use 'simulation'")

    def draw(generator: np.random.Generator) -> float:
        objective = fit._objective(data.simulate(best.mu, generator))
        point = refit(objective, objective.at(best.theta)).point
        # In sparse bins C-stat follows the fitted brightness, and that scatter would hide a misfit.
        return _misfit(objective.data, point) - objective.data.typical(point.mu) + typical

    observed, typical = _misfit(data, best), data.typical(best.mu)
    null = np.zeros(0) if method == "table" else simulated(draw, n_resamples, rng)
    log_p = log_share_reaching(null, observed) if len(null) else log_tail(observed, (fit.dof,))
    name = "cramer-von-mises" if isinstance(data, Unbinned) else data.name.replace("cash", "cstat")
    return GoodnessOfFit(observed, name, fit.dof, math.exp(log_p), log_p, method, null)


def _misfit(data: Likelihood, point: Point) -> float:
    """The value of an unbinned likelihood says nothing of the fit, so events use a distance."""
    return data.cramer_von_mises(point.mu) if isinstance(data, Unbinned) else point.value
