"""Periodograms and Bayesian blocks."""

import astropy.units as u
import numpy as np
from astropy import timeseries

import fastastro as fa
from fastastro.compat import astropy, scipy
from tests.compat.portable import Job

_, T, Y, DY, _ = fa.simulate.light_curves(1, epochs=(80, 80), baseline=100, rng=1)
FREQUENCY = np.linspace(0.01, 3, 2000)


def angular_power(lombscargle):
    return lombscargle(T, Y, FREQUENCY, weights=DY**-2)


def automatic_power(periodogram):
    return np.asarray(periodogram.autopower()[1])


def edges(bayesian_blocks):
    return bayesian_blocks(T**2)


def registered_power(register):
    register()
    return timeseries.LombScargle(T, Y, DY).power(FREQUENCY, method="fastastro")


JOBS = [
    Job("lombscargle", lambda: scipy.lombscargle, angular_power),
    Job("LombScargle", lambda: astropy.LombScargle(T * u.day, Y, DY), automatic_power),
    Job(
        "LombScargleMultiband",
        lambda: astropy.LombScargleMultiband(T, Y, np.arange(80) % 3, DY),
        automatic_power,
    ),
    Job("bayesian_blocks", lambda: astropy.bayesian_blocks, edges),
    Job("register", lambda: astropy.register, registered_power),
]
