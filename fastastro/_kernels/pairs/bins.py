"""Find the bin of a squared separation with no square root and almost no search."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper

EDGES_AT_ONCE = 8  # the lanes of a vector of edges
BATCH = 16  # the lanes of a vector of pairs
_FEW_EDGES = 20  # comparing with this many is as quick as using the index
_FEWEST_CELLS = 4096
_CELLS_AN_EDGE = 64


class Bins(NamedTuple):
    """Squared edges with an index to them.

    The *slot* of a pair is the number of edges at or below its separation: slot 0 lies under the
    first bin, and the last slot beyond the last. Positive floats sort as their bits do, so the
    leading bits cut the range into nearly logarithmic cells, few of which hold an edge.
    """

    squared: np.ndarray  # followed by a vector of NaN, which ends every search
    reach: float  # the last squared edge
    inverse: np.ndarray  # one over each edge
    cell_slots: np.ndarray  # the slot at the bottom of each cell
    shift: int  # a value's cell is (bits >> shift) - offset
    offset: int


def index_edges(edges: np.ndarray) -> Bins:
    """For Python: the `Bins` of increasing edges, of which only the first may be zero."""
    squared = edges * edges
    first, last = squared[squared > 0][[0, -1]].view(np.int64).tolist()
    most_cells = max(_FEWEST_CELLS, _CELLS_AN_EDGE * len(edges))
    shift = ((last - first) // most_cells).bit_length()
    offset = (first >> shift) - 1
    bottoms = (np.arange(offset, (last >> shift) + 1) << shift).view(np.float64)
    bottoms[0] = 0.0
    cell_slots = np.searchsorted(squared, bottoms, side="right")
    inverse = 1 / np.where(edges > 0, edges, np.nan)
    padded = np.append(squared, [np.nan] * EDGES_AT_ONCE)
    return Bins(padded, float(squared[-1]), inverse, cell_slots, shift, offset)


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
    """The slots of `BATCH` squared separations in reach, which lie in a known range."""
    if last_slot - first_slot <= _FEW_EDGES:
        slots = simd.splat(first_slot, BATCH)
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
