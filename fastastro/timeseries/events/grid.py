"""The frequencies and derivatives that a search tries."""

import math
from typing import Any, NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro.timeseries.events.photons import Photons
from fastastro.timeseries.events.spin import Spin

MOST_TRIALS = 100_000_000
# Neighbouring trials differ by at most this many turns of the highest harmonic, across the data.
_TURNS_A_STEP = 1 / 4
_ROUNDINGS = 4  # how far a regular grid may stray from equal steps, in its last digit
_MOST_DRIFT = 0.5


class Axis(NamedTuple):
    """One axis as the user gave it: by its values, or by its limits."""

    name: str
    values: Any
    low: Any
    high: Any


class Grid(NamedTuple):
    """Every pair of these is a trial."""

    frequency: np.ndarray
    fdot: np.ndarray
    fddot: float

    @property
    def step(self) -> float:
        """The spacing of the frequencies if they ascend in equal steps, and otherwise 0."""
        first, last, size = self.frequency[0], self.frequency[-1], len(self.frequency)
        stray = np.abs(np.linspace(first, last, size) - self.frequency).max()
        regular = last > first and stray <= _ROUNDINGS * math.ulp(last)
        return float(last - first) / (size - 1) if regular else 0.0

    def check(self, first: float, last: float) -> None:
        """Refuse trials that cannot be followed between two times."""
        for derivative in (self.fdot.min(), self.fdot.max()):
            slowest = Spin(self.frequency.min(), derivative, self.fddot)
            slowest.check(first, last)
            slowest._replace(frequency=self.frequency.max()).check(first, last)
            lowest, highest = slowest.frequency_range(first, last)
            if highest - lowest > _MOST_DRIFT * highest:
                raise InputError(
                    f"fdot of {derivative:.3g} changes the lowest frequency by more than half "
                    "during the observation; give a higher min_frequency, or a narrower range "
                    "of fdot"
                )


def read_grid(frequency: Axis, fdot: Axis, fddot: Any, photons: Photons, harmonics: int) -> Grid:
    """Check the options that choose the trials."""
    if all(given is None for given in frequency[1:]):
        raise InputError("frequency is not given; give it, or min_frequency and max_frequency")
    first, last = photons.span
    turns, length = _TURNS_A_STEP / harmonics, last - first
    frequencies = _read_axis(frequency, 1, photons, turns / length)
    # About the middle, a step in ḟ bends the phase by ḟ T² / 8; any tilt is a change of frequency.
    fdots = _read_axis(fdot, 2, photons, 8 * turns / length / length)
    _check_size(len(frequencies) * len(fdots))
    grid = Grid(frequencies, fdots, photons.clock.one_rate("fddot", fddot, 3))
    grid.check(first, last)
    return grid


def _read_axis(axis: Axis, order: int, photons: Photons, step: float) -> np.ndarray:
    name, limits = axis.name, f"min_{axis.name} and max_{axis.name}"
    if axis.low is None and axis.high is None:
        given = 0.0 if axis.values is None else axis.values
        values = np.atleast_1d(photons.clock.rate(name, given, order))
        if values.ndim > 1 or not len(values):
            raise InputError(f"{name} must be one number or a list; got shape {values.shape}")
        return values
    if axis.values is not None:
        raise InputError(f"{name} fixes the trials; give either it or {limits}")
    if axis.low is None or axis.high is None:
        raise InputError(f"{limits} go together; give both")
    low = photons.clock.one_rate(f"min_{name}", axis.low, order)
    high = photons.clock.one_rate(f"max_{name}", axis.high, order)
    if low >= high:
        raise InputError(f"min_{name} ({low:g}) must be below max_{name} ({high:g})")
    if order == 1 and low <= 0:
        raise InputError(f"min_{name} must be above zero; got {low:g}")
    _check_size(steps := (high - low) / step)
    # A whole number of steps must not be tipped by rounding.
    return np.linspace(low, high, max(math.ceil(steps - 0.01), 1) + 1)


def _check_size(trials: float) -> None:
    if trials > MOST_TRIALS:
        raise InputError(
            f"the search needs {trials:.3g} trials or more, and the limit is {MOST_TRIALS:,}; "
            "narrow its range, or use fewer harmonics"
        )
