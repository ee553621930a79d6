"""Find the bin of a squared separation with no square root and almost no search."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._kernels import simd
from fastastro._kernels.jit import helper

EDGES_AT_ONCE = 8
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
    cell_slots = np.searchsorted(squared, bottoms, side="right").astype(np.uint32)
    inverse = 1 / np.where(edges > 0, edges, np.nan)
    padded = np.append(squared, [np.nan] * EDGES_AT_ONCE)
    return Bins(padded, float(squared[-1]), inverse, cell_slots, shift, offset)


@helper(inline=True)
def slot_of(bins: Bins, squared: float) -> np.uint64:
    """The slot of any squared separation."""
    cell = (np.float64(min(squared, bins.reach)).view(np.int64) >> bins.shift) - bins.offset
    return slot_in_cell(bins, squared, max(cell, 0))


@helper(inline=True)
def cells_of(bins: Bins, squared: Any) -> Any:
    """The cells of a vector of squared separations, none of them beyond reach."""
    leading = simd.reinterpret(squared, np.uint64) >> bins.shift  # AVX2 has no signed shift
    return simd.maximum(simd.reinterpret(leading, np.int64) - bins.offset, 0)


@helper(inline=True)
def slot_in_cell(bins: Bins, squared: float, cell: int) -> np.uint64:
    """The slot of a squared separation whose cell is known. Unsigned indices are not wrapped."""
    slot = np.uint64(bins.cell_slots[np.uint64(cell)])
    while squared >= bins.squared[slot]:
        slot += np.uint64(1)
    return slot
