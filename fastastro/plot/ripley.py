"""Figures of Ripley's K."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from fastastro._core.units import without_unit
from fastastro.plot import axis_label

if TYPE_CHECKING:
    from fastastro.spatial import RipleyK


def draw_ripley_k(result: "RipleyK", ax: Axes) -> None:
    """L(r) - r, which is above zero for clustered points and below it for regular ones."""
    radii, excess = without_unit(result.radii), without_unit(result.l - result.radii)
    order = np.argsort(radii)
    name = "no" if result.correction == "none" else result.correction
    marker = "o" if len(radii) <= 30 else ""
    ax.plot(radii[order], excess[order], marker=marker, markersize=4, label=f"{name} correction")
    ax.axhline(0, color="0.5", linestyle="--", linewidth=1)
    ax.set(xlabel=axis_label("radius r", result.radii), ylabel=axis_label("L(r) − r", result.l))
    ax.legend()
