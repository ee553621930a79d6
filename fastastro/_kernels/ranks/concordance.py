"""Concordant less discordant pairs, among those that limits leave in a definite order.

Each row spans a range of ranks, and lies above another if its low end is above the other's high
end. A sweep along x adds rows to binary indexed trees over y (Fenwick 1994), so that n rows take
n log n steps.
"""

from typing import NamedTuple

import numpy as np

from fastastro._kernels import fenwick
from fastastro._kernels.jit import helper, kernel


class Ranges(NamedTuple):
    """The lowest and the highest rank that each row may have, from zero."""

    low: np.ndarray
    high: np.ndarray


class Sweep(NamedTuple):
    """The ranges of x, and the rows in the order of each end."""

    low: np.ndarray
    high: np.ndarray
    by_low: np.ndarray
    by_high: np.ndarray


@helper(inline=True)
def _clear(tree: np.ndarray) -> None:
    for node in range(len(tree)):
        tree[node] = 0


@kernel
def add_concordance(
    x: Sweep, y: Ranges, pairings: np.ndarray, sign: int, trees: np.ndarray, sums: np.ndarray
) -> None:
    """Add ``sign`` times each row's concordance with the rows below it in x to ``sums``.

    ``pairings[p, row]`` is the row of y that goes with a row of x, and ``sums`` has that shape.
    ``trees`` is scratch: two rows, each longer than the greatest rank of y.
    """
    lows, highs = trees[0], trees[1]
    for p in range(len(pairings)):
        _clear(lows)
        _clear(highs)
        partner, added = pairings[p], 0
        for row in x.by_low:
            while added < len(partner) and x.high[x.by_high[added]] < x.low[row]:
                other = partner[x.by_high[added]]
                fenwick.add(lows, y.low[other], 1)
                fenwick.add(highs, y.high[other], 1)
                added += 1
            own = partner[row]
            above = added - fenwick.below(lows, y.high[own] + 1)
            sums[p, row] += sign * (fenwick.below(highs, y.low[own]) - above)


@kernel
def mean_square_ranks(
    y: Ranges, rows: np.ndarray, sizes: np.ndarray, counts: np.ndarray, out: np.ndarray
) -> None:
    """``out[p, s]``: among ``rows[p, :sizes[s]]``, the mean square of rows below less rows above.

    ``counts`` is scratch: two rows, each at least two longer than the greatest rank.
    """
    lows_before, highs_before = counts[0], counts[1]
    for p in range(len(rows)):
        for s, size in enumerate(sizes):
            _clear(lows_before)
            _clear(highs_before)
            for row in rows[p, :size]:
                lows_before[y.low[row] + 1] += 1
                highs_before[y.high[row] + 1] += 1
            for rank in range(1, len(lows_before)):
                lows_before[rank] += lows_before[rank - 1]
                highs_before[rank] += highs_before[rank - 1]
            total = 0.0
            for row in rows[p, :size]:
                total += float(highs_before[y.low[row]] + lows_before[y.high[row] + 1] - size) ** 2
            out[p, s] = total / size


@kernel
def residual_concordance(
    x_rank: np.ndarray, detected: np.ndarray, trees: np.ndarray, out: np.ndarray
) -> None:
    """For each sample, a row of the arrays, the concordance of x with the rows' own order.

    Rows ascend in a time, so a pair is in a definite order if its first row is detected.
    ``trees`` is scratch: one row a sample, longer than the greatest rank.
    """
    for sample in range(len(out)):
        tree, rank, total = trees[sample], x_rank[sample], 0
        _clear(tree)
        for later in range(len(rank)):
            row = len(rank) - 1 - later
            if detected[sample, row]:
                total += later - fenwick.below(tree, rank[row] + 1) - fenwick.below(tree, rank[row])
            fenwick.add(tree, rank[row], 1)
        out[sample] = total
