"""A fit with harmonics and bands at any frequency, summed point by point, however singular.

Where phases gather on part of the circle, harmonics are nearly alike and their normal equations
lose every digit. So the shared columns are replaced by an orthonormal basis of the same space, made
by Arnoldi's method: from 1 and the sine, each new column is the versine times the last but one,
less its parts along all the earlier ones (Brubeck, Nakatsukasa & Trefethen 2021).
"""

import math

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.lomb_scargle.curve import Curve
from fastastro._kernels.lomb_scargle.direct import ROUNDINGS
from fastastro._kernels.lomb_scargle.system import (
    OWN,
    WIDE,
    Model,
    System,
    column_start,
    eliminate,
    explained,
)
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.phase import versine_and_sine

MOST_TERMS = 20
_MOST_COLUMNS = 2 * MOST_TERMS + 1
# Rows of the scratch. Those up to the first of the basis are also a band's own columns.
_ONE, _COSINE, _SINE, _BASIS = range(4)
_VERSINE = -1
_MOSTLY_KEPT = 0.1  # a column that keeps less of its square norm is made orthogonal once more
_LOST = 2.0**-98  # and one that keeps less than this holds only the rounding of that work


def make_columns(model: Model) -> np.ndarray:
    """For Python: scratch for `orthogonal_power`."""
    columns = np.empty((_BASIS + 2 * model.nterms + 2, len(model.curve.t)))
    columns[_ONE] = columns[_BASIS] = 1
    return columns


@kernel
def orthogonal_power(
    model: Model, frequency: np.ndarray, columns: np.ndarray, system: System, power: np.ndarray
) -> None:
    """The power at each frequency."""
    lanes = simd.stack_array(WIDE, np.float64)
    for start in range(0, len(frequency), WIDE):
        count = min(WIDE, len(frequency) - start)
        for at in range(0, len(system.matrix), LANES):
            simd.store(system.matrix, at, simd.splat(0.0))
        for lane in range(count):
            _make_basis(model.curve, frequency[start + lane], columns)
            _fill_lane(model, columns, system, lane)
        eliminate(system, model.ridge)
        simd.store(lanes, 0, explained(system))
        for lane in range(count):
            power[start + lane] = lanes[lane]


@helper
def _make_basis(curve: Curve, frequency: float, columns: np.ndarray) -> None:
    for at in range(0, len(curve.t), LANES):
        versine, sine = versine_and_sine(frequency, simd.load(curve.t, at))
        simd.store(columns[_VERSINE], at, versine)
        simd.store(columns[_COSINE], at, 1.0 - versine)
        simd.store(columns[_SINE], at, sine)
    basis = columns[_BASIS:_VERSINE]
    slip = ROUNDINGS * 2 * math.pi * frequency * curve.rounding
    for column in range(1, len(basis)):
        # The slope is the factor's change with phase, through which rounded times move the column.
        factor = columns[_SINE if column == 1 else _VERSINE]
        slope = columns[_COSINE if column == 1 else _SINE]
        parent, norm, drift = basis[max(column - 2, 0)], simd.splat(0.0), simd.splat(0.0)
        for at in range(0, len(curve.t), LANES):
            old, weight = simd.load(parent, at), simd.load(curve.weight, at)
            new, moved = old * simd.load(factor, at), old * simd.load(slope, at)
            simd.store(basis[column], at, new)
            norm, drift = norm + weight * new * new, drift + weight * moved * moved
        harmonic_slip = slip * ((column + 1) // 2)
        noise = harmonic_slip * harmonic_slip * simd.total(drift) + _LOST * simd.total(norm)
        _orthonormalise(curve.weight, basis, column, simd.total(norm), noise)


@helper(fastmath=("contract",))
def _orthonormalise(
    weight: np.ndarray, basis: np.ndarray, column: int, norm: float, noise: float
) -> None:
    """A column of which only noise is left becomes zero, and so do all that descend from it."""
    new, parts = basis[column], simd.stack_array(_MOST_COLUMNS, np.float64)
    while norm > noise:
        for earlier in range(column):
            parts[earlier] = _dot(weight, new, basis[earlier], np.int64(0), len(new))
        left = simd.splat(0.0)
        for at in range(0, len(new), LANES):
            value = simd.load(new, at)
            for earlier in range(column):
                value = value - parts[earlier] * simd.load(basis, earlier * len(new) + at)
            simd.store(new, at, value)
            left = left + simd.load(weight, at) * value * value
        before, norm = norm, simd.total(left)
        if norm > _MOSTLY_KEPT * before:
            break
    scale = 1 / math.sqrt(norm) if norm > noise else 0.0
    for at in range(0, len(new), LANES):
        simd.store(new, at, simd.load(new, at) * scale)


@helper
def _fill_lane(model: Model, columns: np.ndarray, system: System, lane: int) -> None:
    """Write one frequency's equations. The shared columns are orthonormal, or zero."""
    curve, last = model.curve, system.size - 1
    for band in range(system.bands + 1):
        is_own = band < system.bands
        start, stop = (model.starts[band], model.starts[band + 1]) if is_own else (0, len(curve.t))
        for column in range(0 if is_own else OWN, OWN if is_own else last):
            cells = system.matrix[column_start(system, band, column) + lane :]
            cells[column * WIDE] = 1.0
            for row in range(column, last if is_own else column):
                cells[row * WIDE] = _dot(curve.weight, columns[column], columns[row], start, stop)
            cells[last * WIDE] = _dot(curve.signal, columns[column], columns[0], start, stop)


@helper(fastmath=("contract",))
def _dot(weight: np.ndarray, left: np.ndarray, right: np.ndarray, start: int, stop: int) -> float:
    total = simd.splat(0.0)
    for at in range(start, stop, LANES):
        total = total + simd.load(weight, at) * simd.load(left, at) * simd.load(right, at)
    return simd.total(total)
