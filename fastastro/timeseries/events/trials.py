"""How many independent chances a search gave to noise.

Neighbouring trials are correlated, so what counts is the number of separate peaks that noise raises
above the observed level. That is the number of trials above it, times the chance that such a trial
is higher than its neighbours on each axis. On a fine grid this is Rice's count of upcrossings
(Davies 1987), and on a coarse one it is the number of trials.
"""

import numpy as np

from fastastro._core.tails import log_chi_square_tail
from fastastro.timeseries.events.grid import Grid
from fastastro.timeseries.events.photons import Photons


def effective_trials(photons: Photons, grid: Grid, z2: float, harmonics: int) -> float:
    """The number of independent trials that would as often give Z² of ``z2`` or more."""
    from scipy.special import erf

    # A trial is a summit if its slope, which is normal, is small beside the peak's curvature.
    sharpness = np.pi * _steepness(z2, harmonics) / np.sqrt(2)
    steps = [np.diff(np.sort(axis, kind="stable")) for axis in (grid.frequency, grid.fdot)]

    def count(spreads: tuple[float, float]) -> float:
        along = [1 + erf(sharpness * spread * step).sum() for spread, step in zip(spreads, steps)]
        return float(along[0] * along[1])

    # Away from the middle of the data, a change of ḟ is partly a change of frequency. Whichever
    # axis is the longer takes that part.
    linear, quadratic, unshared = _phase_spreads(photons)
    return max(count((linear, quadratic * unshared)), count((linear * unshared, quadratic)))


def log_pvalue_among(simulated: np.ndarray, observed: float, log_bound: float) -> float:
    """The log of a Monte Carlo p-value. Beyond all the simulations, the formula may say more."""
    reached = np.count_nonzero(simulated >= observed)
    log_pvalue = float(np.log((reached + 1) / (len(simulated) + 1)))
    return log_pvalue if reached else min(log_pvalue, log_bound)


def _steepness(z2: float, harmonics: int) -> float:
    """How fast the chance of noise this high changes with the phases, per radian of their rms."""
    # The density over the tail, twice: it nears 1 as Z² grows beyond its degrees of freedom.
    fewer = log_chi_square_tail(z2, 2 * harmonics - 2) if harmonics > 1 else -np.inf
    hazard = -np.expm1(fewer - log_chi_square_tail(z2, 2 * harmonics))
    return float(hazard * np.sqrt(z2 * (harmonics + 1) * (2 * harmonics + 1) / 6))


def _phase_spreads(photons: Photons) -> tuple[float, float, float]:
    """The rms change of phase for a unit of f and of ḟ, and the part of each that is its own."""
    weight = np.square(photons.weights.relative)
    mean = float(np.sum(weight * photons.elapsed.coarse))
    t = photons.elapsed.coarse - mean
    square = t * t
    variance = float(np.sum(weight * square))
    skew = float(np.sum(weight * square * t)) / variance if variance else 0.0
    # t²/2 about the epoch is a multiple of t, and a bend that no frequency can imitate.
    bend = np.sqrt(np.sum(weight * np.square(square - skew * t - variance))) / 2
    quadratic = float(np.hypot(bend, (mean + skew / 2) * np.sqrt(variance)))
    return np.sqrt(variance), quadratic, bend / quadratic if quadratic else 1.0
