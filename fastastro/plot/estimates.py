"""Figures of weighted means, and of rates, fractions and ratios from counts."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fastastro._core.units import without_unit
from fastastro.plot import as_text, axis_label

if TYPE_CHECKING:
    from fastastro.inference.counts import CountEstimate
    from fastastro.inference.scatter import WeightedMeanResult

_MOST_ROWS = 1000
_MOST_NAMED = 30


def draw_counts(result: "CountEstimate", ax: Axes) -> None:
    """Each row's estimate and interval."""
    _draw_intervals(result, ax)
    ax.set(xlabel="row", ylabel=axis_label(result.quantity, result.estimate))


def draw_weighted_mean(result: "WeightedMeanResult", ax: Axes) -> None:
    """The measurements about their mean and scatter; with groups, each one's mean."""
    if result.group is not None:
        _draw_intervals(result, ax)
        ax.set(xlabel="group", ylabel=axis_label("weighted mean", result.estimate))
        if len(result.group) <= _MOST_NAMED:
            ax.set_xticks(range(len(result.group)), map(as_text, result.group))
        return
    mean, scatter, low, high = map(
        without_unit, (result.estimate, result.scatter, *result.interval)
    )
    values, errors = result._drawn
    ax.errorbar(np.arange(len(values)), values, errors, fmt=".", color="k", linewidth=1)
    label = f"mean, with {result.confidence_level * 100:g}% interval"
    ax.axhspan(low, high, alpha=0.25, linewidth=0, label=label)
    ax.axhline(mean)
    for side, name in ((-1, "± intrinsic scatter"), (1, None)):
        ax.axhline(mean + side * scatter, linestyle="--", color="C1", label=name)
    ax.set(xlabel="measurement", ylabel=axis_label("value", result.estimate))
    ax.legend(loc="best")


def _draw_intervals(result: Any, ax: Axes) -> None:
    """At most a thousand rows, with an arrowhead where an interval is open."""
    columns = np.array(
        [np.atleast_1d(without_unit(v)) for v in (result.estimate, *result.interval)]
    )
    rows = np.arange(columns.shape[1])[:: columns.shape[1] // _MOST_ROWS + 1]
    estimate, low, high = columns = columns[:, rows]
    is_open, top = high == np.inf, 1.1 * columns[np.isfinite(columns)].max(initial=0) or 1.0
    label = f"{result.confidence_level * 100:g}% interval"
    ax.vlines(rows, low, np.where(is_open, top, high), label=label)
    ax.plot(rows[is_open], np.full(is_open.sum(), top), "^", color="C0")
    ax.plot(rows, estimate, "o", color="C0", markersize=4)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.legend(loc="best")
