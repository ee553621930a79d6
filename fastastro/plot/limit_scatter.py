"""Figures of one variable against another, with arrows for limits."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path

from fastastro._core.units import with_unit
from fastastro.plot import axis_label, pvalue_text

if TYPE_CHECKING:
    from fastastro.survival.correlation import CensoredCorrelationResult
    from fastastro.survival.scatter import Scatter

_SYMBOLS = {"kendall": "Kendall's τ", "partial kendall": "partial τ", "spearman": "Spearman's ρ"}
# An arrow along the x axis, from the point itself.
_ARROW = np.array([[0, 0], [1, 0], [0.6, 0.25], [1, 0], [0.6, -0.25]])
_STROKES = [Path.MOVETO, Path.LINETO, Path.MOVETO, Path.LINETO, Path.LINETO]


def draw_correlation(result: "CensoredCorrelationResult", ax: Axes) -> None:
    """The data, under the test's verdict."""
    draw_points(result._scatter, ax)
    name = _SYMBOLS.get(result.method, "Cox's test: r")
    pvalue = pvalue_text(result.pvalue, result.pvalue_is_bound)
    ax.set_title(f"{name} = {result.coefficient:.2f}, {pvalue}")
    show_legend(result._scatter, ax)


def draw_points(scatter: "Scatter", ax: Axes, x_name: str = "x") -> None:
    """Dots for detections, and from each limit an arrow towards the true value."""
    x, y, _ = scatter
    right, up = (each.lower.astype(int) - each.upper for each in (x, y))
    size = 4 if len(up) < 300 else 2
    style: dict[str, Any]
    for way in sorted(set(zip(right.tolist(), up.tolist())), key=np.count_nonzero):
        chosen = (right == way[0]) & (up == way[1])
        if any(way):
            arrow = Path(_ARROW @ np.array([way, (-way[1], way[0])]), _STROKES)
            style = {"marker": arrow, "ms": 6 * size, "mew": size / 4, "c": "C1", "mfc": "none"}
        else:
            style = {"marker": "o", "ms": size, "c": "C0", "zorder": 2.1}
        ax.plot(x.values[chosen], y.values[chosen], ls="", label=_kind(*way), **style)
    ax.margins(0.08)
    ax.set(
        xlabel=axis_label(x_name, with_unit(x.values, x.unit)),
        ylabel=axis_label("y", with_unit(y.values, y.unit)),
    )


def show_legend(scatter: "Scatter", ax: Axes) -> None:
    """The legend, which says so if only some rows are drawn."""
    shown = len(scatter.y.values)
    title = f"{shown:,} of {scatter.n:,} rows" if shown < scatter.n else None
    ax.legend(title=title, loc="best", fontsize="small", markerscale=0.7, labelspacing=0.7)


def _kind(right: int, up: int) -> str:
    ways = (("x", right), ("y", up))
    limits = [f"{'lower' if way > 0 else 'upper'} limit in {name}" for name, way in ways if way]
    return ", ".join(limits) or "detection"
