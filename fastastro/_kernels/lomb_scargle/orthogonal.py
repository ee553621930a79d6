"""A fit with any ridges at any frequency, by Gram-Schmidt with the longest column first.

This never forms the normal equations, so it loses half as many digits as they do. A ridge is one
more row, after the points: each band has a span of such rows, and the shared columns have the last.
"""

import math

import numpy as np

from fastastro._kernels import fft, simd
from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.lomb_scargle.newton import dot
from fastastro._kernels.lomb_scargle.system import Model
from fastastro._kernels.simd import LANES
from fastastro._kernels.simd.phase import versine_and_sine

Spans = tuple[tuple[int, int], tuple[int, int]]

_ROUNDING = 2.0**-48  # of a column, once others have been taken off it
_VALUES, _GIVEN_VALUES, _ROOT_WEIGHT = -3, -2, -1  # rows of the scratch, after the columns


def make_columns(model: Model) -> np.ndarray:
    """For Python: scratch for `orthogonal_power`."""
    curve, points = model.curve, len(model.curve.t)
    ridge_rows = (len(model.weights) + 1) * LANES * (2 * model.nterms // LANES + 1)
    columns = np.zeros((len(model.ridges) + 2, points + ridge_rows))
    root_weight = np.sqrt(curve.weight, out=columns[_ROOT_WEIGHT, :points])
    np.divide(curve.signal, root_weight, out=columns[_GIVEN_VALUES, :points], where=root_weight > 0)
    return columns


@kernel
def orthogonal_power(
    model: Model, frequency: np.ndarray, columns: np.ndarray, power: np.ndarray
) -> None:
    """The power at each frequency."""
    bands, points, rows = len(model.weights), len(model.curve.t), columns.shape[1]
    each, last = (rows - points) // (bands + 1), len(model.ridges) - 1
    for index in range(len(frequency)):
        _fill_columns(model, frequency[index], columns, each)
        noise = model.nterms * (math.pi * frequency[index] * model.same_time + _ROUNDING)
        total = 0.0
        for band in range(bands + 1):
            if band < bands:
                ridge_rows = points + band * each, points + (band + 1) * each
                spans = (model.starts[band], model.starts[band + 1]), ridge_rows
                first, stop, weight = 0, model.own, model.weights[band]
            else:
                spans = (model.starts[0], points), (points, rows)
                first, stop, weight = model.own, last, 1.0
            total += _take_off(columns, first, stop, spans, weight * noise * noise)
        power[index] = min(total, 1.0)


@helper
def _fill_columns(model: Model, frequency: float, columns: np.ndarray, each: int) -> None:
    own, points, bands = model.own, len(model.curve.t), len(model.weights)
    for at in range(0, points, LANES):
        versine, sine = versine_and_sine(frequency, simd.load(model.curve.t, at))
        wave = simd.load(columns[_ROOT_WEIGHT], at), simd.splat(0.0)
        simd.store(columns[own], at, wave[0])
        for harmonic in range(1, model.nterms + 1):
            wave = fft.times(wave, (1.0 - versine, sine))
            simd.store(columns[own + 2 * harmonic - 1], at, wave[0])
            simd.store(columns[own + 2 * harmonic], at, wave[1])
    for column in range(len(model.ridges) - 1):
        # A band's own columns come first, while the shared ones that they copy are whole.
        source, ridge = columns[column + own if column < own else column], model.ridges[column]
        for at in range(0, columns.shape[1], LANES):
            is_used = at < points and ridge < math.inf
            simd.store(columns[column], at, simd.load(source, at) if is_used else simd.splat(0.0))
        if ridge < math.inf and column < own:
            for band in range(bands):
                columns[column, points + band * each + column] = math.sqrt(ridge)
        elif ridge < math.inf:
            columns[column, points + bands * each + column - own] = math.sqrt(ridge)
    for at in range(0, columns.shape[1], LANES):
        simd.store(columns[_VALUES], at, simd.load(columns[_GIVEN_VALUES], at))


@helper
def _take_off(columns: np.ndarray, first: int, stop: int, spans: Spans, noise: float) -> float:
    """Take these columns off all later ones, within the spans. Returns the fall in χ²."""
    fall, values = 0.0, len(columns) + _VALUES
    for column in range(first, stop):
        longest, square = _longest(columns, column, stop, spans)
        if square <= noise:
            break
        _swap(columns[column], columns[longest], spans)
        share = 0.0
        for later in range(column + 1, values + 1):
            share = _inner(columns[column], columns[later], spans) / square
            _add(-share, columns[column], columns[later], spans)
        fall += share * share * square
    return fall


@helper
def _longest(columns: np.ndarray, first: int, stop: int, spans: Spans) -> tuple[int, float]:
    """The index of the longest of these columns, and its square."""
    longest, square = first, 0.0
    for column in range(first, stop):
        found = _inner(columns[column], columns[column], spans)
        if found > square:
            longest, square = column, found
    return longest, square


@helper
def _inner(left: np.ndarray, right: np.ndarray, spans: Spans) -> float:
    return dot(left, right, spans[0][0], spans[0][1]) + dot(left, right, spans[1][0], spans[1][1])


@helper
def _add(factor: float, source: np.ndarray, target: np.ndarray, spans: Spans) -> None:
    for start, stop in spans:
        for at in range(start, stop, LANES):
            simd.store(target, at, simd.fma(simd.load(source, at), factor, simd.load(target, at)))


@helper
def _swap(left: np.ndarray, right: np.ndarray, spans: Spans) -> None:
    for start, stop in spans:
        for at in range(start, stop, LANES):
            held = simd.load(left, at)
            simd.store(left, at, simd.load(right, at))
            simd.store(right, at, held)
