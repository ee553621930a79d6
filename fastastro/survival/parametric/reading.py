"""Check the rows of a fit, and put them on the axis that its model is simple on."""

from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro.survival.bounds import read_bounds, refuse
from fastastro.survival.limits import read_flags, refuse_both
from fastastro.survival.parametric.completeness import completeness_grid
from fastastro.survival.parametric.data import Data
from fastastro.survival.parametric.distributions import DISTRIBUTIONS, refuse_open_end
from fastastro.survival.selection import completeness_at

_LARGEST_LOG = 690.0
_WIDEST = 1e120


def read_rows(
    column: inputs.Column, limits: tuple[Any, Any], truncation: Any, nan_policy: inputs.NanPolicy
) -> tuple[Data, inputs.Rows]:
    """The usable rows, as given. ``limits`` are the flags of upper and of lower limits."""
    flags, bounds = read_flags(*limits), read_bounds(truncation, column)
    rows = inputs.usable_rows(column, *flags.values(), *bounds.columns, nan_policy=nan_policy)
    refuse_both(flags)
    upper, lower = (
        rows.take(flags[side]).copy() if side in flags else np.zeros(len(rows), bool)
        for side in ("upper", "lower")
    )
    low, high = bounds.take(rows, column)
    return Data(rows.take(column).copy(), upper, lower, low.copy(), high.copy()), rows


def sorted_logs(values: np.ndarray, name: str) -> np.ndarray:
    """The ascending logs of those values that could start a power law."""
    if name != "power-law":
        raise InputError(f"truncation=('auto', None) is for 'power-law'; give {name!r} a number")
    return np.log(np.sort(values[values > 0]))


def on_model_axis(
    data: Data, name: str, column: inputs.Column, rows: inputs.Rows
) -> tuple[Data, float]:
    """Check that the rows suit the distribution. Also returns the log of the axis' Jacobian."""
    if not data.detected.any():
        lack = "only limits" if len(data.y) else "no usable rows"
        raise InputError(f"values has {lack}; give at least one detection")
    refuse_open_end(name, data.low, data.high)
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


def with_completeness(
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
