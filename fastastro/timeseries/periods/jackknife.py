"""Widen a frequency's error where the series fits worst at the points that fix the frequency.

The evidence takes all residuals to be alike and independent. But what a series cannot follow lies
mostly where the curve is steep, and is shared by points that were observed together.
"""

import numpy as np

from fastastro._kernels.periods.evidence import Fits, fit_series
from fastastro._kernels.periods.series import make_scratch
from fastastro.timeseries.periods.batch import Batch, offsets_of

# Points within such a part of a sinusoid's cycle count as one visit. For other shapes a visit is a
# whole cycle, over which the misfit of a densely observed curve cancels.
_VISITS_A_CYCLE = 16
_REACH, _ROUNDS = 3, 2  # the series is fitted so many errors to each side, so many times
_LEAST_LEFT = 0.1  # of the information on the frequency, once a point or visit is left out


def robust_error(
    batch: Batch, frequency: np.ndarray, terms: np.ndarray, error: np.ndarray
) -> np.ndarray:
    """At least ``error``, and at most a radian.

    It is widened by the jackknife over visits, which measures the scatter of the peak's slope.
    Harmonics bend towards the few points that misfit, and so make the peak look sharper than it
    is; for them it is widened again, by the jackknife over points.
    """
    order, first, visits = _visits(batch, frequency * np.where(terms > 1, 1, _VISITS_A_CYCLE))
    widened = error
    for _ in range(_ROUNDS):
        pull, leverage = _influence(batch, frequency, terms, _REACH * widened)
        visit_pull, visit_leverage = np.add.reduceat([pull[order], leverage[order]], first, axis=1)
        factor = _jackknife(visit_pull, visit_leverage, visits)
        factor *= np.where(terms > 1, _jackknife(pull, leverage, batch.n_points), 1)
        widened = np.minimum(np.fmax(widened, factor * error), batch.radian)
    return widened


def _visits(batch: Batch, rate: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An order of the rows by visit, where each visit begins in it, and each star's visits."""
    t, star = batch.epochs.t, np.repeat(np.arange(len(batch)), batch.n_points)
    since = t - np.minimum.reduceat(t, offsets_of(batch.n_points)[:-1])[star]
    visit = np.floor(since * rate[star])
    order = np.argsort(star + 1j * visit, kind="stable")  # quick on bands that are in order
    first = np.flatnonzero(np.diff(star, prepend=-1) | (np.diff(visit[order], prepend=0) != 0))
    return order, first, np.bincount(star[first])


def _influence(
    batch: Batch, frequency: np.ndarray, terms: np.ndarray, reach: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each point's pull on the frequency, in ordinary errors, and its share of the information.

    Both come from fits to each side, since the best frequency was chosen for its small residuals.
    """

    def scaled(values: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):  # a flat fit has no slope, and is not widened
            return values / np.repeat(_norms(values, batch.n_points), batch.n_points)

    below, above = (_residuals(batch, frequency + side * reach, terms) for side in (-1, 1))
    slope, residual = scaled(below - above), scaled(below + above)
    return slope * residual * np.repeat(np.sqrt(batch.n_points), batch.n_points), slope * slope


def _residuals(batch: Batch, frequency: np.ndarray, terms: np.ndarray) -> np.ndarray:
    fits = Fits(np.empty(len(batch.usable), np.int64), np.empty(len(batch.epochs.t)))
    everyone = np.arange(len(batch))
    fit_series(batch.stars, batch.epochs, everyone, frequency, terms, fits, make_scratch())
    return fits.residual / batch.epochs.dy


def _jackknife(pull: np.ndarray, leverage: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The jackknife's error over the ordinary one, for each star."""
    return _norms(pull / np.maximum(1 - leverage, _LEAST_LEFT), counts)


def _norms(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.sqrt(np.add.reduceat(values * values, offsets_of(counts)[:-1]))
