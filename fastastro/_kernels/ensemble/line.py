"""The posterior of a line with errors in both variables, scatter, limits and outliers.

x is centred and scaled, and y is the scaled residual from a pilot line. The parameters are:

- the line's height at x = 0, and its slope less the pilot's;
- with scatter, ``u``: the scatter is ``knee * expm1(u)``, and none where ``u < 0``;
- with outliers, the logit of their fraction over its most, the square root of the log of their
  width over its least, and the shift and tilt of their band in units of that width. In these
  coordinates the posterior is nearly normal;
- for each Gaussian of the true x its mean and log width, and but for the first its log odds.

docs/line-model.md states the model and the priors.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.ensemble.moves import Plan, Walkers, accept, propose
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.simd import elementary
from fastastro._kernels.simd.padded import WIDTH

MOST_GAUSSIANS = 3
MOST_OUTLIERS = 0.5
LEAST_OUTLIER_WIDTH = 3.0  # in typical standard deviations of the good points
LEAST_X_WIDTH = 0.01
_EVENNESS = 4  # Dirichlet's parameter for the shares: a Gaussian that empties is free to roam
_USUAL_X = 4.0
_LONGEST_LOG = 100.0  # of any scale, so that no square overflows
_LEAST_VARIANCE = 1e-24
_SCRATCH = 3 * MOST_GAUSSIANS


class Points(NamedTuple):
    """The data, in whole vectors. A vector holds detections or limits, never both."""

    x: np.ndarray
    y: np.ndarray
    x_variance: np.ndarray
    y_variance: np.ndarray
    covariance: np.ndarray
    side: np.ndarray  # 1 for an upper limit, -1 for a lower one, 0 for a detection
    weight: np.ndarray  # 0 in the padding, else 1


class Model(NamedTuple):
    """The data, the parts of the model that are in use, and the scales of the priors."""

    points: Points
    has_scatter: bool
    may_lack_scatter: bool
    has_outliers: bool
    n_gaussians: int
    pilot_slope: float
    y_spread: float
    knee: float
    typical_x_variance: float
    typical_y_variance: float


class _Band(NamedTuple):
    """Where the good points, or the outliers, lie."""

    share: float
    height: float
    slope: float
    variance: float


@kernel
def advance(model: Model, walkers: Walkers, plan: Plan, first: int, last: int) -> bool:
    """Take turns under the line's posterior."""
    unwanted = model.points.x[:0]
    for turn in range(first, last):
        propose(walkers, plan, turn)
        for ensemble in range(len(walkers.keys)):
            evaluate(model, walkers.trial[ensemble], walkers.trial_log_p[ensemble], unwanted)
        if not accept(walkers, plan, turn):
            return False
    return True


@kernel
def evaluate(model: Model, thetas: np.ndarray, log_p: np.ndarray, blame: np.ndarray) -> None:
    """The log posterior of each row of ``thetas``, but for a constant.

    Each point's chance of being an outlier is added to ``blame``, unless that is empty.
    """
    gaussians = simd.stack_array(_SCRATCH, np.float64)
    for row in range(len(thetas)):
        theta = thetas[row]
        prior, good, bad = _bands(model, theta)
        prior += _gaussians(theta[2 + model.has_scatter + 4 * model.has_outliers :], gaussians)
        log_p[row] = -math.inf
        if prior > -math.inf:
            log_p[row] = prior + _log_likelihood(model, good, bad, gaussians, blame)


@helper(inline=True)
def _bands(model: Model, theta: np.ndarray) -> tuple[float, _Band, _Band]:
    """The log prior of the line, its scatter and the outliers, and the bands that they make."""
    height, slope = theta[0], model.pilot_slope + theta[1]
    factor = 1 / ((1 + (height / model.y_spread) ** 2) * (1 + (slope / model.y_spread) ** 2))
    prior, variance = 0.0, _LEAST_VARIANCE
    if model.has_scatter:
        u = theta[2]
        if 0 <= u < _LONGEST_LOG:
            # Beside a chance of no scatter, a wide prior would count against finding a little.
            prior -= u if model.may_lack_scatter else u / 3
            variance += (model.knee * (math.exp(u) - 1)) ** 2
        elif model.may_lack_scatter and u < 0:  # any shape will do, of a third the area of exp(-u)
            prior -= math.pi / 4 * u * u + math.log(3)
        else:
            prior = -math.inf
    bad = _Band(0.0, height, theta[1], variance)
    if model.has_outliers:
        at = 2 + model.has_scatter
        logit, root, shift, tilt = theta[at], theta[at + 1], theta[at + 2], theta[at + 3]
        odds, log_width = math.exp(logit), root * root
        fraction = MOST_OUTLIERS * odds / (1 + odds)
        factor *= root * fraction / (1 + odds)
        prior -= 0.5 * (log_width + shift * shift + tilt * tilt)
        if not (root > 0 and log_width < _LONGEST_LOG and abs(logit) < _LONGEST_LOG):
            factor = 0.0
        typical = variance + model.typical_y_variance + slope * slope * model.typical_x_variance
        width = LEAST_OUTLIER_WIDTH * math.sqrt(typical) * math.exp(log_width)
        bad = _Band(fraction, height + shift * width, theta[1] + tilt * width, width * width)
    return prior + math.log(factor), _Band(1 - bad.share, height, theta[1], variance), bad


@helper(inline=True)
def _gaussians(theta: np.ndarray, gaussians: np.ndarray) -> float:
    """Fill in the mean, variance and share of each Gaussian of x, and return their log prior."""
    count = (len(theta) + 1) // 3
    prior, total = 0.0, 0.0
    for k in range(count):
        mean, log_width = theta[2 * k], theta[2 * k + 1]
        log_odds = theta[2 * count + k - 1] if k else 0.0
        in_order = k == 0 or mean > theta[2 * k - 2]
        in_range = math.log(LEAST_X_WIDTH) < log_width < _LONGEST_LOG
        if not (in_order and in_range and abs(log_odds) < _LONGEST_LOG):
            return -math.inf
        variance, odds = math.exp(2 * log_width), math.exp(log_odds)
        gaussians[3 * k], gaussians[3 * k + 1], gaussians[3 * k + 2] = mean, variance, odds
        prior += _EVENNESS * log_odds + log_width - math.log((1 + mean * mean) * (1 + variance))
        total += odds
    for k in range(count):
        gaussians[3 * k + 2] /= total
    return prior - _EVENNESS * count * math.log(total) if count > 1 else prior


@helper(inline=True, fastmath=("contract",))
def _log_likelihood(
    model: Model, good: _Band, bad: _Band, gaussians: np.ndarray, blame: np.ndarray
) -> float:
    """The sum over the points of the log density of x and y.

    A density is held as ``(factor, power)``, for ``factor * exp(power)``. That cannot underflow,
    and needs no logarithm until the end: the factors are multiplied, and their binary exponents
    counted apart.
    """
    points, slope = model.points, model.pilot_slope + good.slope
    zero = total = simd.splat(0.0, WIDTH)
    product, doublings = zero + 1.0, simd.splat(0, WIDTH)
    for start in range(0, len(points.x), WIDTH):
        x, y = simd.load(points.x, start, WIDTH), simd.load(points.y, start, WIDTH)
        x_variance = simd.load(points.x_variance, start, WIDTH)
        covariance = simd.load(points.covariance, start, WIDTH)
        coupling = covariance - slope * x_variance  # of the errors of x and of the residual
        noise = simd.load(points.y_variance, start, WIDTH) - slope * (covariance + coupling)
        residual = y - (good.height + good.slope * x)
        of_x = on_line = (zero + 1.0, zero)
        for k in range(max(model.n_gaussians, 1)):
            of_k, miss, variance = (zero + 1.0, zero), residual, noise
            if model.n_gaussians:  # where x lies in its Gaussian tells of its error
                offset, precision = x - gaussians[3 * k], 1.0 / (x_variance + gaussians[3 * k + 1])
                of_k = (
                    gaussians[3 * k + 2] * simd.sqrt(precision),
                    -0.5 * offset * offset * precision,
                )
                miss = residual - coupling * precision * offset
                variance = noise - coupling * coupling * precision
            variance = simd.maximum(variance, 0.0) + good.variance
            term = _times(of_k, _density(points.side, start, miss, variance), good.share)
            on_line = _plus(on_line, term) if k else term
            of_x = _plus(of_x, of_k) if k and model.has_outliers else of_k
        factor, power = on_line
        if model.has_outliers:
            miss, variance = y - (bad.height + bad.slope * x), noise + good.variance + bad.variance
            beyond = simd.maximum(abs(x) - _USUAL_X, 0.0)  # a wild x says nothing about the band
            variance += (bad.variance + slope * slope) * beyond * beyond
            astray = _times(of_x, _density(points.side, start, miss, variance), bad.share)
            factor, power = _plus(on_line, astray)
            if len(blame):
                chance = astray[0] / factor * elementary.exp(astray[1] - power)
                simd.store(blame, start, simd.load(blame, start, WIDTH) + chance)
        is_point = simd.load(points.weight, start, WIDTH) > 0
        total += simd.where(is_point, power, 0.0)
        bits = simd.reinterpret(product * simd.where(is_point, factor, 1.0), np.int64)
        exponent = (bits >> 52) - 1023
        product = simd.reinterpret(bits - (exponent << 52), np.float64)
        doublings += exponent
    mantissa = 1.0
    for lane in range(WIDTH):
        mantissa *= product[lane]
    return simd.total(total) + math.log(mantissa) + math.log(2) * simd.total(doublings)


@helper(inline=True)
def _times(one: tuple, other: tuple, share: float) -> tuple[Any, Any]:
    return share * one[0] * other[0], one[1] + other[1]


@helper(inline=True, fastmath=("contract",))
def _plus(one: tuple, other: tuple) -> tuple[Any, Any]:
    ratio = elementary.rough_exp2(abs(one[1] - other[1]) * (-1 / math.log(2)))
    is_larger = one[1] > other[1]
    factor = simd.where(is_larger, one[0] + ratio * other[0], other[0] + ratio * one[0])
    return factor, simd.maximum(one[1], other[1])


@helper(inline=True)
def _density(side: np.ndarray, start: int, miss: Any, variance: Any) -> tuple[Any, Any]:
    """The normal density of a vector of detections, or the probability beyond one of limits."""
    inverse_sigma = 1.0 / simd.sqrt(variance)
    z = miss * inverse_sigma
    if side[start] == 0:
        return inverse_sigma, -0.5 * z * z
    z = z * simd.load(side, start, WIDTH)
    below = simd.stack_array(WIDTH, np.float64)
    for lane in range(WIDTH):
        below[lane] = 0.5 * math.erfc(-z[lane] * math.sqrt(0.5))
    # Before erfc underflows, its asymptotic series takes over.
    is_far, inverse = z < -30.0, 1.0 / (z * z)
    series = (1.0 - inverse * (1.0 - inverse * (3.0 - 15.0 * inverse))) / (-z * math.sqrt(math.tau))
    factor = simd.where(is_far, series, simd.load(below, 0, WIDTH))
    return factor, simd.where(is_far, -0.5 * z * z, 0.0)
