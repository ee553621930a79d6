"""What the fitter inherits from lifelines, as far as it can be had without it."""

from typing import Any

import numpy as np
import pandas as pd


class KaplanMeierFitter:
    """The label, and the curve's values at given times."""

    survival_function_: pd.DataFrame

    def __init__(self, alpha: float = 0.05, label: str | None = None) -> None:
        if not 0 < alpha <= 1:
            raise ValueError(f"alpha must be between 0 and 1, such as 0.05; got {alpha}")
        self.alpha, self._label = alpha, label

    @property
    def label(self) -> str | None:
        return self._label

    def predict(self, times: Any, interpolate: bool = False) -> Any:
        curve = self.survival_function_.iloc[:, 0]
        if not interpolate:
            return curve.asof(times).squeeze()
        values = np.interp(times, curve.index, curve)
        return pd.Series(values, np.atleast_1d(times), name=curve.name).squeeze()

    def survival_function_at_times(self, times: Any, label: str | None = None) -> pd.Series:
        values = np.asarray(self.predict(times))
        return pd.Series(values, np.atleast_1d(times), float, label or self._label)

    def cumulative_density_at_times(self, times: Any, label: str | None = None) -> pd.Series:
        return 1 - self.survival_function_at_times(times, label)

    def _needs_lifelines(self, *arguments: Any, **options: Any) -> None:
        raise ModuleNotFoundError(
            "entry=, weights=, alpha=1, interval censoring and plots are lifelines' own; install it"
        )

    fit = fit_left_censoring = fit_interval_censoring = _needs_lifelines
    plot = plot_survival_function = plot_cumulative_density = plot_loglogs = _needs_lifelines
