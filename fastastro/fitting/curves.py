"""Fit any model by maximum likelihood."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.containers import is_astropy_time, table_columns, unpack
from fastastro._core.errors import InputError
from fastastro._core.inputs import Column, NanPolicy, Rows
from fastastro._core.options import one_of
from fastastro._core.units import difference_unit, unit_of, unit_power
from fastastro.fitting.background import MIN_BACKGROUND_COUNTS
from fastastro.fitting.counts import COUNT_STATISTICS, check_counts, count_likelihood
from fastastro.fitting.designs import Points
from fastastro.fitting.parameters import read_model
from fastastro.fitting.result import FitResult
from fastastro.fitting.solving import solve
from fastastro.fitting.statistics import Gaussian, Likelihood
from fastastro.fitting.unbinned import Unbinned

_OF_EVENTS = ("unbinned", "extended")


def fit(
    model: Callable[..., Any],
    x: Any,
    y: Any,
    start: Any,
    *,
    y_err: Any = None,
    statistic: str | None = None,
    background: Any = None,
    background_scale: Any = None,
    min_background_counts: int = MIN_BACKGROUND_COUNTS,
    x_range: Any = None,
    bounds: Mapping[str, Any] | None = None,
    fixed: Mapping[str, Any] | Collection[str] | None = None,
    n_starts: int = 1,
    rng: Any = None,
    nan_policy: NanPolicy = "raise",
) -> FitResult:
    """Fit a model to measurements, counts or single events by maximum likelihood.

    Parameters
    ----------
    model : callable
        ``model(x, a, b, ...)`` gives the expected ``y``, or for events their density. It is given
        plain numbers, unless some of ``start`` are Quantities.
    x : array_like
        One value, or one point, a row.
    y : array_like or None
        Measurements if ``y_err`` is given, and otherwise counts. None if ``x`` holds events.
    start : sequence or dict
        A first guess of each parameter, in order or by name. One that has a default in the
        model's signature keeps it if it is left out.
    y_err : array_like or float, optional
        The standard deviation of each measurement.
    statistic : str, optional
        By default ``"chi2"`` with ``y_err``, ``"wstat"`` with ``background``, ``"unbinned"`` for
        events, and otherwise ``"cstat"``. ``"cash"`` differs from that by a constant.
        ``"chi2-data"``, ``"chi2-gehrels"``, ``"chi2-churazov"`` and ``"chi2-model"`` approximate
        it. ``"extended"`` also fits the number of events.
    background : array_like, optional
        Counts in the same bins, measured without the source.
    background_scale : array_like or float
        With ``background``: the source's area times exposure, over the background's.
    min_background_counts : int
        Neighbouring bins share one background rate until they hold this many background counts.
        0 gives the classic W statistic, which empty bins bias.
    x_range : (low, high)
        For events: the range in which they could have been seen.
    bounds : dict, optional
        ``{name: (low, high)}``, with None for an open end.
    fixed : dict or sequence, optional
        ``{name: value}``, or the names of parameters that stay at their start.
    n_starts : int
        Further starts are spread over the parameters that have both bounds, using ``rng``.
    nan_policy : {"raise", "omit"}

    Returns
    -------
    FitResult

    References
    ----------
    Cash 1979, ApJ 228, 939. Wachter, Leach and Kellogg 1979, ApJ 230, 274. Gehrels 1986, ApJ 303,
    336. Churazov et al. 1996, ApJ 471, 673. Barlow 1990, NIM A 297, 496.
    """
    if statistic is not None:
        one_of("statistic", statistic, ("chi2", *COUNT_STATISTICS, *_OF_EVENTS))
    if background is None:
        _refuse_unused("is no use without background", background_scale=background_scale)
    place = _read_x(x)
    if y is None or statistic in _OF_EVENTS:
        _refuse_unused("is no use for unbinned events", y=y, y_err=y_err, background=background)
        data: Likelihood = _events(place, statistic or "unbinned", x_range, nan_policy)
        y_unit = unit_power(place.unit, -1)
    else:
        _refuse_unused("is only for unbinned events, with y=None", x_range=x_range)
        values = inputs.numbers("y", y)
        y_unit = values.unit
        if y_err is not None or statistic == "chi2":
            _refuse_unused("is only for counts, which need no y_err", background=background)
            data = _measurements(place, values, y_err, statistic, nan_policy)
        else:
            off = inputs.optional(inputs.numbers, "background", background)
            scale = inputs.one_or_each_in("background_scale", background_scale, values, None)
            rows = inputs.usable_rows(place, values, off, scale, nan_policy=nan_policy)
            check_counts(values, off, scale, rows, must_be_whole=statistic is None)
            taken = (_copy(rows, column) for column in (values, off, scale))
            design = Points(_copy(rows, place))
            data = count_likelihood(statistic, design, *taken, min_counts=min_background_counts)
    return solve(read_model(model, start, bounds, fixed, place.unit, y_unit), data, n_starts, rng)


def _refuse_unused(reason: str, **arguments: Any) -> None:
    for name, value in arguments.items():
        if value is not None:
            raise InputError(f"{name} {reason}; leave it out")


def _read_x(x: Any) -> Column:
    if is_astropy_time(x) or (table_columns(x) is None and unpack("x", x).values.ndim == 1):
        return inputs.times("x", x)
    return inputs.points("x", x)


def _copy(rows: Rows, column: Column | None) -> Any:
    return None if column is None else rows.take(column).copy()


def _measurements(
    x: Column, y: Column, y_err: Any, statistic: str | None, nan_policy: NanPolicy
) -> Gaussian:
    if statistic not in (None, "chi2"):
        raise InputError(f"statistic {statistic!r} is for counts; leave out it or y_err")
    is_like_y = y.unit is None or unit_of(y_err) == y.unit
    errors = inputs.one_or_each_in(
        "y_err", y_err, y, y.unit if is_like_y else difference_unit(y.unit)
    )
    if errors is None:
        raise InputError("statistic 'chi2' needs y_err; for counts, leave statistic out")
    rows = inputs.usable_rows(x, y, errors, nan_policy=nan_policy)
    rows.refuse(
        errors, errors.values <= 0, "is not above zero", "mask such rows; counts need no y_err"
    )
    return Gaussian("chi2", Points(_copy(rows, x)), _copy(rows, y), _copy(rows, errors))


def _events(x: Column, statistic: str, x_range: Any, nan_policy: NanPolicy) -> Unbinned:
    if statistic not in _OF_EVENTS:
        raise InputError(
            f"statistic {statistic!r} needs y; for events use 'unbinned' or 'extended'"
        )
    if x.values.ndim != 1:
        raise InputError(f"x must hold one number an event; got shape {x.values.shape}")
    ends = np.zeros(0) if x_range is None else inputs.setting("x_range", x_range, x.unit)
    if ends.shape != (2,) or not ends[0] < ends[1]:
        raise InputError(
            "x_range must be (low, high), the range in which events could have been seen; "
            f"got {x_range}"
        )
    rows = inputs.usable_rows(x, nan_policy=nan_policy)
    events = rows.take(x)
    outside = rows.restore((events < ends[0]) | (events > ends[1]), False)
    x.refuse(outside, "is outside x_range", "widen the range, or leave such events out")
    if not len(events):
        raise InputError("x holds no events; give at least one")
    return Unbinned.over(statistic, events, *ends)
