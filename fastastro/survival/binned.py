"""The differential form of an estimated cdf."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastastro._core.results import PlottableResult
from fastastro._core.units import Unit, unit_power, with_unit
from fastastro._kernels.kaplan_meier import Curves
from fastastro.survival.curves import locate, normal_deviate


@dataclass(frozen=True, eq=False, repr=False)
class BinnedDistributionResult(PlottableResult):
    """The histogram that a sample would have had without its limits or its selection.

    With ``groups``, each array but ``edges`` gains a first axis over the labels.

    Attributes
    ----------
    group : ndarray or None
        The labels, ascending.
    edges : ndarray
        Bins are ``[low, high)``.
    counts, counts_error : ndarray
        The rows of the sample, shared out by each bin's probability, and their standard error.
    counts_interval : (ndarray, ndarray)
        The confidence interval of ``counts``, which is lopsided in a bin with few detections. It
        is NaN for a bin that holds none of the rows, or all.
    density, density_error : ndarray
        The probability per unit of value.
    is_bound : ndarray of bool
        True where a bin reaches past the range that the data describe, and so may hold more.
    unplaced : float
        The rows that lie somewhere beyond the outermost limit, and are counted in no bin.
    """

    group: np.ndarray | None
    edges: Any
    counts: np.ndarray
    counts_error: np.ndarray
    counts_interval: tuple[np.ndarray, np.ndarray]
    density: Any
    density_error: Any
    is_bound: np.ndarray
    unplaced: Any

    _drawn_by = "survival.draw_binned"

    def _columns(self) -> dict[str, Any]:
        copies = 1 if self.group is None else len(self.group)
        by_bin = ("counts", "counts_error", "density", "density_error", "is_bound")
        return {
            **({} if self.group is None else {"group": self.group.repeat(len(self.edges) - 1)}),
            "low": np.tile(self.edges[:-1], copies),
            "high": np.tile(self.edges[1:], copies),
            **{name: getattr(self, name).ravel() for name in by_bin},
            "counts_low": self.counts_interval[0].ravel(),
            "counts_high": self.counts_interval[1].ravel(),
        }


def bin_curves(
    curves: Curves,
    edges: np.ndarray,
    *,
    negated: bool,
    n: Any,
    unit: Unit | None,
    confidence_level: float,
    group: np.ndarray | None = None,
    links: np.ndarray | None = None,
) -> BinnedDistributionResult:
    """Difference ``curves`` at ``edges``. ``links`` are those of `curves.Fitted`."""
    order = slice(None, None, -1 if negated else 1)
    times = -edges[order] if negated else edges
    share, error = (each[:, order] for each in _shares(curves, times, negated, links))
    first, last = curves.offsets[:-1], curves.offsets[1:] - 1
    before, after = 1 - curves.survival[first], curves.survival[last]
    opens = np.where(before > 0, curves.time[np.minimum(first + 1, last)], -np.inf)
    closes = np.where(after > 0, curves.time[last], np.inf)
    is_bound = np.greater.outer(opens, times[:-1]) | np.less.outer(closes, times[1:])
    rows, width = np.reshape(n, (-1, 1)), np.diff(edges)
    low, high = rows * _logit_interval(share, normal_deviate(confidence_level) * error)
    shown: Any = 0 if group is None else slice(None)
    return BinnedDistributionResult(
        group=group,
        edges=with_unit(edges, unit),
        counts=(rows * share)[shown],
        counts_error=(rows * error)[shown],
        counts_interval=(low[shown], high[shown]),
        density=with_unit(share[shown] / width, unit_power(unit, -1)),
        density_error=with_unit(error[shown] / width, unit_power(unit, -1)),
        is_bound=is_bound[shown, order],
        unplaced=(n * (before + after))[shown],
    )


def _logit_interval(share: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """``share`` less and plus ``reach``, on a scale on which a small count is nearly normal."""
    share = np.where((share > 0) & (share < 1), share, np.nan)
    factor = np.exp(np.minimum(reach / (share * (1 - share)), 700))
    return share / (share + (1 - share) * np.array([factor, 1 / factor]))


def _shares(
    curves: Curves, times: np.ndarray, inclusive: bool, links: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """How far each curve falls between successive ``times``, and the standard error of that."""
    steps = locate(curves, times, inclusive=inclusive)
    survival, variance = curves.survival[steps], curves.error[steps] ** 2
    early, late = survival[:, :-1], survival[:, 1:]
    if links is None:
        link = np.divide(late, early, out=np.zeros_like(late), where=early > 0)
    else:
        products = np.multiply.reduceat(np.append(links, 1), steps.ravel() + 1)
        link = products.reshape(steps.shape)[:, :-1]
    variance = variance[:, 1:] + variance[:, :-1] * (1 - 2 * link)
    return early - late, np.sqrt(np.where(early == late, 0, np.maximum(variance, 0)))
