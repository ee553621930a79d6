"""The spectral window, which shows what the sampling alone does to a periodogram."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.inputs import NanPolicy
from fastastro._core.parallel import spans
from fastastro._core.results import PlottableResult
from fastastro._core.units import unit_power, with_unit
from fastastro._kernels import nufft
from fastastro._kernels.lomb_scargle.curve import Curve
from fastastro._kernels.lomb_scargle.direct import direct_window
from fastastro._kernels.lomb_scargle.regular import Workspace
from fastastro.timeseries.curves import make_curve, read_errors, refuse_bad_errors
from fastastro.timeseries.grids import read_search
from fastastro.timeseries.sampling import highest_frequency
from fastastro.timeseries.spectrum import Spectrum


@dataclass(frozen=True, eq=False, repr=False)
class WindowFunction(PlottableResult):
    """The result of `window_function`.

    Attributes
    ----------
    frequency, power : ndarray
        The grid, in cycles per unit of time, and the window's power there, from 0 to 1.
    """

    frequency: Any
    power: Any

    _drawn_by = "timeseries.window"

    def _columns(self) -> dict[str, Any]:
        return vars(self)


def window_function(
    t: Any,
    dy: Any = None,
    *,
    frequency: Any = None,
    min_period: Any = None,
    max_period: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> WindowFunction:
    """The power of the spectral window, ``|Σ w exp(2πi f t)|²`` for weights that sum to 1.

    A peak of the window at ``g`` gives a true frequency ``f`` aliases at ``|f ± g|``.

    Parameters
    ----------
    t : array_like, Quantity or Time
        Times in any order, at least four of them different.
    dy : array_like, optional
        Errors, which weigh the points as in `lomb_scargle`.
    frequency, min_period, max_period : optional
        The grid, as in `lomb_scargle`. Without a ``min_period`` the automatic grid reaches twice
        as high, since that is where two of the periodogram's frequencies can be aliases.
    nan_policy : {"raise", "omit"}
        Whether a NaN or an infinity is an error, or drops its row.
    workers : int, optional
        Threads; by default the cores that this process may use.

    Returns
    -------
    WindowFunction

    References
    ----------
    Deeming 1975, Ap&SS 36, 137.
    """
    times = inputs.times("t", t)
    errors = read_errors(dy, len(times.values))
    search = read_search(frequency, min_period, max_period, times.unit)
    rows = inputs.usable_rows(times, errors, nan_policy=nan_policy)
    refuse_bad_errors(errors, rows)
    t = rows.take(times)
    curve = make_curve(t, t, rows.take(errors))  # the values play no part
    if search.grid is None and search.highest is None:
        search = search._replace(highest=2 * highest_frequency(t))
    grid = search.grid_for(t, curve)
    power = _WindowSpectrum(curve, grid, workers, "Window").between(0, grid.size)
    frequency = with_unit(grid.as_given(grid.frequencies()), unit_power(times.unit, -1))
    return WindowFunction(frequency, grid.as_given(np.minimum(power, 1)))


class _WindowSpectrum(Spectrum):
    """The window is one of the sums from which a sinusoid's power is made."""

    def fill_directly(self, frequency: np.ndarray, power: np.ndarray) -> None:
        direct_window(self.curve, frequency, power)

    def fill_blocks(
        self, part: Curve, first: float, step: float, work: Workspace, power: np.ndarray
    ) -> int:
        for start, stop in spans(len(power), work.plan.block):
            super().fill_blocks(part, first + start * step, step, work, power[start:stop])
            sums = nufft.all_sums(work.plan, work.window.out)[: stop - start]
            power[start:stop] = sums.real**2 + sums.imag**2
        return 0
