"""The figure of a survey's periods."""

from typing import TYPE_CHECKING

import numpy as np

from fastastro._core.groups import OK
from fastastro._core.units import without_unit
from fastastro.plot import axis_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fastastro.timeseries import Periods

_SIGNIFICANT = 0.01


def periods(result: "Periods", ax: "Axes") -> None:
    """Each object's power against its period. Pile-ups at one period betray aliases."""
    period = without_unit(result.period)
    significant = result.false_alarm_probability < _SIGNIFICANT
    for chosen, color, name in (
        (significant, "C0", f"false-alarm probability < {_SIGNIFICANT}"),
        (~significant & (result.status == OK), "0.6", "not significant"),
    ):
        label = f"{name} ({np.count_nonzero(chosen):,})"
        ax.plot(
            period[chosen], result.power[chosen], ".", color=color, label=label, rasterized=True
        )
    ax.set(xscale="log", xlabel=axis_label("period", result.period), ylabel="power")
    ax.set_ylim(0, 1.19 * np.fmax.reduce(result.power, initial=1))  # room for the legend
    ax.legend(loc="upper right")
