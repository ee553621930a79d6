"""Figures of Kaplan-Meier estimates."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from fastastro._core.errors import InputError
from fastastro._core.groups import OK
from fastastro._core.units import without_unit
from fastastro.plot import as_text, axis_label

if TYPE_CHECKING:
    from fastastro.survival import KaplanMeierResult

_MOST_CURVES = 10
_MOST_STEPS = 2000
_MOST_MARKERS = 25
_CROWDED = 0.01  # if half the values are under this share of the greatest, they span decades


def draw_kaplan_meier(result: "KaplanMeierResult", ax: Axes) -> None:
    """The cdf with its band, and arrowheads at limits; with groups, the largest ten."""
    title = None
    if result.group is None:
        line, band, markers = _draw_curve(result, ax)
        line.set_label("Kaplan-Meier estimate")
        band.set_label(f"{result.confidence_level * 100:g}% band")
        if result.n_limits:
            markers.set_label(f"{result.limits} limits")
    else:
        good = np.flatnonzero(result.status == OK)
        shown = np.sort(good[np.argsort(-result.n[good], kind="stable")[:_MOST_CURVES]])
        for label in result.group[shown]:
            _draw_curve(result.curve(label), ax)[0].set_label(as_text(label))
        if len(shown) < len(good):
            title = f"largest {len(shown)} of {len(good):,} groups"
    ax.set(xlabel=axis_label("value", result.mean), ylabel="P(X ≤ value)", ylim=(-0.02, 1.02))
    value = np.asarray(without_unit(result.value))
    if len(value) and value.min() > 0 and np.median(value) < _CROWDED * value.max():
        ax.set(xscale="log", xlim=(value.min() / 2, value.max() * 2))
    if ax.get_legend_handles_labels()[0]:
        ax.legend(title=title, loc="best")


def _draw_curve(result: "KaplanMeierResult", ax: Axes) -> tuple[Artist, Artist, Artist]:
    table = result.to_table()
    if not len(table):
        raise InputError(f"this group has no curve to draw: {result.status}")
    value = np.asarray(without_unit(table["value"]))
    # Even steps in rank follow the body of a long curve, and even steps in value its tails.
    even = np.linspace(value[0], value[-1], _MOST_STEPS)
    margin = 0.03 * (np.ptp(value) or abs(value[0]) or 1)
    ends = [value[0] - margin, np.nextafter(value[-1], np.inf), value[-1] + margin]
    x = np.unique(np.concatenate([_thinned(value, _MOST_STEPS), even, ends]))
    (line,) = ax.step(x, result.cdf(x), where="post")
    colour = line.get_color()
    band = ax.fill_between(x, *result.band(x), step="post", color=colour, alpha=0.2, linewidth=0)
    limits = _thinned(value[table["n_limits"] > 0], _MOST_MARKERS)
    marker = "<" if result.limits == "upper" else ">"
    (markers,) = ax.plot(limits, result.cdf(limits), marker, color=colour, fillstyle="none")
    return line, band, markers


def _thinned(values: np.ndarray, most: int) -> np.ndarray:
    return values[:: len(values) // most + 1]
