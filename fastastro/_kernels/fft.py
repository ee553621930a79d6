"""A Fourier transform for input that is mostly zeros, as an oversampled periodogram's is.

A transform of length ``N = rows * lanes`` evaluates the polynomial ``g(z) = Σ g[u] z**u`` at the
points ``z = exp(2πik / N)``. Lane ``l`` takes the ``k`` that leave the remainder ``l`` on division
by ``lanes``, so that a vector holds consecutive outputs and nothing is ever shuffled. At those
points ``z**rows`` is one constant, so the input is first folded to ``rows`` terms, at a cost that
follows its occupied length alone. Each radix-4 pass then splits a remainder modulo ``z**size - c``
into the four remainders modulo ``z**(size / 4) - c**(1 / 4)``, until each is a single value.

A row is a register of real parts followed by one of imaginary parts. The arrays' type sets the
precision: ``lanes`` is `LANES` for float64, and twice that for float32.
"""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.simd import LANES

ROW = 2 * LANES  # of float64
_CACHED_ROWS = 256  # a remainder of this size is finished while it is in the first-level cache


class Terms(NamedTuple):
    """Complex numbers, with their parts in separate arrays."""

    real: np.ndarray
    imag: np.ndarray


class Tables(NamedTuple):
    """The constants of one length of transform."""

    rows: int
    folds: np.ndarray  # row p: z**(p * rows)
    twiddles: np.ndarray  # three rows a split, in the order of a 4-ary heap


def lanes_of(dtype: type) -> int:
    """For Python: how many of these fill a register."""
    return LANES * 8 // np.dtype(dtype).itemsize


def make_tables(rows: int, dtype: type = np.float64) -> tuple[Tables, np.ndarray]:
    """For Python: the tables for ``rows``, a power of 4, and where the output will stand.

    Outputs ``m * lanes`` onwards are the row that starts at ``starts[m]``.
    """
    width = lanes_of(dtype)
    lanes = np.arange(width) / width
    turns, splits = lanes[np.newaxis], []  # the argument of each remainder's c
    while len(turns) < rows:
        splits.append(turns[:, np.newaxis] / 4 * np.arange(1, 4)[:, np.newaxis])
        turns = (turns[:, np.newaxis] + np.arange(4)[:, np.newaxis]).reshape(-1, width) / 4
    folds = _phasor_rows(np.outer(np.arange(width), lanes), dtype)
    twiddles = _phasor_rows(np.concatenate(splits).reshape(-1, width), dtype)
    return Tables(rows, folds, twiddles), 2 * width * np.argsort(turns[:, 0])


def _phasor_rows(turns: np.ndarray, dtype: type) -> np.ndarray:
    rows = simd.aligned_zeros((len(turns), 2, turns.shape[1]), dtype)
    rows[:, 0], rows[:, 1] = np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)
    return rows.ravel()


@helper(inline=True)
def load_row(array: np.ndarray, start: int) -> tuple[Any, Any]:
    """The real and imaginary parts of the row at ``start``."""
    lanes = simd.lanes_for(array)
    return simd.load(array, start, lanes), simd.load(array, start + lanes, lanes)


@helper(inline=True, fastmath=("contract",))
def times(left: tuple[Any, Any], right: tuple[Any, Any]) -> tuple[Any, Any]:
    """The product of two complex vectors."""
    return left[0] * right[0] - left[1] * right[1], left[0] * right[1] + left[1] * right[0]


@helper
def transform(tables: Tables, terms: Terms, used: int, out: np.ndarray) -> None:
    """``Σ terms[u] exp(2πiuk / N)`` over ``u < used``, for every ``k``, into ``out``.

    The terms are zero from ``used`` to ``N``.
    """
    _fold_and_split(tables, terms, used, out)
    rows, width = tables.rows, 2 * simd.lanes_for(out)
    piece = min(rows, _CACHED_ROWS)
    for start in range(0, rows, piece):  # depth first: a large remainder is split as it is reached
        size, first_node = rows // 4, 1
        while size > 1:
            if start % size == 0:
                node, count = first_node + start // size, max(piece // size, 1)
                _split(out, width * start, width * size // 4, tables.twiddles, node, count)
            size, first_node = size // 4, 4 * first_node + 1


@helper
def _fold_and_split(tables: Tables, terms: Terms, used: int, out: np.ndarray) -> None:
    """The first pass, which folds its input as it reads it, to save a trip through the cache."""
    quarter, roots = tables.rows // 4, _roots(tables.twiddles, 0)
    width = 2 * simd.lanes_for(out)
    if used <= tables.rows:  # nothing to fold, which leaves the registers to the roots
        for row in range(quarter):
            _butterfly(_quarters(terms, row, quarter), roots, out, width * row, width * quarter)
        return
    for row in range(quarter):
        a, b, c, d = _quarters(terms, row, quarter)
        term, fold = row + tables.rows, width
        while term < used:
            root, more = load_row(tables.folds, fold), _quarters(terms, term, quarter)
            a, b = _plus_times(a, more[0], root), _plus_times(b, more[1], root)
            c, d = _plus_times(c, more[2], root), _plus_times(d, more[3], root)
            term, fold = term + tables.rows, fold + width
        _butterfly((a, b, c, d), roots, out, width * row, width * quarter)


@helper(inline=True)
def _quarters(terms: Terms, term: int, quarter: int) -> tuple[Any, Any, Any, Any]:
    a, b = _repeated(terms, term), _repeated(terms, term + quarter)
    return a, b, _repeated(terms, term + 2 * quarter), _repeated(terms, term + 3 * quarter)


@helper(inline=True)
def _repeated(terms: Terms, term: int) -> tuple[Any, Any]:
    index = np.uint64(term)  # unsigned, so that it is not tested for counting from the end
    lanes = simd.lanes_for(terms.real)
    return simd.splat(terms.real[index], lanes), simd.splat(terms.imag[index], lanes)


@helper
def _split(
    data: np.ndarray, start: int, quarter: int, twiddles: np.ndarray, node: int, count: int
) -> None:
    """Split ``count`` consecutive remainders, each of four quarters, in place."""
    width = 2 * simd.lanes_for(data)
    if quarter == width:  # the last pass, spelt out so that it has no inner loop
        for each in range(count):
            _split_row(data, start + 4 * width * each, width, _roots(twiddles, node + each))
        return
    for each in range(count):
        roots = _roots(twiddles, node + each)
        for row in range(quarter // width):
            _split_row(data, start + 4 * quarter * each + width * row, quarter, roots)


@helper(inline=True)
def _roots(twiddles: np.ndarray, node: int) -> tuple[Any, Any, Any]:
    width = 2 * simd.lanes_for(twiddles)
    first, second = load_row(twiddles, 3 * node * width), load_row(twiddles, (3 * node + 1) * width)
    return first, second, load_row(twiddles, (3 * node + 2) * width)


@helper(inline=True)
def _split_row(data: np.ndarray, at: int, quarter: int, roots: Any) -> None:
    a, b = load_row(data, at), load_row(data, at + quarter)
    c, d = load_row(data, at + 2 * quarter), load_row(data, at + 3 * quarter)
    _butterfly((a, b, c, d), roots, data, at, quarter)


@helper(inline=True)
def _butterfly(parts: Any, roots: Any, out: np.ndarray, at: int, quarter: int) -> None:
    even_sum, even_difference = _plus_and_minus(parts[0], parts[2], roots[1])
    odd_sum, (real, imag) = _plus_and_minus(times(parts[1], roots[0]), parts[3], roots[2])
    _store_pair(out, at, 2 * quarter, even_sum, odd_sum)
    _store_pair(out, at + quarter, 2 * quarter, even_difference, (-imag, real))


@helper(inline=True, fastmath=("contract",))
def _plus_times(a: Any, b: Any, root: Any) -> tuple[Any, Any]:
    return a[0] + b[0] * root[0] - b[1] * root[1], a[1] + b[0] * root[1] + b[1] * root[0]


@helper(inline=True)
def _plus_and_minus(a: Any, b: Any, root: Any) -> tuple[Any, Any]:
    """``a + root b`` and ``a - root b``, in six fused operations where the plain way has eight."""
    real, imag = _plus_times(a, b, root)
    return (real, imag), (simd.fma(a[0], 2.0, -real), simd.fma(a[1], 2.0, -imag))


@helper(inline=True)
def _store_pair(out: np.ndarray, at: int, apart: int, even: Any, odd: Any) -> None:
    lanes = simd.lanes_for(out)
    simd.store(out, at, even[0] + odd[0])
    simd.store(out, at + lanes, even[1] + odd[1])
    simd.store(out, at + apart, even[0] - odd[0])
    simd.store(out, at + apart + lanes, even[1] - odd[1])
