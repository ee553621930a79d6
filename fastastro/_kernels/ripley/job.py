"""What the sum over pairs is given: points, a window, the kind of edge weight, and radii."""

from typing import NamedTuple

import numpy as np

from fastastro._kernels.ripley.boundary import WIDE, Outline
from fastastro._kernels.ripley.overlap import Segments
from fastastro._kernels.tree import Tree

# The weights of the first two belong to an ordered pair. The others sum both orders at once.
BORDER = 0
CIRCLE_IN_POLYGON = 1
UNWEIGHTED = 2
CIRCLE_IN_RECTANGLE = 3
SPHERE_IN_BOX = 4
SHIFTED_BOX = 5
TURNED_RECTANGLE = 6
SHIFTED_POLYGON = 7

LONGEST_SCAN = 512  # the most points that are tried at a go, and so the most in one leaf's group
FULL = 256  # a batch takes no further node once it holds this many
ROOM = FULL + LONGEST_SCAN + WIDE


class Points(NamedTuple):
    """A tree, and in its order the factor by which each point's pairs count; empty for ones."""

    tree: Tree
    factors: np.ndarray


class Correction(NamedTuple):
    """The kind of weight, and the window in the form that each kind needs.

    ``limits`` has a row an axis. ``area`` is a volume in three dimensions.
    """

    kind: int
    outline: Outline
    segments: Segments
    area: float
    limits: np.ndarray


class Bins(NamedTuple):
    """Ascending radii. A distance's bin is at or just after ``first[int(distance * scale)]``.

    ``reach`` is the greatest square whose root is within each radius. ``step`` is their spacing, or
    zero if they are uneven. If ``half_width`` is not zero, each radius is the far end of a parabola
    of that half-width, which weighs the pairs.
    """

    radii: np.ndarray
    reach: np.ndarray
    first: np.ndarray
    scale: float
    step: float
    half_width: float


class Job(NamedTuple):
    """Centres and their neighbours, which are the same points if ``auto``.

    The point at a position is a centre for the first ``n_usable[position]`` radii. ``runs`` cuts
    the neighbours' positions into runs. A centre meets only the run that ``groups`` names, or
    every run if that is empty.
    """

    centers: Points
    neighbors: Points
    auto: bool
    n_usable: np.ndarray
    runs: np.ndarray
    groups: np.ndarray
    correction: Correction
    bins: Bins


class Batch(NamedTuple):
    """Some neighbours of one centre. The centre itself pads the arrays to whole vectors."""

    x: np.ndarray
    y: np.ndarray
    z: np.ndarray
    factors: np.ndarray
    distances: np.ndarray
    weights: np.ndarray
