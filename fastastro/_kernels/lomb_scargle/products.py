"""Which two trigonometric sums make each entry of the normal equations."""

from typing import NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.lomb_scargle.system import WIDE, System

_Term = tuple[int, float]  # a slot of the table, and its factor
_ZERO: _Term = (1, 0.0)


class Products(NamedTuple):
    """A table of sums, and a recipe that makes the matrix from it.

    The table has a row for each band and one for their total. A row's slots hold the cosine and
    the sine sum of harmonic 0 (the weight, and zero), then those of each transform, and last the
    sum of the signal.
    """

    table: np.ndarray
    places: np.ndarray  # [entry]: where it goes in the matrix, and where its two sums stand
    factors: np.ndarray  # [entry]: of the two sums


@helper(inline=True)
def slot(index: int) -> int:
    """The slot of a transform's real part. The imaginary part follows it."""
    return 2 * index + 2


def make_products(nterms: int, system: System) -> Products:
    """For Python: the recipe for this shape of model."""
    slots, own = 6 * nterms + 3, system.own
    columns = [(band, column) for band in range(system.bands) for column in range(own)]
    columns += [(system.bands, column) for column in range(own, system.size)]
    places, factors = [], []
    for stored, (band, column) in enumerate(columns):
        for row in range(column, system.size):
            terms = terms_of(nterms, *(k if k < own else k - own for k in (row, column)))
            if row == system.size - 1 and column in (0, own):
                terms = (slots - 1, 1.0), _ZERO
            places.append([stored * system.size + row, *(band * slots + at for at, _ in terms)])
            factors.append([factor for _, factor in terms])
    table = simd.aligned_zeros((system.bands + 1, slots * WIDE))
    return Products(table, WIDE * np.array(places), np.array(factors))


def terms_of(nterms: int, row: int, column: int) -> tuple[_Term, _Term]:
    """For Python: the two sums in one entry. The values come after the last harmonic."""
    if row <= 2 * nterms:
        return _of_two_columns(row, column)
    # The values are taken to have no mean, and the corner starts from zero.
    return ((4 * nterms + 1 + column, 1.0) if 0 < column < row else _ZERO), _ZERO


def _of_two_columns(left: int, right: int) -> tuple[_Term, _Term]:
    """Columns are numbered 1, cos x, sin x, cos 2x, and so on."""
    (j, left_is_sine), (k, right_is_sine) = (
        ((column + 1) // 2, column > 0 and column % 2 == 0) for column in (left, right)
    )
    if left_is_sine == right_is_sine:
        return (2 * abs(j - k), 0.5), (2 * (j + k), -0.5 if left_is_sine else 0.5)
    difference = j - k if left_is_sine else k - j
    return (2 * (j + k) + 1, 0.5), (2 * abs(difference) + 1, 0.5 * np.sign(difference))
