"""Figures of density estimates."""

from typing import TYPE_CHECKING

import numpy as np

from fastastro._core.units import with_unit, without_unit
from fastastro.density import DensityEstimate
from fastastro.density.grid import default_places, grid_axes, main_body
from fastastro.plot import axis_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_density(estimate: DensityEstimate, ax: "Axes") -> None:
    """A curve in one dimension; in more, a map of the density of the first two coordinates."""
    (_draw_curve if estimate._mixture.shape.dimensions == 1 else _draw_map)(estimate, ax)


def _draw_curve(estimate: DensityEstimate, ax: "Axes") -> None:
    (low,), (high,) = main_body(estimate._mixture)
    x = np.union1d(default_places(estimate._mixture).clip(low, high), np.linspace(low, high, 512))
    density = estimate.pdf(x)
    (curve,) = ax.plot(x, without_unit(density))
    ax.fill_between(x, without_unit(density), color=curve.get_color(), alpha=0.15, linewidth=0)
    ax.set(xlabel=axis_label("x", with_unit(x, estimate._unit)))
    ax.set(ylabel=axis_label("density", density))
    curve.sticky_edges.y.append(0)


def _draw_map(estimate: DensityEstimate, ax: "Axes") -> None:
    plane = estimate._mixture.first_two_axes()
    x, y = grid_axes(plane)
    places = np.stack(np.meshgrid(x, y), axis=-1)
    density = np.exp(plane.log_density(places.reshape(-1, 2))).reshape(len(y), len(x))
    mesh = ax.pcolormesh(x, y, density, cmap="magma_r", vmin=0, rasterized=True)
    ax.figure.colorbar(mesh, ax=ax, label="density")
    coordinate = with_unit(x, estimate._unit)
    ax.set(xlabel=axis_label("x0", coordinate), ylabel=axis_label("x1", coordinate))
