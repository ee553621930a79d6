"""A Kaplan-Meier estimate as the arrays behind lifelines' tables."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from operator import neg

import numpy as np

from fastastro.compat._bands import log_log
from fastastro.survival import kaplan_meier


class Steps:
    """The curve on ``timeline``: by default the distinct durations, after 0 if all exceed it."""

    def __init__(
        self,
        durations: np.ndarray,
        censored: np.ndarray,
        left: bool,
        timeline: np.ndarray | None,
        alpha: float,
    ) -> None:
        self.left, self._given = left, timeline
        # With no detection the curve is flat, and only the counts are of use.
        self._flat = bool(censored.all())
        limits = None if self._flat else censored
        self._estimate = kaplan_meier(
            durations,
            upper_limit=limits if left else None,
            lower_limit=None if left else limits,
            confidence_level=1 - alpha,
        )
        values = self._estimate.value
        self._opening = int(values[0] > 0)
        self.event_times = np.concatenate([np.zeros(self._opening), values])
        self.timeline = self.event_times if timeline is None else timeline

    def counts(self) -> dict[str, np.ndarray]:
        """The columns of the event table, which counts upwards for either kind of limit."""
        estimate, n = self._estimate, self._estimate.n
        observed, censored = (
            np.pad(each, (self._opening, 0))
            for each in (estimate.step_detections, estimate.step_limits)
        )
        if self._flat:
            observed, censored = censored, observed
        removed = observed + censored
        entrance = np.pad([n], (0, len(removed) - 1))
        at_risk = n - np.cumsum(removed) + removed
        names = ("removed", "observed", "censored", "entrance", "at_risk")
        return dict(zip(names, (removed, observed, censored, entrance, at_risk)))

    @cached_property
    def survival(self) -> np.ndarray:
        if self._flat:
            return np.full(len(self.timeline), float(not self.left))
        return np.concatenate([self._estimate.sf(x) for x in self._places()])

    def band(self) -> np.ndarray:
        """The low and the high bound of `survival`, as two rows. At 0 and 1 they equal it."""
        survival = self.survival
        pieces = [self._estimate.sf_band() if x is None else self._band(x) for x in self._places()]
        bounds = np.empty((2, len(survival)))
        for bound, parts in zip(bounds, zip(*pieces)):
            np.concatenate(parts, out=bound)
        ones, above_zero = bisect_right(survival, -1, key=neg), bisect_left(survival, 0, key=neg)
        bounds[:, :ones], bounds[:, above_zero:] = 1, 0
        return bounds

    def greenwood_sum(self) -> np.ndarray:
        """The variance of the logarithm of the product that the estimate is."""
        error = np.concatenate([self._estimate.cdf_error(x) for x in self._places()])
        product = 1 - self.survival if self.left else self.survival
        varies = (product > 0) & (not self._flat)
        return np.divide(error, product, out=np.zeros(len(error)), where=varies) ** 2

    def _band(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Unlike the estimate's own band, lifelines' does not open beyond the last limit."""
        estimate = self._estimate
        product = estimate.cdf(x) if self.left else estimate.sf(x)
        low, high = log_log(product, estimate.cdf_error(x), estimate.confidence_level)
        return (1 - high, 1 - low) if self.left else (low, high)

    def _places(self) -> list[np.ndarray | None]:
        """`timeline` in pieces; None stands for the data's own values, which need no search."""
        return [np.zeros(self._opening), None] if self._given is None else [self._given]
