"""The draws from a posterior, and their summaries."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from fastastro._core.options import fraction, one_of
from fastastro._core.results import PlottableResult
from fastastro._core.units import Unit, with_unit
from fastastro.fitting.sampling.schedule import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ONE_SIGMA = 0.5 * math.erfc(math.sqrt(0.5))  # the probability in each tail beyond it


@dataclass(frozen=True, eq=False, repr=False)
class PosteriorResult(PlottableResult):
    """Draws from a posterior. ``result[name]`` gives those of one parameter, with its unit.

    Arrays are plain numbers, with one value a parameter along the last axis.

    Attributes
    ----------
    status : str
        "converged", or what is wrong with the chain.
    converged : bool
    names : tuple of str
    median, error : ndarray
        The error is half the width of the central 68.3%.
    interval : (low, high)
        The highest-density interval at ``confidence_level``.
    confidence_level : float
    autocorrelation_time : ndarray
        In steps.
    n_effective : ndarray
        The number of independent draws that would be as precise as the chain.
    r_hat : ndarray
        The split R-hat among the independent ensembles.
    n_stuck : int
        The walkers that stayed on one side of a parameter's median, or the log-probability's.
    acceptance : float
        The fraction of moves that were taken.
    n_burn_in, n_steps, thin : int
        Each walker drops ``n_burn_in`` steps, and keeps every ``thin``-th of the next ``n_steps``.
    chain : ndarray
        (ensembles, walkers, draws, parameters).
    log_probability : ndarray
        (ensembles, walkers, draws).
    """

    status: str
    converged: bool
    names: tuple[str, ...]
    median: np.ndarray
    error: np.ndarray
    interval: tuple[np.ndarray, np.ndarray]
    confidence_level: float
    autocorrelation_time: np.ndarray
    n_effective: np.ndarray
    r_hat: np.ndarray
    n_stuck: int
    acceptance: float
    n_burn_in: int
    n_steps: int
    thin: int
    chain: np.ndarray = field(repr=False)
    log_probability: np.ndarray = field(repr=False)
    _units: tuple[Unit | None, ...]

    _drawn_by = "posterior.draw_posterior"

    def __getitem__(self, name: str) -> Any:
        index = self.names.index(one_of("name", name, self.names))
        return with_unit(self.samples[:, index], self._units[index])

    @property
    def samples(self) -> np.ndarray:
        """All the draws, one a row."""
        return self.chain.reshape(-1, len(self.names))

    @property
    def best(self) -> np.ndarray:
        """The draw of the highest log-probability."""
        return self.samples[self.log_probability.argmax()]

    @property
    def covariance(self) -> np.ndarray:
        """The covariance matrix of the draws."""
        return np.atleast_2d(np.cov(self.samples, rowvar=False))

    @property
    def chains(self) -> dict[str, np.ndarray]:
        """Each parameter's draws as (chain, draw), the form that ArviZ reads.

        A chain is one ensemble, with its walkers end to end, since walkers are not independent.
        """
        joined = self.chain.reshape(len(self.chain), -1, len(self.names))
        return {name: joined[:, :, index] for index, name in enumerate(self.names)}

    def hdi(self, confidence_level: float) -> tuple[np.ndarray, np.ndarray]:
        """The ends of each parameter's shortest interval that holds this much probability."""
        level = fraction("confidence_level", confidence_level)
        return _shortest(np.sort(self.samples.T.copy()), level)

    def corner(self, names: Sequence[str] | None = None) -> "Figure":
        """A new figure of each parameter's distribution and each pair's, or of those named."""
        chosen = self.names if names is None else [one_of("names", n, self.names) for n in names]
        return import_module("fastastro.plot.posterior").corner(self, chosen)

    def _columns(self) -> dict[str, Any]:
        columns = {"parameter": np.array(self.names), "median": self.median, "error": self.error}
        columns["low"], columns["high"] = self.interval
        if any(unit is not None for unit in self._units):
            columns["unit"] = np.array([str(unit or "") for unit in self._units])
        diagnostics = ("autocorrelation_time", "n_effective", "r_hat")
        return columns | self._named(*diagnostics)


def summarise(run: Run, units: dict[str, Unit | None], confidence_level: float) -> PosteriorResult:
    """The result of a run, whose parameters are named by the keys of ``units``."""
    n_ensembles, _, n_rows, n_walkers = run.chain.shape
    ordered = run.chain[:, :-1].swapaxes(0, 1).copy().reshape(len(units), -1)
    ordered.sort()
    count, time = ordered.shape[1], run.mixing.time[:-1]
    low, median, high = (ordered[:, int(q * count)] for q in (ONE_SIGMA, 0.5, 1 - ONE_SIGMA))
    return PosteriorResult(
        status=f"not converged: {'; '.join(run.faults)}" if run.faults else "converged",
        converged=not run.faults,
        names=tuple(units),
        median=median.copy(),
        error=(high - low) / 2,
        interval=_shortest(ordered, confidence_level),
        confidence_level=confidence_level,
        autocorrelation_time=time * run.thin,
        n_effective=n_ensembles * n_walkers * n_rows / time,
        r_hat=run.mixing.r_hat[:-1],
        n_stuck=run.mixing.n_stuck,
        acceptance=run.acceptance,
        n_burn_in=run.n_burn_in,
        n_steps=n_rows * run.thin,
        thin=run.thin,
        chain=run.chain[:, :-1].swapaxes(1, 3).copy(),
        log_probability=run.chain[:, -1].swapaxes(1, 2).copy(),
        _units=tuple(units.values()),
    )


def _shortest(ordered: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
    """The shortest span of each sorted row that holds ``level`` of it."""
    rows, count = np.arange(len(ordered)), ordered.shape[1]
    inside = int(level * count)
    first = (ordered[:, inside:] - ordered[:, : count - inside]).argmin(axis=1)
    return ordered[rows, first], ordered[rows, first + inside]
