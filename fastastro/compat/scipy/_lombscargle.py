"""`scipy.signal.lombscargle`."""

import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from scipy._lib.deprecation import _NoValue

from fastastro._core.errors import InputError
from fastastro.compat._light_curves import power_at
from fastastro.compat._masks import without_masked
from fastastro.timeseries.curves import CurveError

_OPTIONS = ("precenter", "normalize", "weights", "floating_mean")
_CYCLES_A_RADIAN = 0.5 / np.pi


def _options_by_position(function: Callable[..., Any]) -> Callable[..., Any]:
    """SciPy still takes them so, with a warning."""

    @wraps(function)
    def lenient(*args: Any, **options: Any) -> Any:
        if not 3 < len(args) <= 3 + len(_OPTIONS):
            return function(*args, **options)
        message = "options by position are deprecated in SciPy; use keyword arguments"
        warnings.warn(message, DeprecationWarning, stacklevel=2)
        return function(*args[:3], **dict(zip(_OPTIONS, args[3:])), **options)

    return lenient


@_options_by_position
def lombscargle(
    x: Any,
    y: Any,
    freqs: Any,
    *,
    precenter: Any = _NoValue,
    normalize: bool | str = False,
    weights: Any = None,
    floating_mean: bool = False,
) -> np.ndarray:
    """`scipy.signal.lombscargle`, by `fastastro.lomb_scargle`. ``freqs`` are angular.

    Rows that are masked or weigh nothing count as absent, and a singular fit gets its exact power.
    """
    if isinstance(normalize, bool):
        normalize = "normalize" if normalize else "power"
    if normalize not in ("power", "normalize", "amplitude"):
        raise InputError(
            "normalize must be False or 'power', True or 'normalize', or 'amplitude'; "
            f"got {normalize!r}"
        )
    t, y, dy = _curve(*without_masked(x, y, weights))
    frequency = np.asarray(freqs, float) * _CYCLES_A_RADIAN
    if frequency.ndim != 1 or not frequency.size:
        raise InputError(f"freqs must be a column of one value or more; got {frequency.shape}")
    if precenter is not _NoValue:
        message = "SciPy deprecates this option; leave 'precenter' unspecified, and centre y"
        warnings.warn(message, DeprecationWarning, stacklevel=3)
        if precenter:
            y = y - y[0]  # so that constant values leave exact zeros
            y -= y.mean()
    try:
        found = power_at(
            frequency,
            t,
            y,
            dy,
            amplitude=normalize == "amplitude",
            fit_mean=floating_mean,
            mean=None if floating_mean else 0.0,
            normalization="psd" if normalize == "power" else "standard",
        )
    except CurveError as error:
        if error.status != "constant values" or normalize == "normalize":
            raise
        found = np.zeros(len(frequency), complex if normalize == "amplitude" else float)
    return found.squeeze()[()] if normalize == "amplitude" else found.squeeze()


def _curve(x: Any, y: Any, weights: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Errors come from weights with a mean of 1, for which "psd" is SciPy's scale of power."""
    t, y = np.asarray(x, float), np.asarray(y, float)
    weights = None if weights is None else np.asarray(weights, float)
    shapes = [each.shape for each in (t, y, weights) if each is not None]
    if t.ndim != 1 or not t.size or shapes.count(t.shape) < len(shapes):
        raise InputError(f"x, y and weights must be columns of one length above 0; got {shapes}")
    if weights is None:
        return t, y, None
    least, total = weights.item(weights.argmin()), np.add.reduce(weights)
    if not (least >= 0 and total > 0):
        raise InputError("weights must be zero or more, and not all zero; check the column")
    if not least:
        t, y, weights = (each[weights > 0] for each in (t, y, weights))
    return t, y, np.sqrt(total / len(t) / weights)
