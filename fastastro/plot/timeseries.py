"""Figures of periodograms and of spectral windows."""

from typing import TYPE_CHECKING

import numpy as np

from fastastro._core.units import without_unit
from fastastro.plot import axis_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fastastro.timeseries import Periodogram, WindowFunction

_MOST_VERTICES = 20_000


def periodogram(result: "Periodogram", ax: "Axes") -> None:
    """Power against frequency, with the best peak marked."""
    _spectrum(result, result.statistic, ax)
    ax.plot(
        1 / without_unit(result.best_period),
        without_unit(result.best_power),
        "o",
        fillstyle="none",
        label=f"period {result.best_period:.7g}",
    )
    ax.margins(y=0.15)  # room for the legend
    ax.set_ylim(bottom=0)
    dips = result.best_power < np.median(result.power)
    ax.legend(loc="lower right" if dips else "upper right")


def window(result: "WindowFunction", ax: "Axes") -> None:
    """The window's power against frequency."""
    _spectrum(result, "window power", ax)
    ax.set_ylim(0, 1.05)


def _spectrum(result: "Periodogram | WindowFunction", name: str, ax: "Axes") -> None:
    frequency, power = np.atleast_1d(without_unit(result.frequency), without_unit(result.power))
    order = np.argsort(frequency, kind="stable")
    shown = order[_outline(power[order])]
    ax.plot(frequency[shown], power[shown], linewidth=0.6)
    ax.set(xlabel=axis_label("frequency", result.frequency), ylabel=axis_label(name, result.power))


def _outline(power: np.ndarray) -> np.ndarray:
    """The lowest and highest point of each short run: the same picture, from far fewer points."""
    run = 2 * len(power) // _MOST_VERTICES + 1
    runs = np.pad(power, (0, -len(power) % run), mode="edge").reshape(-1, run)
    starts = run * np.arange(len(runs))
    return np.union1d(starts + runs.argmin(axis=1), starts + runs.argmax(axis=1))
