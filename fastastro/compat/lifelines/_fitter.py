"""``lifelines.KaplanMeierFitter``. Its tables are made when they are first asked for."""

from contextlib import suppress
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from fastastro.compat._masks import without_masked
from fastastro.compat.lifelines._steps import Steps

try:
    from lifelines import KaplanMeierFitter as Original
    from lifelines.utils import CensoringType
except ModuleNotFoundError:
    from fastastro.compat.lifelines._alone import KaplanMeierFitter as Original

    CensoringType = str

_ROUNDING = 1e-11  # of a product of a million factors; a level that is met exactly counts as met


class KaplanMeierFitter(Original):
    """The Kaplan-Meier estimator, with the arguments and attributes of lifelines' class.

    It needs pandas. With lifelines installed it is a subclass of the original, which then does
    ``entry``, ``weights``, interval censoring and the plots.
    """

    def fit(
        self,
        durations: Any,
        event_observed: Any = None,
        timeline: Any = None,
        entry: Any = None,
        label: str | None = None,
        alpha: float | None = None,
        ci_labels: Any = None,
        weights: Any = None,
        fit_options: Any = None,
    ) -> Self:
        """Fit durations that are lower limits where ``event_observed`` is false."""
        rows = _usable_rows(
            durations=durations, event_observed=event_observed, entry=entry, weights=weights
        )
        return self._fit_rows(False, rows, timeline, label, alpha, ci_labels)

    fit_right_censoring = fit

    def fit_left_censoring(
        self,
        durations: Any,
        event_observed: Any = None,
        timeline: Any = None,
        entry: Any = None,
        label: str | None = None,
        alpha: float | None = None,
        ci_labels: Any = None,
        weights: Any = None,
        fit_options: Any = None,
    ) -> Self:
        """Fit durations that are upper limits where ``event_observed`` is false."""
        rows = _usable_rows(
            durations=durations, event_observed=event_observed, entry=entry, weights=weights
        )
        return self._fit_rows(True, rows, timeline, label, alpha, ci_labels)

    def _fit_rows(
        self, left: bool, rows: dict, timeline: Any, label: Any, alpha: Any, ci_labels: Any
    ) -> Self:
        for name in _TABLES:
            self.__dict__.pop(name, None)
        self._label: Any = next(x for x in (label, self._label, "KM_estimate") if x is not None)
        alpha = alpha or self.alpha
        timeline = None if timeline is None else np.sort(np.asarray(timeline, float))
        if "entry" in rows or "weights" in rows or alpha == 1:
            original = super().fit_left_censoring if left else super().fit
            with np.errstate():  # it switches NumPy's warnings off for good
                original(**rows, timeline=timeline, alpha=alpha, ci_labels=ci_labels)
            # For upper limits its two bounds come the wrong way round.
            self.confidence_interval_[:] = np.sort(self.confidence_interval_)
            cumulative = self.confidence_interval_cumulative_density_
            cumulative[:] = np.sort(cumulative)
            return self

        sides = [f"{self._label}_{side}_{1 - alpha:g}" for side in ("lower", "upper")]
        self._bound_names = sides if ci_labels is None else list(ci_labels)
        if len(self._bound_names) != 2:
            raise AssertionError(f"ci_labels must hold two names; got {ci_labels!r}")
        self.durations, self.entry = rows["durations"], None
        flags = rows.get("event_observed", np.ones(len(self.durations), bool))
        self._flags = flags.copy() if flags.dtype == bool else flags.astype(int)
        self._steps = Steps(self.durations, np.logical_not(self._flags), left, timeline, alpha)
        self.timeline = self._steps.timeline
        self._censoring_type = CensoringType("left" if left else "right")
        self._estimation_method = self._estimate_name = "survival_function_"
        return self

    @cached_property
    def event_observed(self) -> np.ndarray:
        return self._flags.astype(int)

    @cached_property
    def weights(self) -> np.ndarray:
        return np.ones(len(self.durations))

    @cached_property
    def event_table(self) -> pd.DataFrame:
        index = pd.Index(self._steps.event_times, name="event_at")
        return pd.DataFrame(self._steps.counts(), index)

    @cached_property
    def survival_function_(self) -> pd.DataFrame:
        return self._table(self._steps.survival[None], [self._label], "timeline")

    @cached_property
    def cumulative_density_(self) -> pd.DataFrame:
        return 1 - self.survival_function_

    @cached_property
    def confidence_interval_(self) -> pd.DataFrame:
        return self._table(self._steps.band(), self._bound_names)

    @cached_property
    def confidence_interval_survival_function_(self) -> pd.DataFrame:
        return self.confidence_interval_

    @cached_property
    def confidence_interval_cumulative_density_(self) -> pd.DataFrame:
        return self._table(1 - self.confidence_interval_.to_numpy().T[::-1], self._bound_names)

    @cached_property
    def _cumulative_sq_(self) -> pd.Series:
        """What lifelines' test at a fixed point in time reads."""
        return pd.Series(self._steps.greenwood_sum(), self.survival_function_.index)

    def _table(self, columns: np.ndarray, names: list, index: str | None = None) -> pd.DataFrame:
        times = pd.Index(self.timeline, name=index, copy=False)
        return pd.DataFrame(columns.T, times, names, copy=False)

    @property
    def median_survival_time_(self) -> Any:
        """The `percentile` at one half."""
        if self._censoring_type == CensoringType("interval"):
            return super().median_survival_time_
        return self.percentile(0.5)

    def percentile(self, p: float) -> Any:
        """The first time at which the survival function is at most ``p``.

        It is inf if that lies above the highest lower limit, and -inf below the lowest upper limit.
        """
        if self._censoring_type == CensoringType("interval"):
            return super().percentile(p)
        if not 0 <= p <= 1:
            raise ValueError(f"p must be between 0 and 1, such as 0.5; got {p}")
        reached = self.survival_function_.to_numpy()[:, 0] <= p * (1 + _ROUNDING)
        if not reached.any():
            return np.float64(np.inf)
        time = self.timeline[reached.argmax()]
        may_be_lower = self._censoring_type == CensoringType("left") and p < 1
        if may_be_lower and not self.event_table["observed"].loc[:time].any():
            return np.float64(-np.inf)
        return time


_TABLES = [
    name for name, each in vars(KaplanMeierFitter).items() if isinstance(each, cached_property)
]


def _usable_rows(**given: Any) -> dict[str, np.ndarray]:
    """The given columns without their masked rows. Errors have lifelines' types."""
    given = {name: each for name, each in given.items() if each is not None}
    rows = {}
    for name, column in zip(given, without_masked(*given.values())):
        rows[name] = values = _as_numbers(name, np.asarray(column).ravel())
        if not 0 < len(values) == len(rows["durations"]):
            raise ValueError(f"{name} has {len(values)} values; give one for each duration")
        if values.dtype.kind == "f" and not np.isfinite(values).all():
            raise TypeError(f"NaNs or infs were detected in {name}; drop or mask those rows")
    return rows


def _as_numbers(name: str, values: np.ndarray) -> np.ndarray:
    """As in lifelines, a span of time is the count of its own unit."""
    if values.dtype.kind in "biuf":
        return values
    if values.dtype.kind == "m":
        gaps = np.isnat(values)
        return np.where(gaps, np.nan, 0) if gaps.any() else values.view(np.int64)
    with suppress(ValueError):
        if values.dtype.kind != "M":
            return values.astype(float)
    raise TypeError(f"{name} has the wrong dtype, {values.dtype}; give numbers")
