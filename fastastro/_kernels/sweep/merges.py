"""Disjoint sets at every level at once, which threads join in any order, without locks.

Each member has one *link*: the level from which it is joined under a member of lower rank, in the
high bits, and that member. At each level, a set's root is its member of least rank.

This is the triplet merge tree of Smirnov & Morozov 2020, Topological Methods in Data Analysis and
Visualization V, 19.
"""

import numpy as np

from fastastro._kernels.jit import helper
from fastastro._kernels.union_find import read, replace

LEVEL_SHIFT = 48
NEVER = 2**14
UNJOINED = NEVER << LEVEL_SHIFT
_MEMBER = 2**LEVEL_SHIFT - 1


@helper
def root_at(links: np.ndarray, member: int, level: int) -> int:
    """The root of a member's set at a level. The path there is shortened on the way."""
    link = read(links, member)
    while link >> LEVEL_SHIFT <= level:
        above = link & _MEMBER
        higher = read(links, above)
        if higher >> LEVEL_SHIFT <= link >> LEVEL_SHIFT:
            replace(links, member, link, link - above + (higher & _MEMBER))
        member, link = above, higher
    return member


@helper
def merge(links: np.ndarray, rank: np.ndarray, one: int, other: int, level: int) -> None:
    """Join two members' sets from a level on. No two ranks may be equal."""
    while level < NEVER:
        one, other = root_at(links, one, level), root_at(links, other, level)
        if one == other:
            return
        if rank[one] > rank[other]:
            one, other = other, one
        link = read(links, other)
        if link >> LEVEL_SHIFT > level and replace(links, other, link, level << LEVEL_SHIFT | one):
            other, level = link & _MEMBER, link >> LEVEL_SHIFT  # the later merger must still happen


@helper
def meeting_level(links: np.ndarray, rank: np.ndarray, one: int, other: int, level: int) -> int:
    """The first level, from this one on, at which two members are known to be joined."""
    while level < NEVER:
        one, other = root_at(links, one, level), root_at(links, other, level)
        if one == other:
            break
        level = max(level, read(links, one if rank[one] > rank[other] else other) >> LEVEL_SHIFT)
    return level
