"""The Kaplan-Meier estimator of a distribution from detections and limits."""

from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.groups import NOT_FINITE, OK, grouped_rows
from fastastro._core.options import fraction
from fastastro._core.units import Unit, unit_power, with_unit
from fastastro._kernels.kaplan_meier import Curves
from fastastro.survival.curves import build_curves, quantiles, restricted_means, sorted_times
from fastastro.survival.limits import one_direction, read_flags, sign_of
from fastastro.survival.result import KaplanMeierResult


def kaplan_meier(
    values: Any,
    *,
    upper_limit: Any = None,
    lower_limit: Any = None,
    groups: Any = None,
    confidence_level: float = 0.95,
    nan_policy: inputs.NanPolicy = "raise",
    workers: int | None = None,
) -> KaplanMeierResult:
    """Estimate a distribution from detections and limits, without a model.

    Parameters
    ----------
    values : array_like
        One value a row, of any sign: the measurement of a detection, or else the limit.
    upper_limit, lower_limit : array_like of bool, optional
        True where the true value lies below, or above, the one given. Only one of the two may
        flag any row.
    groups : array_like, optional
        One label a row, in any order. Each label gets its own curve, and a group that cannot be
        estimated gets a ``status`` instead of raising.
    confidence_level : float
        The level of the band, and of the intervals of quantiles.
    nan_policy : {"raise", "omit"}
        What NaN and infinity do. Masked rows are always dropped.
    workers : int, optional
        The number of threads; by default, the cores available.

    Returns
    -------
    KaplanMeierResult

    Notes
    -----
    Whether a source is detected may depend on its value only through its limit: the limits must
    be independent of the true values.

    References
    ----------
    Kaplan & Meier 1958, JASA 53, 457; Feigelson & Nelson 1985, ApJ 293, 192.

    Examples
    --------
    >>> flux = [1, 2, 3, 4, 5, 6]
    >>> kaplan_meier(flux, upper_limit=[0, 1, 0, 0, 1, 0]).median
    3.0
    """
    confidence_level = fraction("confidence_level", confidence_level)
    column = inputs.numbers("values", values)
    flags = read_flags(upper_limit, lower_limit)
    rows: Any
    if groups is None:
        rows = inputs.usable_rows(column, *flags.values(), nan_policy=nan_policy)
        labels, offsets, spoiled = None, np.array([0, len(rows)]), np.zeros(1, bool)
    else:
        by = inputs.labels("groups", groups)
        rows = grouped_rows(by, column, *flags.values(), nan_policy=nan_policy)
        labels, offsets, spoiled = rows.labels, rows.offsets, rows.spoiled

    taken = {direction: rows.take(each) for direction, each in flags.items()}
    direction, is_limit = one_direction(taken, offsets[-1])
    times, cuts = sorted_times(rows.take(column), is_limit, sign_of(direction), offsets, workers)
    n, n_limits = np.diff(offsets), cuts[2::2] - cuts[1::2]
    status = np.select(
        [spoiled, n == 0, n == n_limits], [NOT_FINITE, "no usable rows", "only limits"], OK
    )
    if groups is None and status[0] != OK:
        raise InputError(f"values has {status[0]}; give at least one detection")
    cuts[1::2][spoiled] = offsets[:-1][spoiled]  # without detections, a group gets no curve

    curves = build_curves(times, cuts, confidence_level, workers)
    result = KaplanMeierResult(
        group=labels,
        n=n,
        n_limits=n_limits,
        limits=direction,
        **_centres(curves, sign_of(direction), column.unit),
        status=status,
        confidence_level=confidence_level,
        _curves=curves,
        _unit=column.unit,
    )
    return result._only(0) if groups is None else result


def _centres(curves: Curves, sign: float, unit: Unit | None) -> dict[str, Any]:
    """The mean and the median of each curve, as fields of the result."""
    mean, error = restricted_means(curves)
    median, reached = quantiles(curves, np.array(0.5))
    median = sign * median + 0.0  # adding zero clears the sign of -0.0
    return {
        "mean": with_unit(sign * mean + 0.0, unit),
        "mean_error": with_unit(error, unit_power(unit, 1)),
        "mean_is_bound": curves.survival[curves.offsets[1:] - 1] > 0,
        "median": with_unit(np.where(reached, median, np.nan), unit),
        "median_bound": with_unit(np.where(reached, np.nan, median), unit),
    }
