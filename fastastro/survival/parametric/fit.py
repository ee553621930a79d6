"""Maximum-likelihood fits of named distributions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.options import fraction, one_of
from fastastro._core.units import Unit, unit_power, with_unit
from fastastro.survival.bounds import read_bounds, refuse
from fastastro.survival.limits import read_flags, refuse_both
from fastastro.survival.parametric.completeness import completeness_grid
from fastastro.survival.parametric.data import Data, Peak
from fastastro.survival.parametric.distributions import DISTRIBUTIONS, Parameter
from fastastro.survival.parametric.profile import profile_interval
from fastastro.survival.parametric.result import DistributionFitResult
from fastastro.survival.selection import completeness_at

_LARGEST_LOG = 690.0
_WIDEST = 1e120


def fit_distribution(
    values: Any,
    distribution: str,
    *,
    upper_limit: Any = None,
    lower_limit: Any = None,
    truncation: tuple[Any, Any] | None = None,
    completeness: Callable[[Any], Any] | None = None,
    confidence_level: float = 0.95,
    nan_policy: inputs.NanPolicy = "raise",
) -> DistributionFitResult:
    """Fit a distribution to a sample with limits, or from which sources are missing.

    Parameters
    ----------
    values : array_like
        One value a row: the measurement of a detection, or else the limit.
    distribution : {"normal", "lognormal", "weibull", "exponential", "power-law"}
        The power law is ``x ** -index``, and needs a low end in ``truncation``. The exponential is
        ``exp(-rate * x)``, from that low end or else from zero.
    upper_limit, lower_limit : array_like of bool, optional
        True where the true value lies below, or above, the one given.
    truncation : (low, high), optional
        A source outside these values would be missing from the sample. Each is a number, one
        number a row, or None.
    completeness : callable, optional
        The chance that a source is in the sample, for an array of values. It is called well beyond
        the data, but within ``truncation``. It cannot be joined with limits or per-row bounds.
    confidence_level : float
        The level of the likelihood-ratio intervals.
    nan_policy : {"raise", "omit"}
        What NaN and infinity do. Masked rows are always dropped.

    Returns
    -------
    DistributionFitResult

    References
    ----------
    Cohen 1950, Ann. Math. Stat. 21, 557; Crawford, Jauncey & Murdoch 1970, ApJ 162, 405;
    Sandage, Tammann & Yahil 1979, ApJ 232, 352.

    Examples
    --------
    >>> fit = fit_distribution([1, 2, 3, 4, 8], "exponential", lower_limit=[0, 1, 0, 0, 1])
    >>> round(1 / fit.parameters["rate"], 6)
    6.0
    """
    chosen = DISTRIBUTIONS[one_of("distribution", distribution, DISTRIBUTIONS)]
    confidence_level = fraction("confidence_level", confidence_level)
    column = inputs.numbers("values", values)
    flags, bounds = read_flags(upper_limit, lower_limit), read_bounds(truncation, column)
    rows = inputs.usable_rows(column, *flags.values(), *bounds.columns, nan_policy=nan_policy)
    refuse_both(flags)
    upper, lower = (
        rows.take(flags[side]).copy() if side in flags else np.zeros(len(rows), bool)
        for side in ("upper", "lower")
    )
    low, high = bounds.take(rows, column)
    given = Data(rows.take(column).copy(), upper, lower, low.copy(), high.copy())
    data, constant = _on_model_axis(given, distribution, column, rows)
    if completeness is not None:
        data, log_chance = _with_completeness(data, completeness, chosen.is_log, column, rows)
        constant += log_chance

    peak = chosen.fit(data)
    log_likelihood = peak.log_likelihood + constant
    return DistributionFitResult(
        distribution=distribution,
        **_named(peak, chosen.named(data), column.unit, confidence_level),
        confidence_level=confidence_level,
        log_likelihood=log_likelihood,
        aic=2 * (len(peak.parameters) - log_likelihood),
        n=len(rows),
        n_limits=int(np.count_nonzero(~data.detected)),
        _model=peak.model,
        _data=data,
        _is_log=chosen.is_log,
        _unit=column.unit,
    )


def _on_model_axis(
    data: Data, name: str, column: inputs.Column, rows: inputs.Rows
) -> tuple[Data, float]:
    """Check that the rows suit the distribution. Also returns the log of the axis' Jacobian."""
    if not data.detected.any():
        lack = "only limits" if len(data.y) else "no usable rows"
        raise InputError(f"values has {lack}; give at least one detection")
    if name == "power-law" and not (data.low > 0).all():
        raise InputError(
            "a power law needs a start above zero; give truncation=(least, None), with the least "
            "value that the sample is complete to"
        )
    if name == "exponential":
        data = data._replace(low=np.where(np.isinf(data.low), 0, data.low))
        cure = "the exponential starts at zero, unless truncation=(least, None) says otherwise"
        refuse(column, rows, data.y < data.low, "is negative", cure)
    is_log = DISTRIBUTIONS[name].is_log
    if is_log:
        cure = f"the {name} holds positive values only; fit 'normal' to others"
        refuse(column, rows, data.y <= 0, "is not positive", cure)
        with np.errstate(divide="ignore"):
            y, low, high = (np.log(np.maximum(x, 0)) for x in (data.y, data.low, data.high))
        data = data._replace(y=y, low=low, high=high)
    size = np.abs(data.y[data.detected]).max()
    if size and not 1 / _WIDEST < size < _WIDEST:
        raise InputError(f"values near {size:.0e} have a variance beyond float64; use other units")
    no_room = (data.upper & (data.y == data.low)) | (data.lower & (data.y == data.high))
    cure = "a source beyond its bound would be missing, so widen the bound or drop the row"
    refuse(column, rows, no_room | (data.low == data.high), "has no room in its truncation", cure)
    return data, -float(data.y[data.detected].sum()) if is_log else 0.0


def _with_completeness(
    data: Data, function: Any, is_log: bool, column: inputs.Column, rows: inputs.Rows
) -> tuple[Data, float]:
    """The data with their grid, and the log of the chance that all of them were kept."""
    if not callable(function):
        raise InputError("completeness must be a function of the values; wrap a table in np.interp")
    if not data.detected.all() or len(data.windows()[0]) > 1:
        raise InputError(
            "completeness describes the detections of one survey, and takes neither limits nor "
            "per-row truncation; give the detections alone"
        )
    chance = completeness_at(function, rows.take(column), column.unit)
    cure = "a source in the sample had some chance to be there, so cut the sample or mend it"
    refuse(column, rows, chance == 0, "has zero completeness", cure)
    low, high = np.clip(data.support, -_LARGEST_LOG, _LARGEST_LOG) if is_log else data.support
    grid = completeness_grid(
        lambda y: completeness_at(function, np.exp(y) if is_log else y, column.unit),
        data.y,
        low,
        high,
    )
    return data._replace(grid=grid), float(np.log(chance).sum())


@np.errstate(over="ignore")  # an end that is all but open becomes infinite
def _named(
    peak: Peak, parameters: tuple[Parameter, ...], unit: Unit | None, confidence_level: float
) -> dict[str, Any]:
    """The fields of the result that describe the parameters."""
    slopes = np.array([each.slope(t) for each, t in zip(parameters, peak.parameters)])
    errors = np.abs(slopes) * np.sqrt(peak.covariance.diagonal())
    fields: dict[str, Any] = {"parameters": {}, "errors": {}, "intervals": {}}
    for index, each in enumerate(parameters):
        own_unit = each.unit(unit)
        ends = np.sort(each.of(np.array(profile_interval(peak, index, confidence_level))))
        fields["parameters"][each.name] = with_unit(
            float(each.of(peak.parameters[index])), own_unit
        )
        fields["errors"][each.name] = with_unit(float(errors[index]), unit_power(own_unit, 1))
        fields["intervals"][each.name] = tuple(with_unit(end, own_unit) for end in ends.tolist())
    return {**fields, "covariance": peak.covariance * np.outer(slopes, slopes)}
