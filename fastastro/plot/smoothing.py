"""Figures of smooth curves."""

from typing import TYPE_CHECKING

import numpy as np

from fastastro._core.units import with_unit, without_unit
from fastastro.plot import axis_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fastastro.regression.smoothing import SmoothCurve

_STEPS = 1000


def draw_smooth_curve(curve: "SmoothCurve", ax: "Axes") -> None:
    """The points, and the curve with its 95% band."""
    scatter = curve._smoother.scatter
    y = scatter.centre + scatter.scale * scatter.y
    size = np.clip(100 / np.sqrt(len(y)), 0.5, 4) ** 2
    ax.scatter(scatter.x, y, size, "0.55", linewidths=0, rasterized=True)
    ax.set_ylim(ax.get_ylim())  # across a gap the band can be far taller than the data
    some = scatter.sites[:: -(-len(scatter.sites) // (4 * _STEPS))]
    x = np.union1d(some, np.linspace(scatter.x[0], scatter.x[-1], _STEPS))
    width = (
        f"span {curve.width:.3g}" if curve.kernel == "tricube" else f"bandwidth {curve.width:.3g}"
    )
    (line,) = ax.plot(x, without_unit(curve.predict(x)), label=f"degree {curve.degree}, {width}")
    low, high = map(without_unit, curve.band(x))
    ax.fill_between(x, low, high, color=line.get_color(), alpha=0.3, lw=0, label="95% band")
    ax.set(
        xlabel=axis_label("x", with_unit(x, scatter.x_unit)), ylabel=axis_label("y", curve.fitted)
    )
    ax.legend(loc="upper right")
