"""Read light curves, and put one into the form that the kernels take."""

import math
from numbers import Real
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.inputs import Column, Rows
from fastastro._core.options import positive
from fastastro._core.units import unit_of, unit_power
from fastastro._kernels.lomb_scargle import curve as kernels
from fastastro._kernels.lomb_scargle.curve import Curve
from fastastro._kernels.simd import LANES
from fastastro.timeseries.design import Design

_USUAL, _FLOAT = Design(), np.dtype(float)
_PROBLEMS = {
    kernels.BAD_ERROR: ("zero or negative error", "dy is not above zero; mask such rows"),
    kernels.TOO_FEW: (
        "too few points",
        f"t has fewer than {kernels.FEWEST_TIMES} different times, which any period fits; "
        "give more points",
    ),
    kernels.CONSTANT: ("constant values", "y is constant, so it has no period; check the column"),
}


class CurveError(InputError):
    """Why one curve has no period. A catalog reports the short ``status``, and goes on."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message

    def __str__(self) -> str:
        return self.message


def read_columns(t: Any, y: Any, dy: Any) -> tuple[Column, Column, Column | None]:
    """Times, values, and errors in the unit of the values."""
    times, values = inputs.times("t", t), inputs.numbers("y", y)
    errors = read_errors(dy, len(values.values))
    return times, values, None if errors is None else errors.to(unit_power(values.unit, 1))


def read_errors(dy: Any, count: int) -> Column | None:
    """One error a row, though one will do for all."""
    if not is_scalar(dy):
        return inputs.optional(inputs.numbers, "dy", dy)
    error = positive("dy", float(inputs.setting("dy", dy, unit_of(dy))))
    return Column("dy", np.full(count, error), unit=unit_of(dy))


def refuse_bad_errors(errors: Column | None, rows: Rows) -> None:
    """Raise for the first row in use whose error is not above zero."""
    if errors is not None and not errors.values.min(initial=1) > 0:
        cure = "mask such rows, or give them an error"
        rows.refuse(errors, errors.values <= 0, "is zero or negative", cure)


def is_plain_column(data: Any) -> bool:
    """Whether a kernel can take ``data`` as it is, so that a short call need not unpack it."""
    is_column = type(data) is np.ndarray and data.ndim == 1
    # Asking a broadcast array whether it is writable raises a warning, so its stride comes first.
    return is_column and data.dtype == _FLOAT and data.strides == (8,) and data.flags.carray


def is_scalar(data: Any) -> bool:
    """Whether ``data`` is one number, with or without a unit, where a column would also do."""
    return data.shape == () if hasattr(data, "shape") else isinstance(data, Real)


def check_curve(t: np.ndarray, y: np.ndarray, dy: np.ndarray, design: Design = _USUAL) -> None:
    """Raise a `CurveError` if no period can be sought in these points."""
    problem = kernels.diagnose(t, y, dy)
    may_pass = problem == kernels.CONSTANT or (
        problem == kernels.TOO_FEW and design.allow_perfect_fit and len(t)
    )
    if may_pass:
        varies = (y != (y[0] if design.mean is None else design.mean)).any()
        problem = kernels.USABLE if varies else kernels.CONSTANT
    if problem:
        raise CurveError(*_PROBLEMS[problem])


def make_curve(
    t: np.ndarray, y: np.ndarray, dy: np.ndarray | None, design: Design = _USUAL
) -> Curve:
    """The standardised curve, which shares no memory with the input."""
    dy = np.ones(len(t)) if dy is None else dy
    check_curve(t, y, dy, design)
    arrays = np.zeros((3, len(t) + -len(t) % LANES))
    earliest, baseline, spread, rounding, chi = kernels.standardise(t, y, dy, arrays)
    if design.mean is not None:
        chi = kernels.measure_from(design.mean, y, dy, arrays)
    if not (math.isfinite(arrays[2, 0]) and (spread > 0 or not baseline) and baseline < 1e300):
        raise CurveError(
            "values out of range",
            "t, y or dy spans more orders of magnitude than a fit can; mask any placeholders",
        )
    numbers = earliest, baseline, spread, rounding, chi, bool(design.fit_mean)
    return Curve(arrays[0], arrays[1], arrays[2], *numbers)
