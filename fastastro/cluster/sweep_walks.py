"""Run DBSCAN's walks of the tree for many radii at once, on threads."""

from functools import partial

import numpy as np

from fastastro._core.neighbors import least_by_node
from fastastro._core.parallel import run_chunks, spans
from fastastro._core.tree import LEAF_SIZE
from fastastro._kernels.dbscan.contacts import Contacts, new_contacts
from fastastro._kernels.dbscan.links import UNKNOWN
from fastastro._kernels.neighbors.descent import Space
from fastastro._kernels.simd import aligned_zeros
from fastastro._kernels.sweep.labels import Labels, label_heads, label_points
from fastastro._kernels.sweep.levels import Cores, find_levels
from fastastro._kernels.sweep.links import Band, Basins, find_basins, join_basins
from fastastro._kernels.sweep.merges import LEVEL_SHIFT, UNJOINED
from fastastro.cluster.walks import over_leaves

# Where the first radius of a band leaves points apart, the last has every pair to try. So the
# volume within reach may grow only by this factor in one band.
_BAND_VOLUME = 16
_LABELS_A_CHUNK = 2**22


def core_levels(
    space: Space, limits: np.ndarray, min_samples: int, workers: int | None
) -> tuple[Cores, Contacts]:
    """From which of the squared radii each point is a core point, and its contacts below that."""
    tree, padded = space.tree, space.tree.coordinates.shape[1]
    levels, contacts = np.full(padded, len(limits), np.int16), new_contacts(tree)
    cores = Cores(limits, levels, aligned_zeros(padded), np.empty(0))

    def walk(first: int, last: int) -> int:
        counts = np.empty((LEAF_SIZE, len(limits)), np.int64)
        return find_levels(space, min_samples, cores, contacts, counts, first, last)

    over_leaves(walk, tree, workers, "Finding core points")
    return cores._replace(least=least_by_node(tree, cores.squares)), contacts


def link_levels(space: Space, cores: Cores, workers: int | None) -> Basins:
    """The core points, joined into clusters at every level."""
    tree, n = space.tree, len(space.tree.order)
    basins = Basins(np.empty(n, np.uint32), np.empty(n, np.int8), np.full(n, UNJOINED))
    over_leaves(partial(find_basins, space, cores, basins), tree, workers)
    low, growth = 0, _BAND_VOLUME ** (2 / len(space.sides))
    while low < len(cores.limits):
        high = int(np.searchsorted(cores.limits, cores.limits[low] * growth, side="right")) - 1
        band = Band(low, high, np.full(len(tree.start), UNKNOWN))
        walk = partial(join_basins, space, cores, basins, band)
        over_leaves(walk, tree, workers, "Joining core points")
        low = high + 1
    return basins


def label_levels(
    space: Space, cores: Cores, basins: Basins, contacts: Contacts, workers: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """The ``(n, levels)`` labels by input row, and the number of clusters at each level."""
    rows, n_levels = space.tree.order, len(cores.limits)
    levels = cores.levels[: len(rows)]
    heads = np.flatnonzero((levels < n_levels) & (levels < basins.links >> LEVEL_SHIFT))
    heads = heads[np.argsort(rows[heads])]
    of_row, of_head = (np.empty((len(each), n_levels), np.uint32) for each in (rows, heads))
    labels, counts = Labels(of_row, of_head, np.empty_like(rows)), np.zeros(n_levels, np.int64)
    labels.number[heads] = np.arange(len(heads))
    chunks = [heads[slice(*span)] for span in spans(len(heads), _LABELS_A_CHUNK // n_levels)]
    run_chunks(lambda some: label_heads(some, cores, basins.links, labels, counts), chunks, 1)
    walk = partial(label_points, space, cores, basins, contacts, labels)
    over_leaves(walk, space.tree, workers, "Labelling border points")
    return of_row.view(np.int32), counts
