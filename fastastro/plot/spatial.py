"""Figures of pair counts and correlation functions."""

from typing import TYPE_CHECKING, Any

import numpy as np

from fastastro._core.units import unit_of, without_unit
from fastastro.plot import axis_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fastastro.spatial import CorrelationFunction, PairCounts, PairsWithin


def draw_pair_counts(result: "PairCounts", ax: "Axes") -> None:
    """The weighted counts as steps."""
    weighted = without_unit(result.weighted)
    ax.stairs(weighted, without_unit(result.edges), baseline=None)
    if _label_separations(ax, result.edges, result.angular) and weighted.any():
        ax.set_yscale("log")
    plain = np.array_equal(weighted, result.counts)
    ax.set_ylabel(axis_label("pairs" if plain else "weighted pairs", result.weighted))


def draw_pairs_within(result: "PairsWithin", ax: "Axes") -> None:
    """The weighted counts on logarithmic axes, whose slope is the correlation dimension."""
    order = np.argsort(without_unit(result.radii))
    radii, weighted = without_unit(result.radii)[order], without_unit(result.weighted)[order]
    ax.plot(radii, weighted, marker="o" if len(radii) <= 30 else "", markersize=4)
    if radii[0] > 0 and weighted.min() >= 0 and weighted.any():
        ax.set_xscale("log")
        ax.set_yscale("log", nonpositive="mask")
    name = "pairs" if np.array_equal(weighted, result.counts[order]) else "weighted pairs"
    name += " within r" if result.cumulative else " in the shell up to r"
    ax.set(xlabel=axis_label("radius r", result.radii), ylabel=axis_label(name, result.weighted))


def draw_correlation(result: "CorrelationFunction", ax: "Axes") -> None:
    """The correlation at the middle of each bin. Logarithmic axes still show values under zero."""
    edges, xi = without_unit(result.edges), result.xi
    logarithmic = _label_separations(ax, result.edges, result.angular)
    middles = np.sqrt(edges[:-1] * edges[1:]) if logarithmic else (edges[:-1] + edges[1:]) / 2
    if logarithmic and (xi > 0).any() and not (xi <= 0).any():
        ax.set_yscale("log")
    else:
        if logarithmic and (xi < 0).any():  # the axis is linear as far as the negative values go
            linear_to = 10 ** np.ceil(np.log10(-np.nanmin(xi)))
            if np.nanmax(xi) > linear_to:
                ax.set_yscale("symlog", linthresh=linear_to)
        ax.axhline(0, color="0.7", linewidth=0.8)
    ax.plot(middles, xi, marker="o", markersize=4)
    ax.set_ylabel("w(θ)" if result.angular else "ξ(r)")


def _label_separations(ax: "Axes", edges: Any, angular: bool) -> bool:
    """Set up the x axis, and say whether it is logarithmic, as it is for bins that widen."""
    label = axis_label("separation θ" if angular else "separation r", edges)
    ax.set_xlabel(f"{label} [deg]" if angular and unit_of(edges) is None else label)
    values = without_unit(edges)
    logarithmic = bool(values[0] > 0 and values[-1] - values[-2] > 3 * (values[1] - values[0]))
    if logarithmic:
        ax.set_xscale("log")
    return logarithmic
