"""Take each leaf through the other tree, and count what it meets."""

import numpy as np

from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.pairs.bins import slot_of
from fastastro._kernels.pairs.job import Job, Meeting, Tally, Weights, size_of
from fastastro._kernels.pairs.lookup import bank_recent, look_up
from fastastro._kernels.pairs.screen import screen
from fastastro._kernels.pairs.separations import node_bounds
from fastastro._kernels.tree import LEAF_SIZE, Tree


@kernel
def count_pairs(job: Job, weights: Weights, leaves: np.ndarray, budget: int, tally: Tally) -> int:
    """Add the pairs of ``leaves`` to the tally, and give the number of leaves done.

    It stops early, between two leaves, once it has held ``budget`` meetings.
    """
    for done, leaf in enumerate(leaves):
        if budget <= 0:
            return done
        # Within one tree a leaf meets itself and the nodes after it, so each pair is met once.
        node = leaf if job.auto else 0
        while node < len(job.others.start):
            nearest, farthest = node_bounds(job, leaf, node)
            if nearest < job.bins.reach:
                slot = slot_of(job.bins, nearest)
                if job.others.left[node] and farthest >= job.bins.squared[slot]:
                    node += 1  # its first child
                    continue
                _meet(job, weights, Meeting(leaf, node, slot, slot_of(job.bins, farthest)), tally)
                budget -= 1
            node = _after(job.others, node)
        bank_recent(tally)
    return len(leaves)


@helper(inline=True)
def _meet(job: Job, weights: Weights, meeting: Meeting, tally: Tally) -> None:
    """Add the pairs of a leaf and a node, which is a leaf too unless they all lie in one slot."""
    leaf, node, slot, last_slot = meeting
    weighted = len(weights.points) > 0
    if slot == last_slot and not (job.auto and node == leaf):
        tally.counts[slot] += size_of(job.tree, leaf) * size_of(job.others, node)
        if weighted:
            tally.recent[slot, 0, 0] += weights.nodes[leaf] * weights.other_nodes[node]
    elif weighted or not screen(job, meeting, tally.counts):
        look_up(job, weights, meeting, tally)


@helper(inline=True)
def _after(tree: Tree, node: int) -> int:
    """The first node past all that are below ``node``, so that the walk needs no stack."""
    return node + 2 * ((size_of(tree, node) + LEAF_SIZE - 1) // LEAF_SIZE) - 1
