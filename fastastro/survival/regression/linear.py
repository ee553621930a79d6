"""Straight lines through data with limits."""

import math
from typing import Any

import numpy as np
from scipy import special

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.options import fraction, one_of, whole_number
from fastastro._core.parallel import thread_count
from fastastro._core.seeds import draw_seeds
from fastastro._core.units import unit_power, with_unit
from fastastro.survival.regression.buckley_james import BuckleyJames
from fastastro.survival.regression.covariates import Standard, read_covariates, refuse_extreme
from fastastro.survival.regression.likelihood import FAILURE_TIME, maximum_likelihood
from fastastro.survival.regression.resampled import Fitter, with_errors
from fastastro.survival.regression.results import CensoredRegressionResult, Line
from fastastro.survival.regression.schmitt import MOST_BINS, Schmitt, default_bins
from fastastro.survival.regression.theil_sen import AkritasTheilSen
from fastastro.survival.scatter import Scatter
from fastastro.survival.variables import Argument, Variable, in_fixed_order, read_variables

_TAKE_X_LIMITS = ("akritas-theil-sen", "schmitt")
_RESAMPLED = ("buckley-james", *_TAKE_X_LIMITS)
_METHODS = ("normal", *FAILURE_TIME, *_RESAMPLED)


def censored_regression(
    x: Any,
    y: Any,
    *,
    upper_limit: Any = None,
    lower_limit: Any = None,
    x_upper_limit: Any = None,
    x_lower_limit: Any = None,
    method: str = "normal",
    bins: int | tuple[int, int] | None = None,
    confidence_level: float = 0.95,
    n_resamples: int = 200,
    rng: Any = None,
    nan_policy: inputs.NanPolicy = "raise",
    workers: int | None = None,
) -> CensoredRegressionResult:
    """Fit ``y = intercept + slope * x`` to detections and limits.

    Parameters
    ----------
    x : array_like
        One covariate, or several as ``(n, p)`` or a table.
    y : array_like
        One value a row: the measurement of a detection, or else the limit.
    upper_limit, lower_limit : array_like of bool, optional
        True where the true ``y`` lies below, or above, the one given.
    x_upper_limit, x_lower_limit : array_like of bool, optional
        The same for ``x``, in the last two methods below.
    method : str
        ``"normal"``: maximum likelihood with normal scatter, which is what ASURV's EM finds.
        ``"weibull"``, ``"lognormal"``, ``"log-logistic"``, ``"exponential"``: accelerated
        failure-time models, which fit the line to ln y, and so need positive values.
        ``"buckley-james"``: scatter of any one shape; limits in one direction.
        ``"akritas-theil-sen"``: resists outliers; one covariate; limits of y in one direction.
        ``"schmitt"``: binned; one covariate; any limits.
    bins : int or (int, int), optional
        Schmitt's cells along x and y, 2 to 100. By default there are more with more detections.
    confidence_level : float
        The level of the intervals.
    n_resamples : int
        The bootstrap resamples behind the errors of the last three methods.
    rng : int or numpy.random.Generator, optional
        The seed. It gives the same result for any order of the rows and any ``workers``.
    nan_policy : {"raise", "omit"}
        What NaN and infinity do. Masked rows are always dropped.
    workers : int, optional
        The number of threads; by default, the cores available.

    Returns
    -------
    CensoredRegressionResult

    Notes
    -----
    The limits of ``y`` may depend on ``x``, but not on the true ``y``.

    References
    ----------
    Isobe, Feigelson & Nelson 1986, ApJ 306, 490; Buckley & James 1979, Biometrika 66, 429; Akritas,
    Murphy & LaValley 1995, JASA 90, 170; Schmitt 1985, ApJ 293, 178.

    Examples
    --------
    >>> fit = censored_regression([1, 2, 3, 4, 5], [9, 4, 7, 8, 10], upper_limit=[1, 0, 0, 0, 0])
    >>> round(fit.slope, 2)
    1.9
    """
    one_of("method", method, _METHODS)
    confidence_level = fraction("confidence_level", confidence_level)
    n_resamples = whole_number("n_resamples", n_resamples, least=10, most=10**6)
    workers = thread_count(workers)
    (key,) = draw_seeds(rng, 1)
    x, y = read_variables(
        Argument.of(read_covariates(x), x_upper_limit, x_lower_limit, "x_"),
        Argument.of(inputs.numbers("y", y), upper_limit, lower_limit),
        nan_policy=nan_policy,
    )
    _refuse_what_does_not_apply(x, y, method, bins)
    refuse_extreme("y", y.values)
    n_detections, p = np.count_nonzero(x.detected & y.detected), x.values[0].size + 1
    if n_detections <= p:
        raise InputError(
            f"x and y have {n_detections} detections, too few for {p} coefficients and a scatter; "
            f"give at least {p + 1}"
        )
    if method in _RESAMPLED:
        line, n_resamples = _resampled(x, y, method, bins, n_resamples, key, workers)
    else:
        standard = Standard.of(x.values)
        line, n_resamples = _for_given(maximum_likelihood(standard.values, y, method), standard), 0

    dof, level = n_detections - p, (1 + confidence_level) / 2
    if n_resamples:  # the error is uncertain both from few detections and from few resamples
        widening = special.stdtrit(1 / (1 / dof + 1 / (n_resamples - 1)), level)
    else:  # without limits, this makes the intervals of the normal model those of least squares
        widening = special.stdtrit(dof, level) * math.sqrt(n_detections / dof)
    return CensoredRegressionResult(
        method=method,
        **_named(line, widening, x, None if method in FAILURE_TIME else y.unit),
        intercept_is_bound=line.is_bound,
        covariance=line.covariance,
        log_likelihood=float(line.log_likelihood),
        n=len(y.values),
        n_limits=y.n_limits,
        n_x_limits=x.n_limits,
        n_resamples=n_resamples,
        confidence_level=confidence_level,
        _logarithmic=method in FAILURE_TIME,
        _scatter=Scatter.of(x, y),
    )


def _refuse_what_does_not_apply(x: Variable, y: Variable, method: str, bins: Any) -> None:
    if bins is not None and method != "schmitt":
        raise InputError(f"bins does not apply to {method!r}; pass method='schmitt'")
    if method not in _TAKE_X_LIMITS:
        x.refuse_limits(repr(method), "use method='akritas-theil-sen' or 'schmitt'")
    elif x.values[0].size > 1:
        raise InputError(f"x has several columns, but {method!r} takes one; use 'buckley-james'")
    if method in ("buckley-james", "akritas-theil-sen"):
        y.refuse_mixed(repr(method), "use method='normal' or 'schmitt'")


def _resampled(
    x: Variable, y: Variable, method: str, bins: Any, *bootstrap: Any
) -> tuple[Line, int]:
    x, y = in_fixed_order(x, y)
    if method == "akritas-theil-sen":  # its authors give no weight to a limit in x
        x, y = x.at(x.detected), y.at(x.detected)
    detected, standard = x.detected & y.detected, Standard.of(x.values)
    Standard.of(x.values[detected], " among the detections")
    y.refuse_constant()
    distinct = np.unique(y.values)
    centre = np.median(distinct)
    scale = np.median(np.abs(distinct - centre))  # which no outlier or tie upsets
    x, y = x._replace(values=standard.values[:, 0]), y._replace(values=(y.values - centre) / scale)

    fitter: Fitter
    if method == "buckley-james":
        fitter = BuckleyJames(standard.values, y)
    elif method == "akritas-theil-sen":
        fitter = AkritasTheilSen(x.values, y)
    else:
        fitter = Schmitt(x, y, _cells(bins, int(detected.sum())))
    line, n_resamples = with_errors(fitter, detected, *bootstrap)
    coefficients = scale * line.coefficients
    coefficients[0] += centre
    scatter = scale * line.scatter, scale * line.scatter_error
    line = Line(coefficients, scale**2 * line.covariance, *scatter, is_bound=line.is_bound)
    return _for_given(line, standard), n_resamples


def _cells(bins: Any, n_detections: int) -> tuple[int, int]:
    bins = default_bins(n_detections) if bins is None else bins
    both = bins if np.shape(bins) == (2,) else (bins, bins)
    across, up = (whole_number("bins", each, least=2, most=MOST_BINS) for each in both)
    return across, up


def _for_given(line: Line, standard: Standard) -> Line:
    """A line on standardised covariates, as one on those that were given."""
    change = np.diag(np.append(1, 1 / standard.scale))
    change[0, 1:] = -standard.centre / standard.scale
    return line._replace(
        coefficients=change @ line.coefficients, covariance=change @ line.covariance @ change.T
    )


def _named(line: Line, widening: float, x: Variable, unit: Any) -> dict[str, Any]:
    """The line's numbers as fields of the result, for a y in ``unit``."""
    rise, per_x = unit_power(unit, 1), unit_power(x.unit, -1)
    slope_unit = rise if per_x is None else per_x if rise is None else rise * per_x
    errors = np.sqrt(line.covariance.diagonal())
    reach = widening * errors
    rows = np.array(
        [line.coefficients, errors, line.coefficients - reach, line.coefficients + reach]
    )
    slopes = rows[:, 1:] if x.values.ndim == 2 else rows[:, 1].tolist()
    slope, slope_error, *slope_interval = (with_unit(each, slope_unit) for each in slopes)
    intercept, intercept_error, *intercept_interval = rows[:, 0].tolist()
    return {
        "slope": slope,
        "slope_error": slope_error,
        "slope_interval": tuple(slope_interval),
        "intercept": with_unit(intercept, unit),
        "intercept_error": with_unit(intercept_error, rise),
        "intercept_interval": tuple(with_unit(end, unit) for end in intercept_interval),
        "scatter": with_unit(float(line.scatter), rise),
        "scatter_error": with_unit(float(line.scatter_error), rise),
    }
