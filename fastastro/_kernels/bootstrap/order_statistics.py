"""The law of two neighbouring order statistics of a resample, as a table to draw from.

Row ``floor(n * U)`` is drawn for a uniform U. So on sorted rows the k-th smallest of a resample is
at the k-th smallest of n uniforms, which is Beta(k, n - k + 1), and the next is at the least of
n - k uniforms above that. Only some √n pairs of rows have any chance.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import leggauss

from fastastro._kernels import simd
from fastastro._kernels.jit import helper
from fastastro._kernels.simd.elementary import exp, log
from fastastro._kernels.simd.padded import WIDTH

_NEGLIGIBLE = 1e-15  # of the density's peak
_FARTHEST = 40  # rows from one order statistic to the next, whose chance falls by e a row
# The density is a polynomial that changes little across a row: Gauss's rule leaves only rounding.
_NODES, _WEIGHTS = (leggauss(WIDTH)[0] + 1) / 2, leggauss(WIDTH)[1] / 2
# Just under 1, so that rounding, which differs from CPU to CPU, never decides an exact tie.
_FULL = 1 - 1e-12


class PairTable(NamedTuple):
    """Walker's alias table: take a slot at random, and then, by its ``chance``, its first entry.

    Entries ``2 * slot`` and ``2 * slot + 1`` are each a pair of rows.
    """

    chance: np.ndarray
    low: np.ndarray
    high: np.ndarray


@helper(allocates=True)
def pair_table(n: int, k: int) -> PairTable:
    """The rows of the k-th smallest of ``n`` draws and of the next, for ``1 <= k < n``."""
    reach = int(9 * np.sqrt(k * (n - k) / n)) + _FARTHEST
    start, stop = k - reach if k > reach else 0, k + reach if k + reach < n else n
    room = (stop - start) * (_FARTHEST + 1)
    chance, low, high = np.empty(room), np.empty(2 * room, np.uint32), np.empty(2 * room, np.uint32)
    passes = np.empty(stop - start + _FARTHEST + WIDTH)
    _chances_to_pass(n, k, start, passes)
    slots = 0
    for row in range(start, stop):
        same, later = _chances_of_row(n, k, row)
        here = same
        for other in range(row, row + _FARTHEST + 1):
            if here > _NEGLIGIBLE:
                chance[slots] = here
                low[2 * slots] = low[2 * slots + 1] = row
                high[2 * slots] = high[2 * slots + 1] = other
                slots += 1
            if later < _NEGLIGIBLE or other + 1 == n:
                break
            here = later * (1 - passes[other + 1 - start])
            later -= here
    table = PairTable(chance[:slots], low, high)
    _balance(table, np.empty(slots, np.uint32))
    return table


@helper
def _chances_of_row(n: int, k: int, row: int) -> tuple[float, float]:
    """The weights of the k-th draw in ``row``, with the next one there too, and with it later."""
    u = simd.load(_NODES, 0, WIDTH) + row
    centre = k - 0.5
    density = exp((k - 1) * log(u / centre) + (n - k) * log((n - u) / (n - centre)))
    density *= simd.load(_WEIGHTS, 0, WIDTH)
    later = simd.total(density * exp((n - k) * log((n - row - 1) / (n - u))))
    return simd.total(density) - later, later


@helper
def _chances_to_pass(n: int, k: int, start: int, passes: np.ndarray) -> None:
    """From row ``start`` on, the chance that n - k draws from it and later rows all miss it."""
    for i in range(0, len(passes) - WIDTH + 1, WIDTH):
        rows_left = simd.maximum((n - start - i) - simd.lane_numbers(np.float64, WIDTH), 1.0)
        simd.store(passes, i, exp((n - k) * log((rows_left - 1.0) / rows_left)))


@helper
def _balance(table: PairTable, waiting: np.ndarray) -> None:
    """Fill up each unlikely slot from a likely one (Vose 1991, IEEE Trans. Softw. Eng. 17, 972)."""
    chance, total = table.chance, 0.0
    for slot in range(len(chance)):
        total += chance[slot]
    short, spare = 0, len(chance)  # two stacks, from the ends of ``waiting``
    for slot in range(len(chance)):
        chance[slot] *= len(chance) / total
        if chance[slot] < _FULL:
            waiting[short], short = slot, short + 1
        else:
            waiting[spare - 1], spare = slot, spare - 1
    while short and spare < len(chance):
        taker, giver = waiting[short - 1], waiting[spare]
        table.low[2 * taker + 1] = table.low[2 * giver]
        table.high[2 * taker + 1] = table.high[2 * giver]
        chance[giver] -= 1 - chance[taker]
        if chance[giver] < _FULL:
            waiting[short - 1], spare = giver, spare + 1
        else:
            short -= 1
