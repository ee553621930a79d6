"""Figures of bootstraps and permutation tests."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from fastastro._core.units import without_unit
from fastastro.plot import as_text, axis_label

if TYPE_CHECKING:
    from fastastro.resampling import BootstrapResult, PermutationTestResult

_BINS = 50
_MOST_NAMED = 30
_MOST_GROUPS = 1000


def draw_bootstrap(result: "BootstrapResult", ax: Axes) -> None:
    """The resampled statistic with its interval; with groups, each one's estimate and interval."""
    name = axis_label(result.statistic.replace("_", " "), result.estimate)
    estimate, low, high = map(without_unit, (result.estimate, *result.interval))
    interval = f"{result.confidence_level * 100:g}% interval"
    if result.group is None:
        ax.axvspan(low, high, color="C1", alpha=0.2, linewidth=0, label=interval)
        _histogram(result.distribution, ax)
        ax.axvline(estimate, color="C1", label="estimate")
        ax.set(xlabel=name, ylabel="resamples")
    else:
        count = len(result.group)
        if count <= _MOST_NAMED:
            places = shown = np.arange(count)
            ax.set_xticks(places, list(map(as_text, result.group)), rotation=90 * (count > 6))
            ax.set(xlabel="group", ylabel=name)
        else:
            places = np.arange(0, count, count // _MOST_GROUPS + 1)
            shown = np.argsort(estimate)[places]
            ax.set(xlabel="groups, ranked by estimate", ylabel=name)
        ax.vlines(places, low[shown], high[shown], alpha=0.5, label=interval)
        ax.plot(places, estimate[shown], ".", color="C1", label="estimate")
    ax.legend()


def draw_permutation_test(result: "PermutationTestResult", ax: Axes) -> None:
    """The statistic over the splits, and where the data lie among them."""
    _histogram(result.null_distribution, ax)
    label = f"observed, p = {result.pvalue:.2g} ({result.alternative})"
    ax.axvline(without_unit(result.statistic), color="C1", label=label)
    ax.set(xlabel=axis_label("statistic", result.statistic), ylabel="splits")
    ax.legend()


def _histogram(values: Any, ax: Axes) -> None:
    values = without_unit(values)
    values = values[np.isfinite(values)]
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= _BINS:
        ax.vlines(distinct, 0, counts, linewidth=3)
    else:
        ax.hist(values, _BINS, histtype="stepfilled")
    ax.set_ylim(bottom=0)
