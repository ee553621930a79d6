"""A Kaplan-Meier estimate, and the questions that it answers."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.containers import unpack
from fastastro._core.errors import InputError
from fastastro._core.results import PlottableResult
from fastastro._core.units import Unit, with_unit
from fastastro._kernels.kaplan_meier import Curves
from fastastro.survival import curves
from fastastro.survival.limits import Direction, sign_of

_SUMMARIES = ("n", "n_limits", "mean", "mean_error", "mean_is_bound", "median", "median_bound")


@dataclass(frozen=True, eq=False, repr=False)
class KaplanMeierResult(PlottableResult):
    """The estimated distribution of a sample with limits.

    With ``groups``, each number below is an array with one entry a label, each method's answer
    gains a first axis over the labels, and `curve` gives the result of one label.

    Attributes
    ----------
    group : ndarray or None
        The labels, ascending.
    n, n_limits : int
        The rows used, and how many of them are limits.
    limits : {"upper", "lower"}
        The direction of the limits, and so of the bounds below.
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
    limits: Direction
    mean: Any
    mean_error: Any
    mean_is_bound: Any
    median: Any
    median_bound: Any
    status: Any
    confidence_level: float
    _curves: Curves
    _unit: Unit | None

    _drawn_by = "survival.draw_kaplan_meier"

    @property
    def value(self) -> Any:
        """The distinct values of the data, ascending; with ``groups``, label after label."""
        return self._as_values(self._curves.time[self._rows()])

    @property
    def median_interval(self) -> tuple[Any, Any]:
        """The confidence interval of the median."""
        return self.quantile_interval(0.5)

    def cdf(self, x: Any = None) -> Any:
        """P(X <= x). Here and below, ``x`` is `value` unless it is given."""
        survival = self._at(x, self._curves.survival)
        return survival if self.limits == "upper" else 1 - survival

    def sf(self, x: Any = None) -> Any:
        """P(X > x), which is ``1 - cdf(x)``."""
        survival = self._at(x, self._curves.survival)
        return 1 - survival if self.limits == "upper" else survival

    def cdf_error(self, x: Any = None) -> Any:
        """Greenwood's standard error of ``cdf(x)``, and of ``sf(x)``."""
        return self._at(x, self._curves.error)

    def band(self, x: Any = None) -> tuple[Any, Any]:
        """The pointwise log-log interval ``(low, high)`` of ``cdf(x)``."""
        low, high = self._at(x, self._curves.low), self._at(x, self._curves.high)
        if x is not None:
            # Past the last value, nothing says how soon the probability left over runs out.
            last = self._per_group(self._curves.time[self._curves.offsets[1:] - 1])
            low = low * np.greater_equal.outer(last, self._times(x))
        return (low, high) if self.limits == "upper" else (1 - high, 1 - low)

    def cumulative_hazard(self, x: Any = None) -> Any:
        """The sum of P(X = v) / P(X >= v) up to ``x``; for lower limits, Nelson and Aalen's."""
        return self._at(x, curves.cumulative_hazards(self._curves, self.limits == "upper"))

    def quantile(self, q: Any) -> Any:
        """The value at which the cdf passes ``q``; NaN if that lies beyond the last limit."""
        time, reached = curves.quantiles(self._curves, self._levels(q))
        return self._as_values(self._per_group(np.where(reached, time, np.nan)))

    def quantile_bound(self, q: Any) -> Any:
        """The bound on a quantile that is out of reach; NaN where `quantile` has a value."""
        time, reached = curves.quantiles(self._curves, self._levels(q))
        return self._as_values(self._per_group(np.where(reached, np.nan, time)))

    def quantile_interval(self, q: Any) -> tuple[Any, Any]:
        """Where the band holds ``q`` (Brookmeyer & Crowley 1982). An open end is infinite."""
        ends = curves.quantile_intervals(self._curves, self._levels(q))
        early, late = (self._as_values(self._per_group(end)) for end in ends)
        return (late, early) if self.limits == "upper" else (early, late)

    def curve(self, label: Any) -> "KaplanMeierResult":
        """The result of one group, as if it had been given alone."""
        found = np.flatnonzero(self.group is not None and self.group == label)
        if not len(found):
            raise InputError(f"label {label!r} is not among the groups; they are listed in .group")
        return self._only(found[0])

    def _only(self, index: int) -> "KaplanMeierResult":
        summaries = {name: getattr(self, name)[index] for name in (*_SUMMARIES, "status")}
        scalars = {name: _as_scalar(summary) for name, summary in summaries.items()}
        one = curves.select(self._curves, index, index + 1)
        return replace(self, group=None, _curves=one, **scalars)

    def _columns(self) -> dict[str, Any]:
        if self.group is not None:
            low, high = self.median_interval
            summaries = {name: getattr(self, name) for name in _SUMMARIES}
            interval = {"median_low": low, "median_high": high}
            return {"group": self.group, **summaries, **interval, "status": self.status}
        rows = self._rows()
        at_risk, detections = self._curves.at_risk, self._curves.detections
        low, high = self.band()
        return {
            "value": self.value,
            "n_detections": detections[rows],
            "n_limits": (-np.diff(at_risk, append=0) - detections)[rows],
            "at_risk": at_risk[rows],
            "cdf": self.cdf(),
            "cdf_error": self.cdf_error(),
            "low": low,
            "high": high,
            "cumulative_hazard": self.cumulative_hazard(),
        }

    def _rows(self, before: bool = False) -> np.ndarray | slice:
        """The steps of `value`, or for upper limits the steps ``before`` them."""
        if self.group is None:
            if self.limits == "upper":
                return slice(-2, None, -1) if before else slice(-1, 0, -1)
            return slice(1, None)
        return curves.ascending_steps(self._curves, self.limits == "upper") - before

    def _at(self, x: Any, by_step: np.ndarray) -> Any:
        # For upper limits the curve is P(X < x), so the cdf, which includes x, is a step earlier.
        upper = self.limits == "upper"
        if x is None:
            answers = by_step[self._rows(before=upper)]
            answers.flags.writeable = False  # it may be a view of the curves
            return answers
        steps = curves.locate(self._curves, self._times(x), inclusive=not upper)
        return self._per_group(by_step[steps])

    def _per_group(self, answers: np.ndarray) -> Any:
        return answers if self.group is not None else answers[0]

    def _as_values(self, times: Any) -> Any:
        return with_unit(sign_of(self.limits) * times + 0.0, self._unit)

    def _times(self, x: Any) -> np.ndarray:
        values, null, unit = unpack("x", x)
        column = replace(inputs.numbers("x", values.ravel()), unit=unit).to(self._unit)
        if np.isnan(column.values).any() or (null is not None and null.any()):
            raise InputError("x holds a masked or NaN value; give numbers")
        return sign_of(self.limits) * column.values.reshape(values.shape)

    def _levels(self, q: Any) -> np.ndarray:
        q = inputs.setting("q", q)
        if not ((q > 0) & (q < 1)).all():
            raise InputError("q must lie between 0 and 1; give 0.25 for the 25th percentile")
        return q if self.limits == "upper" else 1 - q


def _as_scalar(value: Any) -> Any:
    """A NumPy scalar as Python's; a Quantity stays one."""
    return value.item() if isinstance(value, np.generic) else value
