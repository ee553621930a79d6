"""The periodograms and Bayesian blocks of SciPy and astropy."""

from functools import partial
from importlib import import_module

import numpy as np

import fastastro as fa
from benchmarks.drop_in import Races
from fastastro.compat import astropy as our_astropy
from fastastro.compat import scipy as our_scipy

FREQUENCY = np.linspace(0.013, 1.1, 100)


def curve(n):
    rng = np.random.default_rng(n)
    t, dy = np.sort(rng.uniform(0, 100, n)), rng.uniform(0.5, 1.5, n)
    return t, rng.normal(np.sin(t), dy), dy, np.arange(n) % 2


def on_small(ours, peer, call):
    """``call(library, t, y, dy, bands)``, with our module and with the peer's."""

    def small(n):
        return tuple(partial(call, each, *curve(n)) for each in (ours, import_module(peer)))

    return small


def scipy_race(name, large=None, weighted=False, **options):
    def call(library, t, y, dy, _):
        weights = dy if weighted else None
        return library.lombscargle(t, y, FREQUENCY, weights=weights, **options).view(float)

    return Races(name, on_small(our_scipy, "scipy.signal", call), large or {})


def astropy_race(name, call, large=None, peer="astropy.timeseries"):
    return Races(name, on_small(our_astropy, peer, call), large or {})


def scipy_large(inputs):
    t, y, dy, frequency = inputs.values()
    angular, options = 2 * np.pi * frequency, {"weights": dy**-2, "floating_mean": True}
    return (
        lambda: our_scipy.lombscargle(t, y, angular, normalize=True, **options),
        lambda: fa.lomb_scargle(**inputs).power,
    )


def single_large(inputs, nterms=1):
    t, y, dy, frequency = inputs.values()
    return (
        lambda: our_astropy.LombScargle(t, y, dy, nterms=nterms).power(frequency),
        lambda: fa.lomb_scargle(**inputs, nterms=nterms).power,
    )


def multiband_large(inputs):
    t, y, dy, frequency, bands = inputs.values()
    return (
        lambda: our_astropy.LombScargleMultiband(t, y, bands, dy).power(frequency),
        lambda: fa.lomb_scargle(**inputs).power,
    )


def registered(n):
    from astropy.timeseries import LombScargle

    our_astropy.register()
    t, y, dy, _ = curve(n)
    power = partial(LombScargle(t, y, dy).power, FREQUENCY)
    return partial(power, method="fastastro"), partial(power, method="fast")


def blocks_large(inputs):
    t = inputs["t"]
    return lambda: our_astropy.bayesian_blocks(t), lambda: fa.bayesian_blocks(t).edges


def summed_bands(library, t, y, dy, bands):
    """Astropy weighs the bands wrongly, so they are given the same points."""
    t, y, dy = (np.tile(each[bands == 0], 2) for each in (t, y, dy))
    return library.LombScargleMultiband(t, y, np.sort(bands), dy).power(FREQUENCY, "fast")


RACES = [
    scipy_race("lombscargle", {"L1": scipy_large, "L3": scipy_large}),
    scipy_race("lombscargle-weighted", weighted=True, floating_mean=True, normalize=True),
    scipy_race("lombscargle-amplitude", normalize="amplitude"),
    astropy_race(
        "LombScargle",
        lambda library, t, y, dy, _: library.LombScargle(t, y, dy).power(FREQUENCY),
        {"L1": single_large, "L3": single_large, "L4": partial(single_large, nterms=3)},
    ),
    astropy_race(
        "LombScargle-autopower",
        lambda library, t, y, dy, _: library.LombScargle(t, y, dy).autopower()[1],
    ),
    astropy_race(
        "LombScargle-harmonics",
        lambda library, t, y, dy, _: library.LombScargle(t, y, dy, nterms=2).power(FREQUENCY),
    ),
    Races("method=fastastro", registered),
    astropy_race(
        "LombScargleMultiband",
        lambda library, t, y, dy, b: library.LombScargleMultiband(t, y, b, dy).power(FREQUENCY),
        {"L5": multiband_large},
    ),
    astropy_race("LombScargleMultiband-fast", summed_bands),
    astropy_race(
        "bayesian_blocks",
        lambda library, t, *_: library.bayesian_blocks(t**2),
        {"V1": blocks_large, "V1c": blocks_large},
        "astropy.stats",
    ),
    astropy_race(
        "bayesian_blocks-measures",
        lambda library, t, y, dy, _: library.bayesian_blocks(t, y, dy, "measures"),
        peer="astropy.stats",
    ),
]
