"""The Lomb-Scargle periodogram of one light curve."""

from typing import Any

from fastastro._core.inputs import NanPolicy
from fastastro._core.options import one_of, whole_number
from fastastro.timeseries.grids import read_search
from fastastro.timeseries.harmonics import MOST_TERMS
from fastastro.timeseries.least_squares import Harmonics, Sinusoid
from fastastro.timeseries.normalization import NORMALIZATIONS
from fastastro.timeseries.periodogram import Periodogram, make_periodogram
from fastastro.timeseries.sample import read_sample


def lomb_scargle(
    t: Any,
    y: Any,
    dy: Any = None,
    *,
    frequency: Any = None,
    min_period: Any = None,
    max_period: Any = None,
    nterms: int = 1,
    bands: Any = None,
    normalization: str = "standard",
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Periodogram:
    """The Lomb-Scargle periodogram, weighted and with a floating mean.

    The power is the share of the variance that a constant plus ``nterms`` harmonics explain,
    within 1e-8 of the exact least-squares value.

    Parameters
    ----------
    t : array_like, Quantity or Time
        Times in any order, at least four of them different.
    y : array_like
        Magnitudes, fluxes or velocities.
    dy : array_like or float, optional
        Their errors, above zero. By default all points weigh the same.
    frequency : array_like or float, optional
        Frequencies in cycles per unit of ``t``. Equal steps are much the fastest. By default a
        regular grid is chosen from the sampling, with five samples a peak.
    min_period, max_period : float, optional
        Limits for that automatic grid, which may hold up to 1e8 frequencies.
    nterms : int
        The harmonics of the model, up to 20.
    bands : array_like, optional
        Each row's filter or instrument: integers or text. Each band gets its own mean and its own
        first harmonic, and the bands share the others. This is astropy's default multiband model,
        with ``nterms_base=nterms``.
    normalization : {"standard", "model", "log", "psd"}
        For a standard power ``p``: ``p``, ``p / (1 - p)``, ``-log(1 - p)``, or half the fall in χ².
    nan_policy : {"raise", "omit"}
        Whether a NaN or an infinity is an error, or drops its row.
    workers : int, optional
        Threads; by default the cores that this process may use.

    Returns
    -------
    Periodogram

    References
    ----------
    Zechmeister & Kürster 2009, A&A 496, 577; VanderPlas 2018, ApJS 236, 16;
    Palmer 2009, ApJ 695, 496; VanderPlas & Ivezić 2015, ApJ 812, 18.
    """
    one_of("normalization", normalization, NORMALIZATIONS)
    nterms = whole_number("nterms", nterms, most=MOST_TERMS)
    sample, _ = read_sample(t, y, dy, bands, nan_policy)
    search = read_search(frequency, min_period, max_period, sample.clock.unit)
    is_plain = nterms == 1 and (sample.labels is None or len(sample.labels) < 2)
    statistic = (Sinusoid if is_plain else Harmonics)(sample, nterms, normalization)
    return make_periodogram(statistic, search.grid_for(sample.t, statistic.curve, nterms), workers)
