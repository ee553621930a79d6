"""Figures of folded light curves, and of the models fitted to them."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.collections import LineCollection

from fastastro._core.units import unit_of, unit_power, without_unit
from fastastro.plot import as_text, axis_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fastastro.timeseries import FoldedCurve, FourierFit

_MOST_ERROR_BARS = 5000  # more would only blot out the points
_MOST_IN_LEGEND = 10
_CURVE_PHASES = np.linspace(0, 2, 1001)


def folded(result: "FoldedCurve", ax: "Axes") -> None:
    """Values against phase, over two cycles, so that no feature is cut by the edge."""
    y, is_used = without_unit(result.y), np.isfinite(result.phase)
    has_bars = result.dy is not None and is_used.sum() <= _MOST_ERROR_BARS
    labels = [None] if result.band is None else np.unique(result.band[is_used])
    for index, label in enumerate(labels):
        rows = np.tile(np.flatnonzero(is_used & (result.band == label)), 2)
        phase = result.phase[rows] + np.repeat([0, 1], len(rows) // 2)
        style: dict[str, Any] = {"color": f"C{index}", "rasterized": True}
        ax.plot(phase, y[rows], ".", markersize=4, label=as_text(label), **style)
        if has_bars:  # they do not set the limits, or one huge error would flatten the curve
            ends = y[rows] + np.outer([-1, 1], without_unit(result.dy)[rows])
            segments = list(np.stack([np.tile(phase, (2, 1)), ends]).T)
            ax.add_collection(LineCollection(segments, linewidth=0.6, alpha=0.4, **style), False)
    ax.set(
        xlim=(0, 2),
        xlabel=f"phase (period {result.period:.8g})",
        ylabel=axis_label("value", result.y),
    )
    if str(unit_power(unit_of(result.y), 1)) in ("mag", "mmag"):
        ax.yaxis.set_inverted(True)
    if result.band is not None and len(labels) <= _MOST_IN_LEGEND:
        ax.legend(title="band", loc="upper left", bbox_to_anchor=(1, 1))


def fit(result: "FourierFit", ax: "Axes") -> None:
    """The model of each band over its folded points."""
    folded(result.fold(), ax)
    for index, label in enumerate([None] if result.band is None else result.band):
        model = without_unit(result.at_phase(_CURVE_PHASES, label))
        ax.plot(_CURVE_PHASES, model, color="k" if label is None else f"C{index}", linewidth=1)
