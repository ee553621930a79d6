"""A Kaplan-Meier estimate, and the questions that it answers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.groups import NOT_FINITE, OK
from fastastro._core.options import fraction, whole_number
from fastastro._core.seeds import MOST_RESAMPLES
from fastastro._core.units import Unit, unit_power, with_unit
from fastastro._kernels.kaplan_meier import Curves
from fastastro.survival import curves
from fastastro.survival.binned import BinnedDistributionResult, bin_curves
from fastastro.survival.bootstrap import KaplanMeierBootstrapResult, bootstrap_summary, read_summary
from fastastro.survival.places import read_edges
from fastastro.survival.sample import Limits, Sample
from fastastro.survival.steps import StepEstimate
from fastastro.survival.turnbull import turnbull

_STATUSES = np.array([OK, "only limits", "no usable rows", NOT_FINITE])
_SUMMARIES = ("n", "n_limits", "mean", "mean_error", "mean_is_bound", "median", "median_bound")


@dataclass(frozen=True, eq=False, repr=False)
class KaplanMeierResult(StepEstimate):
    """The estimated distribution of a sample with limits.

    With ``groups``, each number below is an array with one entry a label, each method's answer
    gains a first axis over the labels, and `curve` gives the result of one label.

    Attributes
    ----------
    group : ndarray or None
        The labels, ascending.
    n, n_limits : int
        The rows used, and how many of them are limits.
    limits : {"upper", "lower", "both"}
        The direction of the limits, and so of the bounds below. With both, the estimate is
        Turnbull's, and ``cdf(-inf)`` and ``sf(inf)`` say how much lies beyond each end.
    mean, mean_error : float
        The mean and its standard error.
    mean_is_bound : bool
        True if the lowest value is an upper limit, or the highest a lower limit. That limit then
        counts as a detection, and ``mean`` is only a bound.
    median : float
        NaN if it lies beyond the last limit.
    median_bound : float
        The bound on a median that is out of reach; NaN otherwise.
    status : str
        ``"ok"``, or why a group has no estimate.
    confidence_level : float
    """

    group: np.ndarray | None
    n: Any
    n_limits: Any
    limits: Limits
    mean: Any
    mean_error: Any
    mean_is_bound: Any
    median: Any
    median_bound: Any
    status: Any
    confidence_level: float
    _curves: Curves
    _links: np.ndarray | None
    _sample: Sample
    _unit: Unit | None

    _drawn_by = "survival.draw_kaplan_meier"

    @property
    def at_risk(self) -> np.ndarray:
        """The rows at each `value` or above it; with upper limits alone, at it or below."""
        return self._at_values(self._curves.at_risk)

    @property
    def step_detections(self) -> np.ndarray:
        """The detections at each `value`."""
        return self._at_values(self._curves.detections)

    @property
    def step_limits(self) -> np.ndarray:
        """The limits at each `value`."""
        counted = self._curves.at_risk - self._curves.detections
        counted[:-1] -= self._curves.at_risk[1:] * (self._curves.time[1:] > -np.inf)
        return counted[self._rows()]

    def sf_band(self, x: Any = None) -> tuple[Any, Any]:
        """The pointwise confidence interval ``(low, high)`` of ``sf(x)``."""
        if x is None and not self._negated:
            return self._at_values(self._curves.low), self._at_values(self._curves.high)
        low, high = self.band(x)
        return 1 - high, 1 - low

    def cumulative_hazard(self, x: Any = None) -> Any:
        """The sum of P(X = v) / P(X >= v) up to ``x``; for lower limits, Nelson and Aalen's."""
        return self._at(x, curves.cumulative_hazards(self._curves, self._negated))

    def quantile_bound(self, q: Any) -> Any:
        """The bound on a quantile that is out of reach; NaN where `quantile` has a value."""
        time, reached = curves.quantiles(self._curves, self._levels(q))
        return self._as_values(self._per_group(np.where(reached, np.nan, time)))

    def binned(self, edges: Any) -> BinnedDistributionResult:
        """The differential estimate: how many rows truly lie in each bin ``[low, high)``.

        References
        ----------
        Wardle & Knapp 1986, AJ 91, 23.
        """
        return bin_curves(
            self._curves,
            read_edges(edges, self._unit),
            negated=self._negated,
            n=self.n,
            unit=self._unit,
            confidence_level=self.confidence_level,
            group=self.group,
            links=self._links,
        )

    def bootstrap(
        self,
        summary: str | Callable[["KaplanMeierResult"], Any] = "mean",
        *,
        q: float | None = None,
        x: Any = None,
        n_resamples: int = 9999,
        confidence_level: float | None = None,
        rng: Any = None,
        workers: int | None = None,
    ) -> KaplanMeierBootstrapResult:
        """The standard error and the percentile interval of a summary, from resampled rows.

        Parameters
        ----------
        summary : {"mean", "median", "quantile", "cdf"} or callable
            A function takes the estimate of one resample, and returns one number.
        q, x : float, optional
            Which quantile, and where the cdf is taken.
        n_resamples : int
        confidence_level : float, optional
            By default, that of the estimate.
        rng : int or Generator, optional
            One seed gives the same bits at any ``workers``.
        workers : int, optional
            The number of threads for a named summary; by default, the cores available.

        References
        ----------
        Efron 1981, JASA 76, 312.
        """
        level = self.confidence_level if confidence_level is None else confidence_level
        return bootstrap_summary(
            self,
            read_summary(self, summary, q, x),
            whole_number("n_resamples", n_resamples, least=2, most=MOST_RESAMPLES),
            fraction("confidence_level", level),
            rng,
            workers,
        )

    def curve(self, label: Any) -> "KaplanMeierResult":
        """The result of one group, as if it had been given alone."""
        found = np.flatnonzero(self.group is not None and self.group == label)
        if not len(found):
            raise InputError(f"label {label!r} is not among the groups; they are listed in .group")
        alone = self._only(found[0])
        if self.limits == "both":
            for direction, groups in alone._sample.one_way_groups().items():
                if len(groups):
                    sample = alone._sample.one_way(groups, direction, None)
                    return self._of(sample, None, self.confidence_level, self._unit, None)
        return alone

    @property
    def _negated(self) -> bool:
        return self.limits == "upper"

    @property
    def _grouped(self) -> bool:
        return self.group is not None

    @classmethod
    def _of(
        cls,
        sample: Sample,
        labels: np.ndarray | None,
        confidence_level: float,
        unit: Unit | None,
        workers: int | None,
        spoiled: np.ndarray | None = None,
        *,
        with_band: bool = True,
    ) -> "KaplanMeierResult":
        """The estimate of each group that no NaN has ``spoiled``; without labels, of the one."""
        n, n_limits = sample.sizes, sample.n_limits
        status = _STATUSES[(n == n_limits) * (1 + (n == 0))]
        if spoiled is not None:
            status[spoiled], sample = NOT_FINITE, sample.without_detections(spoiled)
        level = confidence_level if with_band else None
        if sample.limits == "both":
            fitted = turnbull(sample, level, workers)
        else:
            fitted = curves.product_limit(sample.times, sample.cuts, level, workers)
        fields: dict[str, Any] = {"n": n, "n_limits": n_limits, "status": status}
        fields |= _centres(fitted, -1.0 if sample.limits == "upper" else 1.0)
        if labels is None:
            fields = {name: one.item() for name, one in fields.items()}
        if unit is not None:
            fields |= {name: fields[name] << unit for name in ("mean", "median", "median_bound")}
            fields["mean_error"] = with_unit(fields["mean_error"], unit_power(unit, 1))
        return cls(
            group=labels,
            limits=sample.limits,
            confidence_level=confidence_level,
            _curves=fitted.curves,
            _links=fitted.links,
            _sample=sample,
            _unit=unit,
            **fields,
        )

    def _only(self, index: int) -> "KaplanMeierResult":
        if self.group is None:
            return self
        summaries = {name: getattr(self, name)[index] for name in (*_SUMMARIES, "status")}
        steps = slice(*self._curves.offsets[index : index + 2])
        return replace(
            self,
            group=None,
            _curves=curves.select(self._curves, index, index + 1),
            _links=None if self._links is None else self._links[steps],
            _sample=self._sample.only(index),
            **{name: _as_scalar(summary) for name, summary in summaries.items()},
        )

    def _columns(self) -> dict[str, Any]:
        if self.group is not None:
            low, high = self.median_interval
            summaries = self._named(*_SUMMARIES)
            interval = {"median_low": low, "median_high": high}
            return {"group": self.group, **summaries, **interval, "status": self.status}
        return {
            "value": self.value,
            "n_detections": self.step_detections,
            "n_limits": self.step_limits,
            "at_risk": self.at_risk,
            **self._cdf_columns(),
            "cumulative_hazard": self.cumulative_hazard(),
        }


def _centres(fitted: curves.Fitted, sign: float) -> dict[str, np.ndarray]:
    """The mean and the median of each curve, as fields of the result."""
    median, bound, mean_is_bound = curves.medians(fitted.curves, sign)
    return {
        "mean": sign * fitted.mean + 0.0,  # adding zero clears the sign of -0.0
        "mean_error": fitted.mean_error,
        "mean_is_bound": mean_is_bound,
        "median": median,
        "median_bound": bound,
    }


def _as_scalar(value: Any) -> Any:
    """A NumPy scalar as Python's; a Quantity stays one."""
    return value.item() if isinstance(value, np.generic) else value
