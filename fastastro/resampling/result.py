"""What a bootstrap returns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fastastro._core.results import PlottableResult


@dataclass(frozen=True, eq=False, repr=False)
class BootstrapResult(PlottableResult):
    """A statistic and its errors. With ``groups``, each number is an array over the labels.

    Attributes
    ----------
    group : ndarray or None
        The labels, ascending.
    statistic : str
        The name of the statistic.
    estimate, standard_error : float
        The statistic of the data, and its standard deviation over the resamples. Some methods
        rescale that, as for few blocks; with ``errors``, both are for the true values.
    interval : tuple
        ``(low, high)``, at ``confidence_level`` and by ``method``.
    n : int
        The rows used; for independent samples, in all of them.
    n_undefined : int
        The resamples that have no statistic, and were left out.
    status : str
        ``"ok"``, or why a group's numbers are NaN.
    distribution : ndarray or None
        The statistic of each resample. Groups keep none.
    """

    group: np.ndarray | None
    statistic: str
    estimate: Any
    standard_error: Any
    interval: tuple[Any, Any]
    confidence_level: float
    method: str
    n: Any
    n_resamples: int
    n_undefined: Any
    status: Any
    distribution: Any = field(repr=False)

    _drawn_by = "resampling.draw_bootstrap"

    def _columns(self) -> dict[str, Any]:
        return {
            **({} if self.group is None else {"group": self.group}),
            "estimate": self.estimate,
            "standard_error": self.standard_error,
            "low": self.interval[0],
            "high": self.interval[1],
            "n": self.n,
            "status": self.status,
        }
