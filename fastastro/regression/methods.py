"""The estimators by name, what each can use, and which one suits the data."""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from fastastro._core.errors import InputError
from fastastro.regression import least_squares, m_estimators, moments
from fastastro.regression.bootstrap import Estimator
from fastastro.regression.likelihood import likelihood
from fastastro.regression.orthogonal import orthogonal
from fastastro.regression.quantile import quantile
from fastastro.regression.simex import simex
from fastastro.regression.theil_sen import theil_sen
from fastastro.regression.trimmed import trimmed

LIMITS = {"upper_limit", "lower_limit"}
_ELLIPSES = {"x_err", "y_err", "correlation"}
_SCATTER, _NO_SCATTER = {"intrinsic_scatter=True"}, {"intrinsic_scatter=False"}
_PAIRED = {"bootstrap='paired'"}
# Residuals can be moved about only if they are vertical, and x is exact.
_ANY_BOOTSTRAP = {*_PAIRED, "bootstrap='residual'", "bootstrap='wild'"}
_VERTICAL = _ANY_BOOTSTRAP | _SCATTER


class Method(NamedTuple):
    """An estimator, the arguments that it ``takes``, and the one that it ``needs``, if any."""

    estimator: Estimator | None  # the generative model is sampled instead
    takes: set[str]
    needs: str | None = None


def _from_moments(slope: moments.Slope, errors: Collection[str] = _ELLIPSES) -> Method:
    return Method(partial(moments.from_moments, slope), {*errors, *_PAIRED, *_SCATTER})


METHODS = {
    "generative": Method(
        None, {*_ELLIPSES, *LIMITS, *_SCATTER, *_NO_SCATTER, "outliers", "n_effective", "max_steps"}
    ),
    "likelihood": Method(likelihood, {"y_err", "degree", *LIMITS, *_VERTICAL}),
    "ols": Method(least_squares.ordinary, {"degree", *_VERTICAL}),
    "wls": Method(
        least_squares.weighted, {"y_err", "degree", *_ANY_BOOTSTRAP, *_NO_SCATTER}, "y_err"
    ),
    "reverse": Method(least_squares.reverse, {"x_err", *_PAIRED}),
    "orthogonal": Method(orthogonal, _ELLIPSES | _PAIRED | _NO_SCATTER),
    "bisector": _from_moments(moments.bisector, errors=()),
    "bces": _from_moments(moments.y_on_x),
    "bces-reverse": _from_moments(moments.x_on_y),
    "bces-bisector": _from_moments(moments.bisector),
    "bces-orthogonal": _from_moments(moments.major_axis),
    "simex": Method(simex, {"extrapolation", *_ELLIPSES, *_PAIRED, *_SCATTER}, "x_err"),
    "huber": Method(m_estimators.huber, {"y_err", "degree", "threshold", *_ANY_BOOTSTRAP}),
    "tukey": Method(m_estimators.tukey, {"y_err", "threshold", *_ANY_BOOTSTRAP}),
    "lad": Method(quantile, {"y_err", *_ANY_BOOTSTRAP}),
    "quantile": Method(quantile, {"quantile", *_VERTICAL}, "quantile"),
    "lts": Method(trimmed, {"y_err", "keep", *_ANY_BOOTSTRAP}),
    "theil-sen": Method(theil_sen, _VERTICAL),
    "sigma-clip": Method(least_squares.clipped, {"y_err", "degree", "threshold", *_ANY_BOOTSTRAP}),
}
# Tied values can hold a median still: the line itself, or the scale that tells what is an outlier.
MEDIAN_LINES, MEDIAN_SCALES = {"lad", "quantile", "theil-sen"}, {"huber", "tukey", "lts"}
# These move by jumps, or at random, when a row is left out; a jackknife would magnify that.
JUMPY = MEDIAN_LINES | {"tukey", "lts", "sigma-clip", "simex"}


def choose(method: str, given: set[str]) -> str:
    """The method's name, once it is sure to use all the arguments ``given``."""
    if given & _NO_SCATTER and not given & _ELLIPSES:
        raise InputError("intrinsic_scatter=False leaves the scatter to the errors; give y_err")
    if method == "auto":
        method = _suitable(given)
    _, takes, needs = METHODS[method]
    if unused := sorted(given - takes):
        raise InputError(f"{unused[0]} cannot be used by method {method!r}; {_cure(given)}")
    if needs and needs not in given:
        raise InputError(f"{needs} is missing, which method {method!r} needs; give it")
    if method == "likelihood" and given & LIMITS and "y_err" in given:
        raise InputError(
            "y_err and limits together cannot be used by method 'likelihood'; use 'generative'"
        )
    if given & LIMITS and given & (_ANY_BOOTSTRAP - _PAIRED):
        raise InputError("bootstrap must be 'paired' with limits, whose residuals are unknown")
    return method


def _suitable(given: set[str]) -> str:
    """The quickest fit of the whole generative model."""
    has_limits = bool(given & LIMITS)
    if given & {"outliers", "x_err"} or (has_limits and "y_err" in given):
        return "generative"
    if given & _NO_SCATTER and "y_err" in given:
        return "wls"
    return "likelihood" if has_limits or "y_err" in given else "ols"


def _cure(given: set[str]) -> str:
    able = [repr(name) for name, method in METHODS.items() if given <= method.takes]
    return f"leave it out, or use one of {', '.join(able)}" if able else "leave it out"
