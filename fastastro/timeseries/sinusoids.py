"""The Lomb-Scargle periodogram of one light curve."""

from typing import Any

from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import one_of
from fastastro._core.parallel import thread_count
from fastastro.timeseries.design import BAND_RIDGE, Design, checked
from fastastro.timeseries.grids import read_search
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
    fit_mean: bool = True,
    mean: Any = None,
    bands: Any = None,
    band_nterms: int = 1,
    band_ridge: float = BAND_RIDGE,
    shared_ridge: float = 0.0,
    normalization: str = "standard",
    direct: bool = False,
    allow_perfect_fit: bool = False,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Periodogram:
    """The Lomb-Scargle periodogram, weighted and by default with a floating mean.

    The power is the share of the variance that a constant plus ``nterms`` harmonics explain,
    within 1e-8 of the exact least-squares value. Several harmonics about a fixed mean, or with
    other than the default band options, can miss that at well under one cycle over the baseline.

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
        The harmonics of the model, up to 20. With bands they are the shared ones, and may be none.
    fit_mean : bool
        Whether a constant is fitted with them. If not, the model's mean is fixed at ``mean``.
    mean : float or Quantity, optional
        A known level, about which the variance is measured. By default it is the weighted mean of
        each band.
    bands : array_like, optional
        Each row's filter or instrument: integers or text. By default each band gets its own mean
        and its own first harmonic, and the bands share the others. This is astropy's default
        multiband model, with ``nterms_base=nterms``.
    band_nterms : int
        The harmonics that each band has to itself, from 0 to 20.
    band_ridge, shared_ridge : float
        The penalty on the square of each band's own coefficients, and of the shared ones, as a
        share of the trace of the normal matrix.
    normalization : {"standard", "model", "log", "psd"}
        For a standard power ``p``: ``p``, ``p / (1 - p)``, ``-log(1 - p)``, or half the fall in χ².
    direct : bool
        Whether to sum point by point even on a regular grid: slower, and exact but for rounding.
    allow_perfect_fit : bool
        Whether to accept so few times that the model passes through them all, which makes the
        power 1 nearly everywhere. It needs ``frequency``.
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
    if workers is not None:  # a brief call never looks at it
        thread_count(workers)
    if allow_perfect_fit and frequency is None:
        raise InputError("allow_perfect_fit leaves nothing to choose a grid by; give frequency")
    sample, _ = read_sample(t, y, dy, bands, nan_policy)
    given = Design(nterms, fit_mean, mean, band_nterms, band_ridge, shared_ridge, allow_perfect_fit)
    design = checked(given, bands is not None, sample.unit)
    search = read_search(frequency, min_period, max_period, sample.clock.unit)
    is_sinusoid = design.is_sinusoid(1 if sample.labels is None else len(sample.labels))
    statistic = (Sinusoid if is_sinusoid else Harmonics)(sample, design, normalization)
    grid = search.grid_for(sample.t, statistic.curve, max(design.nterms, design.band_nterms))
    return make_periodogram(statistic, grid._replace(direct=True) if direct else grid, workers)
