"""A fit with harmonics and bands at any frequency, summed point by point, however singular.

Where phases gather in clumps, harmonics are nearly alike and their normal equations lose every
digit. So the shared columns give way to Newton's basis of the same space. For K terms, column m is

    sin((x - x[0]) / 2) ... sin((x - x[m - 1]) / 2) cos((x - x[m]) / 2) ** (2K - m)

where each node x[m] is the phase at which the sines before it are largest (Leja's order). Products
keep their relative precision, and scaled to 1 at their nodes the columns are far from alike. When
every phase is a node they vanish, which gives the rank exactly.

A ridge on the shared columns would not survive the change of basis, so they must have none.
"""

import math

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.lomb_scargle.system import (
    WIDE,
    Model,
    System,
    column_start,
    eliminate,
    explained,
)
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.phase import versine_and_sine

OWN = 3  # a band's own columns, in the models that are fitted here
# Rows of the scratch: the columns in the order of `System`, and then the running product of sines.
# All are multiplied by the root of the weight.
_ONE, _COSINE, _SINE = range(OWN)
_VALUES, _PRODUCT = -2, -1


def make_columns(model: Model) -> np.ndarray:
    """For Python: scratch for `newton_power`."""
    curve, columns = model.curve, np.zeros((OWN + 2 * model.nterms + 3, len(model.curve.t)))
    np.sqrt(curve.weight, out=columns[_ONE])
    np.divide(curve.signal, columns[_ONE], out=columns[_VALUES], where=curve.weight > 0)
    return columns


@kernel
def newton_power(
    model: Model, frequency: np.ndarray, columns: np.ndarray, system: System, power: np.ndarray
) -> None:
    """The power at each frequency."""
    lanes = simd.stack_array(WIDE, np.float64)
    for start in range(0, len(frequency), WIDE):
        count = min(WIDE, len(frequency) - start)
        for lane in range(count):
            _shared_columns(model, frequency[start + lane], columns)
            if system.bands:
                _own_columns(model.curve.t, frequency[start + lane], columns)
            _fill_lane(model, columns, system, lane)
        eliminate(system, model.ridges)
        simd.store(lanes, 0, explained(system))
        for lane in range(count):
            power[start + lane] = lanes[lane]


@helper
def _shared_columns(model: Model, frequency: float, columns: np.ndarray) -> None:
    t, product, degree = model.curve.t, columns[_PRODUCT], 2 * model.nterms
    same_phase = math.pi * frequency * model.same_time
    source = columns[_ONE]
    for order in range(degree + 1):
        node = _largest(source)
        scale = 1 / source[node] if source[node] else 0.0
        for at in range(0, len(t), LANES):
            versine, sine = versine_and_sine(frequency / 2, simd.load(t, at) - t[node])
            value = simd.load(source, at) * scale
            simd.store(product, at, simd.where(abs(sine) > same_phase, value * sine, 0.0))
            for _ in range(degree - order):
                value *= 1.0 - versine
            simd.store(columns[OWN + order], at, value)
        source = product


@helper
def _largest(values: np.ndarray) -> int:
    """The index of the greatest magnitude."""
    tops = simd.splat(0.0)
    for at in range(0, len(values), LANES):
        tops = simd.maximum(abs(simd.load(values, at)), tops)
    top = simd.largest(tops)
    for at in range(0, len(values), LANES):
        if simd.bits(abs(simd.load(values, at)) == top):
            for index in range(at, at + LANES):
                if abs(values[index]) == top:
                    return index
    return 0


@helper
def _own_columns(t: np.ndarray, frequency: float, columns: np.ndarray) -> None:
    for at in range(0, len(t), LANES):
        versine, sine = versine_and_sine(frequency, simd.load(t, at))
        root_weight = simd.load(columns[_ONE], at)
        simd.store(columns[_COSINE], at, root_weight * (1.0 - versine))
        simd.store(columns[_SINE], at, root_weight * sine)


@helper
def _fill_lane(model: Model, columns: np.ndarray, system: System, lane: int) -> None:
    """Write one frequency's normal equations."""
    last = system.size - 1
    for band in range(system.bands + 1):
        is_own = band < system.bands
        start = model.starts[band] if is_own else 0
        stop = model.starts[band + 1] if is_own else columns.shape[1]
        for column in range(0 if is_own else OWN, OWN if is_own else last):
            cells = system.matrix[column_start(system, band, column) + lane :]
            for row in range(column, system.size):
                cells[row * WIDE] = dot(columns[column], columns[row], start, stop)
            if cells[column * WIDE] == 0:  # a column that has vanished must not divide by zero
                cells[column * WIDE] = 1.0
    system.matrix[column_start(system, 0, last) + last * WIDE + lane] = 0.0


@helper(inline=True)
def dot(left: np.ndarray, right: np.ndarray, start: int, stop: int) -> float:
    """The inner product over a span of whole vectors."""
    total = simd.splat(0.0)
    for at in range(start, stop, LANES):
        total = simd.fma(simd.load(left, at), simd.load(right, at), total)
    return simd.total(total)
