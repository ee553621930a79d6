"""The test for multimodality, and Silverman's critical bandwidth."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import fft

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.options import fraction, one_of, whole_number
from fastastro._core.parallel import run_chunks, spans
from fastastro._core.results import PlottableResult
from fastastro._core.seeds import draw_seeds
from fastastro._core.units import unit_power, with_unit
from fastastro.inference.dip import dip
from fastastro.inference.rounding import refuse_few, undo_rounding

_CELLS = 12  # to a bandwidth
_MARGIN = 14 * _CELLS  # beyond the range searched, for the smoothing of a smoothed sample
_NARROWEST = 2.0**-12  # bandwidth, as a share of that range
_CELLS_A_CHUNK = 1 << 16


@dataclass(frozen=True, eq=False, repr=False)
class MultimodalityResult(PlottableResult):
    """The result of `multimodality_test`.

    Attributes
    ----------
    method : str
    statistic : float or Quantity
        The dip; or for Silverman's test, ``bandwidth``.
    pvalue, log_pvalue : float
        Small if there are more. Never below ``1 / (n_resamples + 1)``.
    modes : int
    bandwidth : float or Quantity
        The critical one: the narrowest Gaussian kernel that leaves at most ``modes`` modes.
    searched : tuple
        The range in which a dip counts towards ``bandwidth``.
    resolution : float or Quantity
        The step of rounding that was allowed for, or 0.
    n, n_resamples : int
    """

    method: str
    statistic: Any
    pvalue: float
    log_pvalue: float
    modes: int
    bandwidth: Any
    searched: tuple[Any, Any]
    resolution: Any
    n: int
    n_resamples: int
    _values: np.ndarray = field(repr=False)

    _drawn_by = "goodness.draw_modes"

    def _columns(self) -> dict[str, Any]:
        return self._named(
            "statistic", "pvalue", "log_pvalue", "modes", "bandwidth", "n", "n_resamples"
        )


class Grid(NamedTuple):
    """Cells a fixed share of a bandwidth wide, about the searched range from 0 to 1."""

    bandwidth: float

    @property
    def inner(self) -> int:
        return math.ceil(_CELLS / self.bandwidth)

    @property
    def size(self) -> int:
        return fft.next_fast_len(self.inner + 2 * _MARGIN + 2, real=True)

    def bin(self, z: np.ndarray) -> np.ndarray:
        """Share each value between its two cells. Those beyond the margins have no say."""
        place = z * self.inner + _MARGIN
        place = place[(place >= 0) & (place < self.size - 1)]
        cell = place.astype(int)
        upper = np.bincount(cell, place - cell, self.size)
        return np.bincount(cell, minlength=self.size) - upper + np.roll(upper, 1)

    def smooth(self, spectra: np.ndarray, widening: float = 1.0, order: int = 0) -> np.ndarray:
        """The kernel estimate, or its slope, from the transforms of counts."""
        wave = 2 * np.pi * fft.rfftfreq(self.size)
        kernel = np.exp(-0.5 * (wave * widening * self.bandwidth * self.inner) ** 2)
        return fft.irfft(spectra * (kernel * (1j * wave) ** order), self.size)

    def dips(self, spectra: np.ndarray, widening: float = 1.0) -> np.ndarray:
        """How often each estimate turns from falling to rising."""
        slope = self.smooth(spectra, widening, order=1)[:, _MARGIN : _MARGIN + self.inner + 1]
        # Across an empty gap the slope is rounding noise, which must not count as many dips.
        rising = slope > 1e-13 * spectra[:, :1].real
        return np.count_nonzero(rising[:, 1:] > rising[:, :-1], axis=1)


def multimodality_test(
    values: Any,
    *,
    modes: int = 1,
    method: str = "dip",
    trim: float = 0.05,
    resolution: Any = "auto",
    n_resamples: int = 999,
    rng: Any = None,
    nan_policy: inputs.NanPolicy = "raise",
    workers: int | None = None,
) -> MultimodalityResult:
    """Test whether a distribution has more than ``modes`` modes.

    Parameters
    ----------
    values : array_like
    modes : int
        The most that the null hypothesis allows.
    method : {"dip", "silverman"}
        "dip" tests the distance from the sample's cdf to the nearest with ``modes`` modes, and
        holds its level whatever the shape of the peaks. "silverman" tests the critical bandwidth,
        with Hall and York's calibration for one mode. It finds shallower dips, but assumes rounded
        peaks, and takes a flat top for several.
    trim : float
        Dips among this share of the values at either end do not count towards the critical
        bandwidth, or every straggler in a tail would be a mode.
    resolution : "auto" or float
        As in `distribution_test`.
    n_resamples : int
    rng : int or numpy.random.Generator, optional
    nan_policy : {"raise", "omit"}
    workers : int, optional
        The number of threads; by default, one a core.

    Returns
    -------
    MultimodalityResult

    References
    ----------
    Silverman 1981, JRSS B 43, 97. Hall & York 2001, Statistica Sinica 11, 515.
    Hartigan & Hartigan 1985, Ann. Stat. 13, 70.
    """
    one_of("method", method, ("dip", "silverman"))
    modes = whole_number("modes", modes, most=20)
    n_resamples = whole_number("n_resamples", n_resamples, most=10**6)
    if fraction("trim", trim) > 0.4:
        raise InputError(f"trim must be at most 0.4, such as 0.05; got {trim}")
    seed = int(draw_seeds(rng, 1)[0])
    column = inputs.numbers("values", values)
    rows = inputs.usable_rows(column, nan_policy=nan_policy)
    rows.refuse_huge(column)
    x = np.sort(rows.take(column))
    refuse_few("values", x, 10 * modes)
    x, rounding = undo_rounding(x, resolution, column.unit)
    x = rounding.spread(x)
    low, high = np.quantile(x, [trim, 1 - trim]).tolist()
    if low == high:
        raise InputError("values is constant but for its tails; give a smaller trim")
    z = (x - low) / (high - low)
    grid = Grid(_critical_bandwidth(z, modes))
    step_unit = unit_power(column.unit, 1)
    bandwidth = with_unit(grid.bandwidth * (high - low), step_unit)
    if method == "silverman":
        statistic, pvalue = bandwidth, _silverman(grid, z, modes, n_resamples, seed, workers)
    else:
        statistic, pvalue = dip(np.sort(z), modes, n_resamples, seed, workers)
    return MultimodalityResult(
        method=method,
        statistic=statistic,
        pvalue=pvalue,
        log_pvalue=math.log(pvalue),
        modes=modes,
        bandwidth=bandwidth,
        searched=(with_unit(low, column.unit), with_unit(high, column.unit)),
        resolution=with_unit(rounding.step, step_unit),
        n=len(x),
        n_resamples=n_resamples,
        _values=x,
    )


def _critical_bandwidth(z: np.ndarray, modes: int) -> float:
    def has_more(bandwidth: float) -> bool:
        grid = Grid(bandwidth)
        return bool(grid.dips(fft.rfft(grid.bin(z))[np.newaxis])[0] >= modes)

    # From above, since a dip may leave the searched range as the kernel narrows.
    wide, narrow = 2.0, 1.6
    while not has_more(narrow):
        if narrow < _NARROWEST:
            return narrow
        wide, narrow = narrow, narrow * 0.8
    for _ in range(12):
        middle = (wide + narrow) / 2
        wide, narrow = (wide, middle) if has_more(middle) else (middle, narrow)
    return wide


def _silverman(
    grid: Grid, z: np.ndarray, modes: int, n_resamples: int, seed: int, workers: int | None
) -> float:
    """The least level at which few enough resamples have more modes, at that level's widening.

    Resamples come from the critical estimate, as counts in cells, so their cost is free of n.
    """
    if grid.bandwidth < _NARROWEST:
        return 1.0
    chances = grid.smooth(fft.rfft(grid.bin(z))) / len(z)
    chances[chances < 1e-12] = 0  # rounding noise, which would use up random numbers erratically
    chances = np.append(chances * (1 - 1e-10), 0)  # the last cell takes all beyond the margins
    widenings = np.linspace(_hall_york(1), _hall_york(0), 9) if modes == 1 else np.ones(1)

    def count(span: tuple[int, int]) -> list[int]:
        generator = np.random.default_rng([seed, span[0]])
        spectra = fft.rfft(generator.multinomial(len(z), chances, span[1] - span[0])[:, :-1])
        found = []
        for widening in widenings:  # ascending, so a resample that has dropped out stays out
            spectra = spectra[grid.dips(spectra, widening) >= modes]
            found.append(len(spectra))
        return found

    chunks = spans(n_resamples, _CELLS_A_CHUNK // grid.size + 1)
    beyond = (np.sum(run_chunks(count, chunks, workers, "Resampling"), 0) + 1) / (n_resamples + 1)
    pvalue = 0.0
    for _ in range(200):  # climbs to the least fixed point
        pvalue = float(np.interp(_hall_york(pvalue), widenings, beyond))
    return pvalue


def _hall_york(level: Any) -> Any:
    """The factor on the critical bandwidth that gives a test this level."""
    above = np.polyval([0.94029, -1.59914, 0.17695, 0.48971], level)
    return above / np.polyval([1, -1.77793, 0.36162, 0.42423], level)
