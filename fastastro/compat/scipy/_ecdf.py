"""``scipy.stats.ecdf`` on the Kaplan-Meier estimator."""

import warnings
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtri
from scipy.stats import CensoredData
from scipy.stats import ecdf as original
from scipy.stats._common import ConfidenceInterval
from scipy.stats._result_classes import ECDFResult, EmpiricalDistributionFunction

from fastastro._core.errors import InputError
from fastastro.compat._bands import log_log
from fastastro.compat._masks import without_masked
from fastastro.survival import KaplanMeierResult, kaplan_meier

_UNDEFINED = "The confidence interval is undefined at some observations, and is NaN there."


def ecdf(sample: Any) -> Any:
    """The empirical distribution of a sample, or of right-censored ``CensoredData``.

    The argument and the result are those of `scipy.stats.ecdf`. Masked values are left out.
    """
    (sample,) = without_masked(sample)
    if isinstance(sample, CensoredData):
        detections, limits, n = sample._uncensored, sample._right, len(sample)
    else:
        is_quantity = hasattr(sample, "to_value")  # SciPy keeps its unit, but not a Column's
        detections, limits = np.array(sample, float, copy=None, subok=is_quantity), np.empty(0)
        n = detections.size
    if detections.ndim == 1 and len(detections) + len(limits) == n:
        is_limit = np.zeros(n, bool)
        is_limit[len(detections) :] = True
        with suppress(InputError):
            values = np.concatenate([detections, limits]) if len(limits) else detections
            return _result(kaplan_meier(values, lower_limit=is_limit))
    return original(sample)  # for its own errors, and for samples with no detection


def _result(estimate: KaplanMeierResult) -> ECDFResult:
    result = object.__new__(ECDFResult)  # whose own constructor would build SciPy's two functions
    result.cdf, result.sf = _Estimate(estimate, "cdf"), _Estimate(estimate, "sf")
    return result


class _Steps(EmpiricalDistributionFunction):
    """A step function. SciPy's builds an interpolator at once, which costs more than the fit."""

    _kind: str
    quantiles: np.ndarray
    probabilities: np.ndarray

    def evaluate(self, x: Any) -> np.ndarray:
        x, first = np.asarray(x, float), float(self._kind == "sf")
        step = np.searchsorted(np.asarray(self.quantiles), x, side="right") - 1
        inside = np.where(step < 0, first, self.probabilities[step])
        return np.where(np.isnan(x), np.nan, np.where(x == np.inf, 1 - first, inside))


class _Bound(_Steps):
    _n = None  # by which SciPy's `confidence_interval` knows a bound, and refuses

    def __init__(self, of: _Steps, probabilities: np.ndarray) -> None:
        self.quantiles, self.probabilities, self._kind = of.quantiles, probabilities, of._kind


class _Estimate(_Steps):
    """The cdf or the sf. Each array is made when it is first asked for."""

    def __init__(self, estimate: KaplanMeierResult, kind: str) -> None:
        self._estimate, self._kind = estimate, kind

    @cached_property
    def quantiles(self) -> np.ndarray:  # type: ignore[override]
        return self._estimate.value

    @cached_property
    def probabilities(self) -> np.ndarray:  # type: ignore[override]
        estimate = self._estimate
        if estimate.n_limits:
            return estimate.cdf() if self._kind == "cdf" else estimate.sf().copy()
        cdf = np.cumsum(estimate.step_detections) / estimate.n  # k / n, to the last bit
        return cdf if self._kind == "cdf" else 1 - cdf

    def confidence_interval(self, confidence_level: Any = 0.95, *, method: str = "linear") -> Any:
        if method.lower() not in ("linear", "log-log"):
            raise ValueError(f"`method` must be one of 'linear' and 'log-log'; got {method!r}")
        if np.ndim(confidence_level) or not 0 <= confidence_level <= 1:
            raise ValueError("`confidence_level` must be a scalar between 0 and 1, such as 0.95")
        linear = method.lower() == "linear"
        with np.errstate(invalid="ignore"):
            low, high = (self._linear if linear else self._log_log)(confidence_level)
        sf = self._estimate.sf()
        if sf[-1] == 0:
            low[-1] = high[-1] = np.nan
        if not linear:
            first_drop = np.argmax(self._estimate.step_detections > 0)
            low[:first_drop] = high[:first_drop] = np.nan
        if np.isnan(low[[0, -1]]).any():
            warnings.warn(_UNDEFINED, RuntimeWarning, stacklevel=2)
        return ConfidenceInterval(_Bound(self, low), _Bound(self, high))

    def _linear(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        reach = ndtri((1 + level) / 2) * self._estimate.cdf_error()
        return np.maximum(self.probabilities - reach, 0), np.minimum(self.probabilities + reach, 1)

    def _log_log(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        estimate = self._estimate
        if level == estimate.confidence_level:
            kind, (low, high) = "cdf", estimate.band()
        else:
            kind, (low, high) = "sf", log_log(estimate.sf(), estimate.cdf_error(), level)
        if self._kind == kind:
            return low, high
        return np.subtract(1, high, out=high), np.subtract(1, low, out=low)
