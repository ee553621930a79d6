"""Remember where a leaf's points have neighbours, to spare the border points a second walk.

A *contact* is a node, in the high bits, and the set of the leaf's points that may reach it.
"""

from typing import NamedTuple

import numpy as np

from fastastro._kernels.dbscan.neighbors import start_walk
from fastastro._kernels.jit import helper
from fastastro._kernels.tree import LEAF_SIZE, MAX_DEPTH, Tree

_ROOM = 32
STACK_SIZE = MAX_DEPTH + _ROOM
_EVERY_POINT = 2**LEAF_SIZE - 1


class Contacts(NamedTuple):
    """By leaf, the first of its contacts, and the number of them all."""

    listed: np.ndarray
    counts: np.ndarray


def new_contacts(tree: Tree) -> Contacts:
    """For Python: none yet."""
    return Contacts(np.empty((len(tree.leaves), _ROOM), np.int64), np.zeros_like(tree.leaves))


@helper(inline=True)
def note_contact(contacts: Contacts, leaf: int, node: int, points: int) -> None:
    """Add a contact, unless its set is empty."""
    contacts.listed[leaf, min(contacts.counts[leaf], _ROOM - 1)] = contact(node, points)
    contacts.counts[leaf] += points != 0


@helper(inline=True)
def stack_contacts(tree: Tree, contacts: Contacts, leaf: int, stack: np.ndarray) -> int:
    """Stack a leaf's contacts, or the whole tree if they were too many; give the top."""
    count = contacts.counts[leaf]
    if count < _ROOM:
        for depth in range(count):
            stack[depth] = contacts.listed[leaf, depth]
        return count - 1
    top = start_walk(tree, tree.leaves[leaf], stack)
    for depth in range(top + 1):
        stack[depth] = contact(stack[depth], _EVERY_POINT)
    return top


@helper(inline=True)
def contact(node: int, points: int) -> int:
    """A node and a set of points, as one integer."""
    return node << LEAF_SIZE | points


@helper(inline=True)
def parts_of(packed: int) -> tuple[int, int]:
    """The node and the set of a `contact`."""
    return packed >> LEAF_SIZE, packed & _EVERY_POINT
