"""What the pair kernels are given and what they fill."""

from typing import NamedTuple

import numpy as np

from fastastro._kernels.jit import helper
from fastastro._kernels.pairs.bins import Bins
from fastastro._kernels.tree import Tree

# Successive pairs add to different copies of a slot, so that none waits for the one before.
COPIES = 4


class Job(NamedTuple):
    """Pairs of a point of ``tree`` and one of ``others``; if ``auto``, these are the same tree.

    Neither may be empty.
    """

    tree: Tree
    others: Tree
    auto: bool
    sides: np.ndarray  # the period of each axis; infinite in open space
    bins: Bins


class Weights(NamedTuple):
    """The weights of both trees' points in tree order, and their sum in each node."""

    points: np.ndarray
    nodes: np.ndarray
    other_points: np.ndarray
    other_nodes: np.ndarray


class Meeting(NamedTuple):
    """A leaf of ``tree`` and a node of ``others``, whose pairs all lie in a range of slots."""

    leaf: int
    node: int
    first_slot: int
    last_slot: int


class Tally(NamedTuple):
    """The pairs found so far, by slot. The first and last slots are in no bin, and incomplete."""

    counts: np.ndarray
    weighted: np.ndarray
    # (slots, COPIES, 2): the weight and the number of the current leaf's pairs, side by side so
    # that one vector addition takes a pair. Short sums also round less.
    recent: np.ndarray


def blank_tally(job: Job) -> Tally:
    """For Python: a tally of no pairs."""
    n_slots = len(job.bins.inverse) + 1
    return Tally(np.zeros(n_slots, np.int64), np.zeros(n_slots), np.zeros((n_slots, COPIES, 2)))


@helper(inline=True)
def size_of(tree: Tree, node: int) -> int:
    """How many points a node holds."""
    return tree.stop[np.uint64(node)] - tree.start[np.uint64(node)]
