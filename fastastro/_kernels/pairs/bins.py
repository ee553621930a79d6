"""Find the bin of a squared separation with no square root and almost no search."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper

EDGES_AT_ONCE = 8  # the lanes of a vector of edges
BATCH = 16  # the lanes of a vector of pairs
_FEW_EDGES = 20  # comparing with this many is as quick as using the index
_AMPLE_CELLS = 4096
_CELLS_AN_EDGE = 64
_LEAST_SQUARE, _GREATEST_SQUARE = 1e-301, 1e301


class Bins(NamedTuple):
    """Squared edges with an index to them.

    The *slot* of a pair is the number of edges at or below its separation: slot 0 lies under the
    first bin, and the last slot beyond the last. Positive floats sort as their bits do, so the
    leading bits cut the range into nearly logarithmic cells, few of which hold an edge.
    """

    squared: np.ndarray  # followed by a vector of NaN, which ends every search
    reach: float  # the last squared edge
    widest: float  # no two squares in one slot differ by more
    inverse: np.ndarray  # one over each edge, or NaN if its square is next to zero or infinity
    cell_slots: np.ndarray  # the slot at the bottom of each cell
    shift: int  # a value's cell is (bits >> shift) - offset
    offset: int


def index_edges(squared: np.ndarray, n_points: int) -> Bins:
    """For Python: the `Bins` of squared edges that never decrease, from zero to infinity.

    A few points get a coarser index, since a fine one would take longer than their pairs do.
    """
    ordinary = (squared >= _LEAST_SQUARE) & (squared <= _GREATEST_SQUARE)
    lowest = squared[ordinary.argmax()]  # all below it share a cell, so zeros waste none
    first, last = np.array([lowest or squared[-1], squared[-1]]).view(np.int64).tolist()
    most_cells = max(min(_AMPLE_CELLS, n_points // 8), _CELLS_AN_EDGE * len(squared))
    shift = ((last - first) // most_cells).bit_length()
    offset = (first >> shift) - 1
    bottoms = (np.arange(offset, (last >> shift) + 1) << shift).view(np.float64)
    bottoms[0] = 0.0
    cell_slots = squared.searchsorted(bottoms, side="right")
    inverse = 1 / np.sqrt(np.where(ordinary, squared, np.nan))
    padded = np.concatenate([squared, [np.nan] * EDGES_AT_ONCE])
    finite = np.minimum(squared, _GREATEST_SQUARE)
    widest = float((finite[1:] - finite[:-1]).max(initial=finite[0]))
    return Bins(padded, float(squared[-1]), widest, inverse, cell_slots, shift, offset)


@helper(inline=True)
def slot_of(bins: Bins, squared: float) -> int:
    """The slot of any squared separation."""
    cell: Any = (np.float64(min(squared, bins.reach)).view(np.int64) >> bins.shift) - bins.offset
    slot = bins.cell_slots[np.uint64(max(cell, 0))]
    while squared >= bins.squared[np.uint64(slot)]:
        slot += 1
    return slot


@helper(inline=True)
def slots_of(bins: Bins, squared: Any, first_slot: int, last_slot: int) -> Any:
    """The slots of a vector of squared separations in reach, which lie in a known range."""
    if last_slot - first_slot <= _FEW_EDGES:
        slots = 0 * simd.reinterpret(squared, np.int64) + first_slot
        for edge in range(first_slot, last_slot):
            slots += simd.convert(squared >= bins.squared[np.uint64(edge)], np.int64)
        return slots
    leading = simd.reinterpret(squared, np.uint64) >> bins.shift  # AVX2 has no signed shift
    cells = simd.maximum(simd.reinterpret(leading, np.int64) - bins.offset, 0)
    slots = simd.gather(bins.cell_slots, cells)
    while True:
        past = squared >= simd.gather(bins.squared, slots)
        if not simd.bits(past):
            return slots
        slots += simd.convert(past, np.int64)
