"""The best period of every object in a survey."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.groups import NOT_FINITE, OK, Groups, grouped_rows
from fastastro._core.inputs import NanPolicy
from fastastro._core.parallel import run_chunks, spans, thread_count
from fastastro._core.results import PlottableResult
from fastastro._core.units import with_unit
from fastastro.timeseries.curves import CurveError, make_curve, read_columns
from fastastro.timeseries.false_alarm import log_false_alarm
from fastastro.timeseries.grids import Search, read_search
from fastastro.timeseries.peaks import highest_peaks, period_of, ranked
from fastastro.timeseries.spectrum import Scratch, Spectrum

_SEGMENT = 2**22  # the most of one spectrum that is held at a time
_CURVES_A_CHUNK = 8
_LONG_CURVE_COST = 3e7  # nanoseconds, roughly
_PYTHON_COST = 6e4  # of each curve, spent holding the GIL
_SAMPLED_CURVES = 16


@dataclass(frozen=True, eq=False, repr=False)
class Periods(PlottableResult):
    """The result of `find_periods`: one row an object, in ascending order of id.

    Attributes
    ----------
    id : ndarray
    period, power, false_alarm_probability : ndarray
        Of the highest peak, in the standard normalisation. NaN unless the status is "ok".
    n_points : ndarray
        The rows used.
    status : ndarray
        "ok", or why the object has no period.
    """

    id: np.ndarray
    period: Any
    power: np.ndarray
    false_alarm_probability: np.ndarray
    n_points: np.ndarray
    status: np.ndarray

    _drawn_by = "timeseries.periods"

    def _columns(self) -> dict[str, Any]:
        return vars(self)


def find_periods(
    ids: Any,
    t: Any,
    y: Any,
    dy: Any = None,
    *,
    frequency: Any = None,
    min_period: Any = None,
    max_period: Any = None,
    refine: bool = True,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Periods:
    """The highest Lomb-Scargle peak of each of many light curves, without keeping their spectra.

    Each object gets the answer that `lomb_scargle` gives for its rows alone. Where that would
    raise an error, it gets a status, and the others go on.

    Parameters
    ----------
    ids : array_like
        The object of each row: integers or text, in any order.
    t, y, dy : array_like
        Times, values and, optionally, their errors.
    frequency : array_like, optional
        One grid for all, in cycles per unit of ``t``. By default each object gets a grid from its
        own sampling, and its peak is polished.
    min_period, max_period : float, optional
        Limits for those automatic grids.
    refine : bool
        False asks for the highest peak as it stands, which so far is also what True gives.
    nan_policy : {"raise", "omit"}
        Whether a NaN or an infinity gives its object a status, or only drops its row.
    workers : int, optional
        Threads; by default the cores that this process may use.

    Returns
    -------
    Periods

    References
    ----------
    Zechmeister & Kürster 2009, A&A 496, 577; Baluev 2008, MNRAS 385, 1279.
    """
    times, values, errors = read_columns(t, y, dy)
    search = read_search(frequency, min_period, max_period, times.unit)
    groups = grouped_rows(inputs.labels("ids", ids), times, values, errors, nan_policy=nan_policy)
    survey = _Survey(groups, search, groups.take(times), groups.take(values), groups.take(errors))
    survey.run(thread_count(workers))
    return Periods(
        id=groups.labels,
        period=with_unit(period_of(survey.frequency), times.unit),
        power=survey.power,
        false_alarm_probability=np.exp(log_false_alarm(survey.power, groups.sizes, survey.reach)),
        n_points=groups.sizes,
        status=survey.status.astype(str),
    )


class _Survey:
    """The curves of a catalog, and their answers as threads fill them in."""

    def __init__(
        self, groups: Groups, search: Search, t: np.ndarray, y: np.ndarray, dy: np.ndarray | None
    ) -> None:
        self.groups, self.search = groups, search
        self.t, self.y, self.dy = t, y, dy
        self.frequency, self.power, self.reach = np.full((3, len(groups)), np.nan)
        self.status = np.full(len(groups), OK, object)
        self.status[groups.spoiled] = NOT_FINITE
        self.scratch = Scratch()

    def run(self, workers: int) -> None:
        """Threads share out the short curves, and then work together on each long one."""
        stars = np.flatnonzero(~self.groups.spoiled)
        put_off: list[int] = []

        def solve_short(span: tuple[int, int]) -> None:
            for star in stars[slice(*span)].tolist():
                if spectrum := self._spectrum(star, 1):
                    if spectrum.cost < _LONG_CURVE_COST:
                        self._record_peak(star, spectrum)
                    else:
                        put_off.append(star)

        def solve_long(star: int) -> None:
            if spectrum := self._spectrum(star, workers):
                self._record_peak(star, spectrum)

        threads = min(workers, self._useful_threads(stars))
        run_chunks(solve_short, spans(len(stars), _CURVES_A_CHUNK), threads, "Periods")
        run_chunks(solve_long, put_off, 1, "Long curves")

    def _useful_threads(self, stars: np.ndarray) -> int:
        """How many threads a sample of the curves would keep busy. More would fight for the GIL."""
        sample = stars[:: len(stars) // _SAMPLED_CURVES + 1].tolist()
        costs = [spectrum.cost for star in sample if (spectrum := self._spectrum(star, 1))]
        return 1 + int(sum(costs) / max(len(costs), 1) / _PYTHON_COST)

    def _spectrum(self, star: int, workers: int) -> Spectrum | None:
        """The star's spectrum, not yet computed; or None, after recording why it has none."""
        rows = slice(self.groups.offsets[star], self.groups.offsets[star + 1])
        t = self.t[rows]
        try:
            curve = make_curve(t, self.y[rows], None if self.dy is None else self.dy[rows])
            return Spectrum(curve, self.search.grid_for(t, curve), self.scratch, workers)
        except CurveError as error:
            self.status[star] = error.status
            return None

    def _record_peak(self, star: int, spectrum: Spectrum) -> None:
        curve, grid, found = spectrum.curve, spectrum.grid, []
        for start, stop in spans(grid.size, _SEGMENT):
            power = spectrum.between(start, stop)
            found.append(highest_peaks(curve, grid, power, spectrum.workers, start=start))
        frequency, power = ranked(*map(np.concatenate, zip(*found)))
        self.frequency[star], self.power[star] = frequency[0], power[0]
        self.reach[star] = grid.highest * curve.spread
