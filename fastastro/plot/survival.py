"""Figures of Kaplan-Meier estimates."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from fastastro._core.groups import OK
from fastastro._core.units import without_unit
from fastastro.plot import as_text, axis_label

if TYPE_CHECKING:
    from fastastro.survival import KaplanMeierResult

_MOST_CURVES = 10
_MOST_STEPS = 2000
_MOST_MARKERS = 200


def draw_kaplan_meier(result: "KaplanMeierResult", ax: Axes) -> None:
    """The cdf with its band, and an arrowhead at each limit; with groups, the largest ten."""
    if result.group is None:
        _draw_curve(result, ax, "Kaplan-Meier estimate")
        title = f"{result.confidence_level * 100:g}% band"
    else:
        good = np.flatnonzero(result.status == OK)
        shown = np.sort(good[np.argsort(-result.n[good], kind="stable")[:_MOST_CURVES]])
        for label in result.group[shown]:
            _draw_curve(result.curve(label), ax, as_text(label))
        title = f"Largest {len(shown)} of {len(good):,} groups" if len(shown) < len(good) else ""
    ax.set(xlabel=axis_label("Value", result.mean), ylabel="P(X ≤ value)", ylim=(-0.02, 1.02))
    if ax.get_legend_handles_labels()[0]:
        ax.legend(title=title, loc="upper left")


def _draw_curve(result: "KaplanMeierResult", ax: Axes, label: str) -> None:
    table = result.to_table()
    value = np.asarray(without_unit(table["value"]))
    # Even steps in rank follow the body of a long curve, and even steps in value its tails.
    even = np.linspace(value[0], value[-1], _MOST_STEPS)
    margin = 0.03 * (np.ptp(value) or abs(value[0]) or 1)
    ends = [value[0] - margin, value[-1] + margin]
    x = np.unique(np.concatenate([_thinned(value, _MOST_STEPS), even, ends]))
    (line,) = ax.step(x, result.cdf(x), where="post", label=label)
    colour = line.get_color()
    ax.fill_between(x, *result.band(x), step="post", color=colour, alpha=0.2, linewidth=0)
    limits = _thinned(value[table["n_limits"] > 0], _MOST_MARKERS)
    marker = "<" if result.limits == "upper" else ">"
    ax.plot(limits, result.cdf(limits), marker, color=colour, markersize=4)


def _thinned(values: np.ndarray, most: int) -> np.ndarray:
    return values[:: len(values) // most + 1]
