"""A pulsar's rotation, as a Taylor series about an epoch."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro._kernels.events.fold import fold
from fastastro.timeseries.events.clock import Instants

_FEWEST_CYCLES = 1e-6  # fewer would leave the phases too few digits to be told apart
_MOST_CYCLES = 1e15  # beyond this a float64 frequency does not fix the phase


class Spin(NamedTuple):
    """The frequency and its two derivatives. Times are counted from their epoch."""

    frequency: float
    fdot: float = 0.0
    fddot: float = 0.0

    def phases(self, elapsed: Instants) -> np.ndarray:
        """The fraction of a turn at each time."""
        phase = np.empty(len(elapsed.coarse))
        fold(elapsed.coarse, elapsed.fine, (self.frequency, self.fdot, self.fddot), phase)
        return phase

    def drift(self, elapsed: Any) -> Any:
        """How far the frequency has moved since the epoch."""
        return (self.fdot + self.fddot / 2 * elapsed) * elapsed

    def frequency_range(self, first: float, last: float) -> tuple[float, float]:
        """The lowest and the highest frequency between two times."""
        turning = np.clip(-self.fdot / self.fddot, first, last) if self.fddot else first
        frequency = self.frequency + self.drift(np.array([first, turning, last]))
        return frequency.min(), frequency.max()

    def check(self, first: float, last: float) -> None:
        """Refuse a rotation that stops between two times, or is too slow or fast to follow."""
        if self.frequency <= 0:
            raise InputError(f"frequency must be above zero; got {self.frequency:g}")
        with np.errstate(over="ignore", invalid="ignore"):
            lowest, highest = map(float, self.frequency_range(first, last))
        farthest = float(max(abs(first), abs(last)))
        if float(self.frequency) * farthest > _MOST_CYCLES:
            raise InputError(
                f"frequency of {self.frequency:.3g} makes too many cycles from the epoch to keep "
                "their phase; give it in cycles per unit of the times, and the epoch on their clock"
            )
        if lowest <= 0 or not highest * farthest <= _MOST_CYCLES:
            raise InputError(
                f"fdot and fddot take the frequency from {self.frequency:.6g} to "
                f"{lowest if lowest <= 0 else highest:.6g} during the observation; check them, "
                "and that epoch is on the clock of the times"
            )
        if lowest * (last - first) < _FEWEST_CYCLES:
            raise InputError(
                f"frequency goes down to {lowest:.3g}, at which the phase hardly moves during the "
                "observation; give a higher one, in cycles per unit of the times"
            )
