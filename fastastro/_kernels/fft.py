"""A Fourier transform for input that is mostly zeros, as an oversampled periodogram's is.

A transform of length ``N = rows * LANES`` evaluates the polynomial ``g(z) = Σ g[u] z**u`` at the
points ``z = exp(2πik / N)``. Lane ``l`` takes the ``k`` that leave the remainder ``l`` on division
by `LANES`, so that a vector holds consecutive outputs and nothing is ever shuffled. At those
points ``z**rows`` is one constant, so the input is first folded to ``rows`` terms, at a cost that
follows its occupied length alone. Each radix-4 pass then splits a remainder modulo ``z**size - c``
into the four remainders modulo ``z**(size / 4) - c**(1 / 4)``, until each is a single value.

A row is `LANES` real parts followed by `LANES` imaginary parts.
"""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.simd import LANES

ROW = 2 * LANES
_CACHED_ROWS = 256  # a remainder of this size is finished while it is in the first-level cache


class Tables(NamedTuple):
    """The constants of one length of transform."""

    rows: int
    folds: np.ndarray  # row p: z**(p * rows)
    twiddles: np.ndarray  # three rows a split, in the order of a 4-ary heap


def make_tables(rows: int) -> tuple[Tables, np.ndarray]:
    """For Python: the tables for ``rows``, a power of 4, and where the output will stand.

    Outputs ``m * LANES`` onwards are the row that starts at ``starts[m]``.
    """
    lanes = np.arange(LANES) / LANES
    turns, splits = lanes[np.newaxis], []  # the argument of each remainder's c
    while len(turns) < rows:
        splits.append(turns[:, np.newaxis] / 4 * np.arange(1, 4)[:, np.newaxis])
        turns = (turns[:, np.newaxis] + np.arange(4)[:, np.newaxis]).reshape(-1, LANES) / 4
    folds = _phasor_rows(np.outer(np.arange(LANES), lanes))
    twiddles = _phasor_rows(np.concatenate(splits).reshape(-1, LANES))
    return Tables(rows, folds, twiddles), ROW * np.argsort(turns[:, 0])


def _phasor_rows(turns: np.ndarray) -> np.ndarray:
    rows = simd.aligned_zeros((len(turns), 2, LANES))
    rows[:, 0], rows[:, 1] = np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)
    return rows.ravel()


@helper(inline=True)
def load_row(array: np.ndarray, start: int) -> tuple[Any, Any]:
    """The real and imaginary parts of the row at ``start``."""
    return simd.load(array, start), simd.load(array, start + LANES)


@helper(inline=True)
def _store_row(array: np.ndarray, start: int, real: Any, imag: Any) -> None:
    simd.store(array, start, real)
    simd.store(array, start + LANES, imag)


@helper(inline=True)
def times(left: tuple[Any, Any], right: tuple[Any, Any]) -> tuple[Any, Any]:
    """The product of two complex vectors."""
    return (
        simd.fma(left[0], right[0], -(left[1] * right[1])),
        simd.fma(left[0], right[1], left[1] * right[0]),
    )


@helper
def transform(
    tables: Tables, real: np.ndarray, imag: np.ndarray, used: int, out: np.ndarray
) -> None:
    """``Σ (real[u] + i imag[u]) exp(2πiuk / N)`` over ``u < used``, for every ``k``, into ``out``.

    The input is zero from ``used`` to ``rows``. It may be longer than ``N``, and then wraps round.
    """
    _fold(tables, real, imag, used, out)
    rows = tables.rows
    piece = min(rows, _CACHED_ROWS)
    for start in range(0, rows, piece):  # depth first: a large remainder is split as it is reached
        size, first_node = rows, 0
        while size > 1:
            if start % size == 0:
                node, count = first_node + start // size, max(piece // size, 1)
                _split(out, ROW * start, ROW * size // 4, tables.twiddles, node, count)
            size, first_node = size // 4, 4 * first_node + 1


@helper
def _fold(tables: Tables, real: np.ndarray, imag: np.ndarray, used: int, out: np.ndarray) -> None:
    rows = tables.rows
    for row in range(rows):
        _store_row(out, ROW * row, simd.splat(real[row]), simd.splat(imag[row]))
    for start in range(rows, used, rows):
        factor = load_row(tables.folds, ROW * (start // rows % LANES))
        for row in range(min(rows, used - start)):
            cell = np.uint64(start + row)
            term = times((simd.splat(real[cell]), simd.splat(imag[cell])), factor)
            before = load_row(out, ROW * row)
            _store_row(out, ROW * row, before[0] + term[0], before[1] + term[1])


@helper
def _split(
    data: np.ndarray, start: int, quarter: int, twiddles: np.ndarray, node: int, count: int
) -> None:
    """Split ``count`` consecutive remainders, each of four quarters, in place."""
    for twiddle in range(3 * ROW * node, 3 * ROW * (node + count), 3 * ROW):
        root = load_row(twiddles, twiddle)
        root_squared = load_row(twiddles, twiddle + ROW)
        root_cubed = load_row(twiddles, twiddle + 2 * ROW)
        at, stop = start, start + quarter
        while at < stop:
            a = load_row(data, at)
            c = times(load_row(data, at + 2 * quarter), root_squared)
            even_sum, even_difference = (a[0] + c[0], a[1] + c[1]), (a[0] - c[0], a[1] - c[1])
            b = times(load_row(data, at + quarter), root)
            d = times(load_row(data, at + 3 * quarter), root_cubed)
            _store_pair(data, at, 2 * quarter, even_sum, (b[0] + d[0], b[1] + d[1]))
            _store_pair(
                data, at + quarter, 2 * quarter, even_difference, (d[1] - b[1], b[0] - d[0])
            )
            at += ROW
        start += 4 * quarter


@helper(inline=True)
def _store_pair(data: np.ndarray, at: int, apart: int, even: Any, odd: Any) -> None:
    _store_row(data, at, even[0] + odd[0], even[1] + odd[1])
    _store_row(data, at + apart, even[0] - odd[0], even[1] - odd[1])
