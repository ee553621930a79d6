"""The evidence that a star repeats at a frequency, from a Fourier series for each band."""

import math
from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.lomb_scargle.curve import Curve
from fastastro._kernels.periods.series import (
    MOST_HARMONICS,
    RIDGE,
    Scratch,
    project,
    solve,
    sum_harmonics,
)
from fastastro._kernels.periods.stars import Epochs, Stars, curve_of
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.elementary import exp, log
from fastastro._kernels.simd.phase import versine_and_sine

# The log odds against a shape that is not a sinusoid. Without them, one sinusoid of n points in
# every n would be given twice its period, for the chance power at half its frequency.
_SHAPE_HANDICAP = math.log(100)
_VECTOR_A_TERM = MOST_HARMONICS * LANES


class Fits(NamedTuple):
    """The best series of each band."""

    order: np.ndarray  # its number of terms
    residual: np.ndarray  # for each row


@kernel
def evidence(
    stars: Stars,
    which: np.ndarray,
    frequency: np.ndarray,
    height: np.ndarray,
    harmonics: np.ndarray,
    order: np.ndarray,
    scratch: Scratch,
) -> None:
    """``-B ** (-2 / n)`` for star ``which[row]``, of ``n`` points, at that row's frequencies.

    ``B`` is the Bayes factor, against a constant, of the best series of up to ``harmonics[row]``
    terms, and ``order`` gets its number. NaN is passed over, and the other frequencies wait until
    they fill a vector.
    """
    places, waiting = simd.stack_array(LANES, np.int64), 0
    for row in range(len(which)):
        for at in range(frequency.shape[1]):
            if not math.isnan(frequency[row, at]):
                for lane in range(waiting, LANES):
                    places[lane] = at
                waiting += 1
            if waiting == LANES or (waiting and at + 1 == frequency.shape[1]):
                trials = simd.gather(frequency[row], simd.load(places, 0))
                heights, terms = _best_series(stars, which[row], trials, harmonics[row], scratch)
                for lane in range(waiting):
                    height[row, places[lane]], order[row, places[lane]] = heights[lane], terms[lane]
                waiting = 0


@helper(inline=True)
def _supported(count: int, harmonics: int) -> int:
    """The harmonics that a band can bear. With more, one stray point could bend the curve to it."""
    return min(harmonics, max(count // 8, min((count - 2) // 3, 4), 1))


@helper
def _best_series(stars: Stars, star: int, frequency: Any, harmonics: int, scratch: Scratch) -> Any:
    """Its height, and its number of terms."""
    explained = simd.stack_array(_VECTOR_A_TERM, np.float64)
    parameters = simd.stack_array(MOST_HARMONICS, np.int64)
    for term in range(harmonics):
        simd.store(explained, term * LANES, simd.splat(0.0))
        parameters[term] = 0
    bands = range(stars.first_band[star], stars.first_band[star + 1])
    points = np.int64(0)  # with a literal, the helper that takes it would be compiled twice
    for band in bands:
        terms = _supported(stars.n_points[band], harmonics)
        sum_harmonics(curve_of(stars, band), frequency, terms, scratch)
        project(scratch, 2 * terms + 1)
        points += stars.n_points[band]
        for term in range(terms):
            cos = simd.load(scratch.projection, (2 * term + 1) * LANES)
            sin = simd.load(scratch.projection, (2 * term + 2) * LANES)
            gain = stars.share[band] * (cos * cos + sin * sin)
            simd.store(explained, term * LANES, simd.load(explained, term * LANES) + gain)
            parameters[term] += 2
    left, best, order, fitted = simd.splat(1.0), simd.splat(-np.inf), simd.splat(1.0), 0
    for term in range(harmonics):
        if parameters[term]:
            left, fitted = left - simd.load(explained, term * LANES), fitted + parameters[term]
            score = _log_bayes_factor(simd.maximum(left, RIDGE), points, len(bands), fitted)
            score -= _SHAPE_HANDICAP if term else 0.0
            order, best = simd.where(score > best, term + 1.0, order), simd.maximum(score, best)
    return -exp(best * (-2 / points)), order


@helper(inline=True)
def _log_bayes_factor(left: Any, points: int, means: int, fitted: int) -> Any:
    """Under Zellner's g-prior, with the noise unknown, and the best g above a band's points.

    Each parameter costs ½ log g: as in the BIC when the signal is weak, and more when it is strong.
    """
    freedom = points - means - fitted
    g = simd.maximum((1.0 - left) * (freedom / fitted) / left, points / means) - 1.0
    return 0.5 * freedom * log(1.0 + g) - 0.5 * (points - means) * log(1.0 + g * left)


@kernel
def fit_series(
    stars: Stars,
    epochs: Epochs,
    which: np.ndarray,
    frequency: np.ndarray,
    order: np.ndarray,
    fits: Fits,
    scratch: Scratch,
) -> None:
    """Fit ``order[row]`` terms to star ``which[row]`` at ``frequency[row]``."""
    for row in range(len(which)):
        star, trial = which[row], simd.splat(frequency[row])
        for band in range(stars.first_band[star], stars.first_band[star + 1]):
            curve, terms = curve_of(stars, band), _supported(stars.n_points[band], order[row])
            sum_harmonics(curve, trial, terms, scratch)
            project(scratch, 2 * terms + 1)
            solve(scratch, 2 * terms + 1)
            rows = slice(epochs.first_row[band], epochs.first_row[band + 1])
            _subtract(curve, epochs.y[rows], frequency[row], terms, scratch, fits.residual[rows])
            fits.order[band] = terms


@helper(fastmath=("contract",))
def _subtract(
    curve: Curve, y: np.ndarray, frequency: float, terms: int, solved: Scratch, residual: np.ndarray
) -> None:
    coefficient = solved.projection
    mean = scatter = 0.0  # to undo the curve's standardisation
    for point in range(len(y)):
        mean += curve.weight[point] * y[point]
        scatter += curve.signal[point] * y[point]
    for at in range(0, len(y), LANES):
        versine, sine = versine_and_sine(frequency, simd.load(curve.t, at))
        cos, sin, model = 1.0 - versine, sine, simd.splat(coefficient[0])
        for term in range(1, terms + 1):
            model += coefficient[(2 * term - 1) * LANES] * cos + coefficient[2 * term * LANES] * sin
            cos, sin = cos - cos * versine - sin * sine, sin - sin * versine + cos * sine
        for lane in range(min(LANES, len(y) - at)):
            residual[at + lane] = y[at + lane] - mean - scatter * model[lane]
