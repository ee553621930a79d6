"""`astropy.stats.bayesian_blocks`."""

import warnings
from typing import Any

import numpy as np
from astropy.stats import Events, FitnessFunc, PointMeasures, RegularEvents
from astropy.utils.exceptions import AstropyUserWarning

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro.compat._masks import without_masked
from fastastro.timeseries import variability

_BUILT_IN = {"events": Events, "regular_events": RegularEvents, "measures": PointMeasures}
_SMOOTH = 0.2  # the change from step to step that is typical of bins; for events it is over 1


def bayesian_blocks(
    t: Any, x: Any = None, sigma: Any = None, fitness: Any = "events", **kwargs: Any
) -> np.ndarray:
    """`astropy.stats.bayesian_blocks`, by `fastastro.bayesian_blocks`.

    Masked rows count as absent, errors stay with their rows in any order, and the first and last
    bins have their whole width. A fitness class of your own runs in astropy's search.
    """
    rule = _rule(fitness, kwargs)
    t, x, sigma = _in_time_order(*without_masked(t, x, sigma))
    if np.shape(sigma) == np.shape(x) == t.shape and np.isposinf(sigma).any():  # no weight
        t, x, sigma = (column[sigma != np.inf] for column in (t, x, sigma))
    if type(rule) not in _BUILT_IN.values():
        return rule.fit(t, x, sigma)
    times, values, errors = _checked(rule, t, x, sigma)
    penalty = rule.compute_ncp_prior(len(times)) if rule.ncp_prior is None else rule.ncp_prior
    if np.isnan(penalty):
        raise InputError("ncp_prior is NaN; give a number, or p0 or gamma above zero")
    if penalty <= 0:  # a split never lowers the likelihood
        return _edges(times, np.arange(1, len(times)))
    if len(times) == 1 or penalty == np.inf:
        return times[[0, -1]]
    if type(rule) is PointMeasures:
        data = {"t": times, "y": values, "dy": errors}
    elif type(rule) is RegularEvents:
        data = {"t": times, "counts": values, "trials": _ticks(times, values, float(rule.dt))}
    elif x is None:
        data = {"t": t}
    else:
        data = {"t": times, "counts": values, "exposure": _widths(times)}
    inner = variability.bayesian_blocks(**data, penalty=penalty).edges[1:-1]
    return _edges(times, times.searchsorted(inner))


def _rule(fitness: Any, options: dict[str, Any]) -> FitnessFunc:
    rule = _BUILT_IN.get(fitness, fitness)
    if isinstance(rule, type) and issubclass(rule, FitnessFunc):
        return rule(**options)
    if not isinstance(rule, FitnessFunc):
        raise InputError(f"fitness must be a FitnessFunc or one of {list(_BUILT_IN)}; got {rule!r}")
    if options:
        raise InputError(f"fitness is an instance, so {list(options)} do nothing; give them to it")
    return rule


def _in_time_order(t: Any, *others: Any) -> list[Any]:
    """As float arrays of our own, since astropy writes to ``x``, and sorts it but not ``sigma``."""
    t = np.asarray(t, float)
    columns: list[Any] = [None if each is None else np.array(each, float) for each in others]
    if t.ndim != 1 or (t[1:] >= t[:-1]).all():
        return [t, *columns]
    if all(each is None for each in columns):
        return [np.sort(t), *columns]
    order = np.argsort(t, kind="stable")
    return [t[order], *(each[order] if np.shape(each) == t.shape else each for each in columns)]


def _checked(rule: FitnessFunc, t: np.ndarray, x: Any, sigma: Any) -> tuple[Any, Any, Any]:
    """The different times, with a value and an error for each."""
    if not t.size:
        raise InputError("t is empty; give one time or more")
    for name, column in (("t", t), ("x", x), ("sigma", sigma)):
        if column is not None:
            inputs.setting(name, column)
    if type(rule) is Events and x is None and sigma is None and t.ndim == 1:
        return t[np.append(True, t[1:] > t[:-1])], None, None
    if x is not None and x.size == 1:
        x = np.full(t.shape, x.item())
    times, values, errors = rule.validate_input(t, x, sigma)
    return times, values, np.broadcast_to(errors, times.shape)


def _widths(times: np.ndarray) -> np.ndarray:
    """Each time owns what is nearer to it than to another. A bin at either end also reaches out."""
    steps = np.diff(times)
    changes = abs(np.log(steps[1:] / steps[:-1]))
    are_bins = 2 * np.count_nonzero(changes < _SMOOTH) >= len(changes)
    ends = (steps[:2].min(), steps[-2:].min()) if are_bins else (0.0, 0.0)
    return _between(steps, *ends)


def _ticks(times: np.ndarray, counts: np.ndarray, dt: float) -> np.ndarray:
    """How many ticks of the clock each time owns."""
    if not dt > 0:
        raise InputError(f"dt must be above zero; got {dt}")
    steps = np.diff(times) / dt
    rounding = 1e-8 + 2 * np.spacing(abs(times[[0, -1]]).max()) / dt
    ticks = _between(np.where(abs(steps - 1) < rounding, 1, steps), 1.0, 1.0)
    if (counts > ticks + rounding).any():
        message = "regular events: some are closer together than dt; check it"
        warnings.warn(message, AstropyUserWarning, stacklevel=3)
    return np.maximum(ticks, counts)


def _between(steps: np.ndarray, first: float, last: float) -> np.ndarray:
    steps = np.concatenate([[first], steps, [last]])
    return (steps[:-1] + steps[1:]) / 2


def _edges(times: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Astropy's edges: the first and last times, and midway to each time that starts a block."""
    return np.concatenate([times[:1], (times[starts - 1] + times[starts]) / 2, times[-1:]])
