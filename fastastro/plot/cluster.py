"""Figures of clusters."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from fastastro._core.units import without_unit
from fastastro.plot import axis_label

if TYPE_CHECKING:
    from fastastro.cluster import DBSCANResult

_COLORS = np.delete(colormaps["tab10"](np.arange(10)), 7, axis=0)  # grey is kept for the noise


def draw_clusters(result: "DBSCANResult", ax: Axes) -> None:
    """The first two coordinates, coloured by cluster; points on a line against their label."""
    keep = result._rows.keep
    labels = result.labels if keep is None else result.labels[keep]
    (x_name, x), (y_name, y), *_ = [*result._axes.items(), ("cluster", labels)]
    if x_name == "RA":
        x = sky_axes(ax, x)
    else:
        ax.set(xlabel=axis_label(x_name, x), ylabel=axis_label(y_name, y))
    if y is labels:
        ax.locator_params("y", integer=True)
    x, y = without_unit(x), without_unit(y)

    # One line of markers a colour is much faster to draw than a scatter of many colours.
    size = np.clip(150 / np.sqrt(len(labels) + 1), 0.5, 5)
    shade = np.where(labels < 0, 0, 1 + labels % len(_COLORS))
    for number, color in enumerate(["0.75", *_COLORS]):
        chosen = shade == number
        ax.plot(x[chosen], y[chosen], "o", color=color, markersize=size, mew=0, rasterized=True)
    plural = "" if result.n_clusters == 1 else "s"
    ax.set_title(
        f"{result.n_clusters:,} cluster{plural}; {np.count_nonzero(labels < 0):,} "
        f"of {len(labels):,} points are noise"
    )


def sky_axes(ax: Axes, ra: np.ndarray) -> np.ndarray:
    """Label the axes, with east to the left, and give the x at which to draw each RA."""
    ax.set(xlabel="RA [deg]", ylabel="Dec [deg]")
    ax.xaxis.set_major_formatter(lambda ra, _: f"{ra % 360:.10g}")
    ax.xaxis.set_inverted(True)
    return _unbroken(ra)


def _unbroken(ra: np.ndarray) -> np.ndarray:
    """RA cut at 0° or at 180°, whichever keeps the field in one piece."""
    usual, centered = ra % 360, (ra + 180) % 360 - 180
    return centered if len(ra) and np.ptp(centered) < np.ptp(usual) - 1 else usual
