"""The arrival times of a table's photons, in seconds, with what its header says about them."""

import math
import re
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import fastastro as fa
from fastastro._core.units import unit_of
from fastastro.cli.sample import Sample

if TYPE_CHECKING:
    from fastastro.catalog.events import Timing

_DAY = 86400
_UNLIKELY = 1e-6  # the chance of so many photons in a row failing a cut on something else


class Arrivals:
    """Times in seconds since a whole number just before them, so that no digit is lost.

    What the user gives and is shown is on the file's own clock: its times plus TIMEZERO.
    """

    def __init__(self, sample: Sample, extension: str | None, unit: str | None) -> None:
        from astropy.table import MaskedColumn

        name, column = sample.names["time"], sample["time"]
        self.path, self.timing = sample.files[0], _timing(sample.files, name, extension)
        usual = "d" if "jd" in name.lower() else self.timing.unit or "s"
        self._scale = _seconds_in(unit or unit_of(column) or usual, name)
        stored = np.ma.array(np.asarray(column), mask=np.ma.getmaskarray(column))
        self._name, self._stored = name, stored
        self._start = math.floor(stored.min())
        self.duration = float(stored.max() - stored.min()) * self._scale
        self.t = MaskedColumn(self._seconds(stored), unit="s")

    def _seconds(self, stored: Any) -> Any:
        return (stored - self._start) * self._scale

    def good_times(self) -> np.ndarray | None:
        """The file's good-time intervals."""
        if self.timing.good_times is None:
            return None
        edges = self._seconds(self.timing.good_times)
        if edges.max() < self.t.min() or edges.min() > self.t.max():
            raise fa.InputError(
                f"the good-time intervals of {self.path} miss all its photons; mend them, "
                "or add --ignore-gti"
            )
        return edges

    def read_epoch(self, epoch: str | None, epoch_mjd: str | None) -> float | None:
        """The epoch that one of the two options gives."""
        if epoch is not None and epoch_mjd is not None:
            raise fa.InputError("give either --epoch or --epoch-mjd")
        if epoch is not None:
            return float(self._seconds(_exact("--epoch", epoch) - self.timing.zero))
        if epoch_mjd is None:
            return None
        if self.timing.reference_mjd is None:
            raise fa.InputError(
                f"--epoch-mjd needs an MJDREF, which {self.path} lacks; give --epoch, "
                "in the numbers of the time column"
            )
        days = _exact("--epoch-mjd", epoch_mjd) - self.timing.reference_mjd
        return float(self._seconds(days * _DAY / Fraction(self._scale) - self.timing.zero))

    def show_epoch(self, seconds: float) -> dict[str, float]:
        """An epoch as the two options would give it."""
        epoch = Fraction(seconds) / Fraction(self._scale) + self._start + self.timing.zero
        if self.timing.reference_mjd is None:
            return {"epoch": float(epoch)}
        mjd = self.timing.reference_mjd + epoch * Fraction(self._scale) / _DAY
        return {"epoch": float(epoch), "epoch_mjd": float(mjd)}

    def require_barycentre(self) -> None:
        """Refuse times that the header places elsewhere."""
        if self.timing.barycentred is False:
            raise fa.InputError(
                f"the times in {self.path} are not barycentred ({self.timing.place}), which "
                "smears a pulse away; barycentre them, name a column of phases with --phase, "
                "or add --allow-unbarycentred"
            )

    def require_no_hole(self, where: str) -> None:
        """Refuse a condition that cuts out a stretch of time which the good times still count."""
        if not re.search(rf"(?<!\w){re.escape(self._name)}(?!\w)", where, re.IGNORECASE):
            return
        kept = np.flatnonzero(~np.ma.getmaskarray(self._stored)[np.argsort(self._stored.data)])
        longest = np.diff(kept).max(initial=1) - 1
        share_cut = 1 - len(kept) / (kept[-1] - kept[0] + 1)
        if longest and len(kept) * share_cut**longest < _UNLIKELY:
            raise fa.InputError(
                "--where cuts a stretch out of the middle of the times, whose edges would pass "
                "for a pulse; take it out of the file's good times instead"
            )

    def require_resolution(self, frequency: float, harmonics: int) -> None:
        """Refuse frequencies at which the steps of the clock would pass for a pulse."""
        step = (self.timing.resolution or 0) * self._scale
        if frequency * max(harmonics, 2) * step >= 1:
            raise fa.InputError(
                f"the times in {self.path} come in steps of {step:g} s (TIMEDEL), which would "
                f"pass for a pulse; stay below {1 / (max(harmonics, 2) * step):.4g} Hz"
            )


def _timing(files: list[Path], column: str, extension: str | None) -> "Timing":
    """The clock that all the files keep, with the good times of all."""
    from fastastro.catalog.events import read_timing

    timings = [read_timing(file, column, extension) for file in files]
    clocks = [
        (each.unit, each.zero, each.reference_mjd, each.barycentred, each.good_times is None)
        for each in timings
    ]
    for file, clock in zip(files, clocks):
        if clock != clocks[0]:
            raise fa.InputError(
                f"{files[0]} and {file} differ in TIMEUNIT, TIMEZERO, MJDREF, TIMEREF or in having "
                "good times; merge them with the mission's tools first"
            )
    good = [each.good_times for each in timings if each.good_times is not None]
    return timings[0]._replace(
        resolution=max(each.resolution or 0 for each in timings),
        good_times=np.concatenate(good) if good else None,
    )


def _seconds_in(unit: Any, column: str) -> float:
    from astropy.units import Unit

    try:
        return float(Unit(unit).to("s"))
    except ValueError:
        raise fa.InputError(
            f"column {column!r} would be in {str(unit)!r}, which is no unit of time; "
            "give --time-unit s, d or the like"
        ) from None


def _exact(option: str, text: str) -> Fraction:
    try:
        if math.isfinite(float(text)):
            return Fraction(text)
    except ValueError:
        pass
    raise fa.InputError(f"{option} takes one finite number; got {text!r}")
