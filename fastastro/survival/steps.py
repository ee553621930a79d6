"""What every estimated step function can be asked."""

from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.results import PlottableResult
from fastastro._core.units import Unit, with_unit
from fastastro._kernels.kaplan_meier import Curves
from fastastro.survival import curves
from fastastro.survival.places import read_places


class StepEstimate(PlottableResult):
    """A cdf with a band, held as the survival curves of times.

    The times are the values or, if ``_negated``, their negatives.
    """

    _curves: Curves
    _unit: Unit | None

    @property
    def _negated(self) -> bool:
        raise NotImplementedError

    @property
    def _grouped(self) -> bool:
        return False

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
        return survival if self._negated else 1 - survival

    def sf(self, x: Any = None) -> Any:
        """P(X > x), which is ``1 - cdf(x)``."""
        survival = self._at(x, self._curves.survival)
        return 1 - survival if self._negated else survival

    def cdf_error(self, x: Any = None) -> Any:
        """The standard error of ``cdf(x)``, and of ``sf(x)``."""
        return self._at(x, self._curves.error)

    def band(self, x: Any = None) -> tuple[Any, Any]:
        """The pointwise confidence interval ``(low, high)`` of ``cdf(x)``."""
        low, high = self._at(x, self._curves.low), self._at(x, self._curves.high)
        if x is not None:
            # Past the last value, nothing says how soon the probability left over runs out.
            last = self._per_group(self._curves.time[self._curves.offsets[1:] - 1])
            low = low * np.greater_equal.outer(last, self._times(x))
        return (low, high) if self._negated else (1 - high, 1 - low)

    def quantile(self, q: Any, *, interpolate: bool = False) -> Any:
        """The value at which the cdf passes ``q``; NaN if that lies beyond the last limit.

        With ``interpolate``, the cdf runs straight from the top of one jump to that of the next,
        as in ASURV's percentiles.
        """
        levels = self._levels(q)
        time, reached = curves.quantiles(self._curves, levels)
        if interpolate:
            time = curves.interpolated_quantiles(self._curves, levels, self._negated)
        return self._as_values(self._per_group(np.where(reached, time, np.nan)))

    def quantile_interval(self, q: Any) -> tuple[Any, Any]:
        """Where the band holds ``q`` (Brookmeyer & Crowley 1982). An open end is infinite."""
        ends = curves.quantile_intervals(self._curves, self._levels(q))
        early, late = (self._as_values(self._per_group(end)) for end in ends)
        return (late, early) if self._negated else (early, late)

    def _cdf_columns(self) -> dict[str, Any]:
        low, high = self.band()
        return {"cdf": self.cdf(), "cdf_error": self.cdf_error(), "low": low, "high": high}

    def _rows(self, before: bool = False) -> np.ndarray | slice:
        """The steps of `value`, or for negated values the steps ``before`` them."""
        if self._grouped:
            return curves.ascending_steps(self._curves, self._negated) - before
        if self._negated:
            return slice(-2, None, -1) if before else slice(-1, 0, -1)
        return slice(1, None)

    def _at(self, x: Any, by_step: np.ndarray) -> Any:
        # For negated values the curve is P(X < x), so the cdf, which includes x, is a step earlier.
        if x is None:
            return self._at_values(by_step, before=self._negated)
        steps = curves.locate(self._curves, self._times(x), inclusive=not self._negated)
        return self._per_group(by_step[steps])

    def _at_values(self, by_step: np.ndarray, before: bool = False) -> np.ndarray:
        answers = by_step[self._rows(before)]
        answers.flags.writeable = False  # it may be a view of the curves
        return answers

    def _per_group(self, answers: np.ndarray) -> Any:
        return answers if self._grouped else answers[0]

    def _as_values(self, times: Any) -> Any:
        return with_unit(0.0 - times if self._negated else times + 0.0, self._unit)

    def _times(self, x: Any) -> np.ndarray:
        places = read_places(x, self._unit)
        return -places if self._negated else places

    def _levels(self, q: Any) -> np.ndarray:
        q = inputs.setting("q", q)
        if not ((q > 0) & (q < 1)).all():
            raise InputError("q must lie between 0 and 1; give 0.25 for the 25th percentile")
        return q if self._negated else 1 - q
