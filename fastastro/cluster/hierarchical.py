"""HDBSCAN: the most stable clusters among those that DBSCAN finds at any eps."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy, Rows
from fastastro._core.neighbors import kth_squares
from fastastro._core.options import one_of, whole_number
from fastastro._core.results import PlottableResult
from fastastro._core.units import unit_power, with_unit
from fastastro._kernels.groups.hierarchy import (
    STILL_IN,
    Condensed,
    condense,
    count_branches,
    select_clusters,
)
from fastastro.cluster.forest import linkage_of, sorted_tree
from fastastro.cluster.friends import first_rows
from fastastro.cluster.positions import Positions, in_space, single
from fastastro.cluster.walks import NOISE

Selection: TypeAlias = Literal["eom", "leaf"]


@dataclass(frozen=True, eq=False, repr=False)
class HDBSCANResult(PlottableResult):
    """The clusters that `hdbscan` found.

    Attributes
    ----------
    labels : ndarray of int64
        Each input row's cluster, numbered in the order of their first rows; -1 for noise and for a
        dropped row.
    strength : ndarray
        The density at which a point leaves its cluster, as a fraction of that at which the cluster
        ends; 0 for noise. It is scikit-learn's ``probabilities_``, but is not a probability.
    n_clusters : int
        The number of clusters.
    stability : ndarray or Quantity
        Each cluster's excess of mass, in inverse lengths.
    linkage : ndarray, shape (n - 1, 4)
        The whole hierarchy of mutual reachability, in SciPy's format, over the rows not dropped.
    """

    labels: np.ndarray
    strength: np.ndarray
    n_clusters: int
    stability: Any
    linkage: np.ndarray = field(repr=False)
    _rows: Rows
    _axes: dict[str, Any]

    _drawn_by = "cluster.draw_clusters"

    def _columns(self) -> dict[str, Any]:
        return {"label": self.labels, "strength": self.strength}


def hdbscan(
    points: Any,
    min_cluster_size: int = 5,
    min_samples: int | None = None,
    *,
    selection: Selection = "eom",
    merge_within: Any = None,
    allow_single_cluster: bool = False,
    boxsize: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> HDBSCANResult:
    """Find clusters of different densities, with no eps to choose.

    Links of equal length are cut together, so the clusters do not depend on the order of the rows.
    For directions on the sky, use `SkyIndex.hdbscan`.

    Parameters
    ----------
    points : array_like, shape (n, d)
        One point a row, in any number of dimensions.
    min_cluster_size : int
        The fewest points that make a cluster; at least 2.
    min_samples : int, optional
        The number of points, itself included, that measure the density around a point. By default,
        ``min_cluster_size``.
    selection : {"eom", "leaf"}
        The clusters with the greatest excess of mass, or the finest ones.
    merge_within : float or Quantity, optional
        Clusters that part only below this distance are kept as one. It is scikit-learn's
        ``cluster_selection_epsilon``.
    allow_single_cluster : bool
        Whether the root of the hierarchy may be the one cluster.
    boxsize, nan_policy, workers
        As for `dbscan`.

    Returns
    -------
    HDBSCANResult

    References
    ----------
    Campello, Moulavi & Sander 2013, PAKDD, LNCS 7819, 160; Malzer & Baum 2020, IEEE MFI, 223
    """
    positions = in_space(points, boxsize, nan_policy, workers)
    return hdbscan_of(
        positions,
        min_cluster_size,
        min_samples,
        selection,
        merge_within,
        allow_single_cluster,
        workers,
    )


def hdbscan_of(
    positions: Positions,
    min_cluster_size: int,
    min_samples: int | None,
    selection: Selection,
    merge_within: Any,
    allow_single_cluster: bool,
    workers: int | None,
) -> HDBSCANResult:
    """`hdbscan` on a tree that is already built."""
    min_size = whole_number("min_cluster_size", min_cluster_size, least=2, most=2**52)
    min_samples = min_size if min_samples is None else whole_number("min_samples", min_samples)
    one_of("selection", selection, ("eom", "leaf"))
    epsilon = 0.0
    if merge_within is not None:
        epsilon = float(single("merge_within", positions.lengths("merge_within", merge_within)))
    rows, n = positions.rows, len(positions.rows)
    if n < max(min_samples, 2):
        raise InputError(
            f"min_samples of {min_samples:,} needs at least {max(min_samples, 2):,} points, but "
            f"there are {n:,}; lower it or min_cluster_size"
        )
    cores = kth_squares(positions.space, min_samples, positions.tree, workers)
    ends, distances = sorted_tree(positions.space, cores, workers)
    linkage = linkage_of(ends, positions.separations(distances))
    tree = _condensed(linkage, min_size)
    owner = _owners(tree, selection, epsilon, bool(allow_single_cluster) and n >= min_size)
    cluster, fall = owner[tree.cluster[:n]], tree.fall[:n]
    if owner[0] == 0:  # every point is in the root, so only those that stay to its end are members
        cluster[fall > (epsilon or tree.death[0])] = NOISE
    labels, selected = _numbered(cluster)
    death = np.where(labels == NOISE, 0.0, tree.death[cluster])
    strength = np.divide(death, fall, out=(labels != NOISE) * 1.0, where=fall > death)
    return HDBSCANResult(
        rows.restore(labels, NOISE),
        rows.restore(strength, 0.0),
        len(selected),
        with_unit(tree.stability[selected], unit_power(positions.unit, -1)),
        linkage,
        rows,
        positions.axes,
    )


def _condensed(linkage: np.ndarray, min_size: int) -> Condensed:
    n = len(linkage) + 1
    branches = np.empty(n - 1, np.int64)
    count_branches(linkage, min_size, branches)
    by_node = np.zeros(2 * n - 1, np.int64), np.full(2 * n - 1, STILL_IN)
    most = 2 * (n // min_size) + 1
    parent, (birth, death, stability) = np.zeros(most, np.int64), np.zeros((3, most))
    birth[0] = np.inf
    by_cluster = parent, birth, death, stability
    count = condense(linkage, min_size, branches, Condensed(*by_node, *by_cluster))
    return Condensed(*by_node, *(values[:count] for values in by_cluster))


def _owners(tree: Condensed, selection: Selection, epsilon: float, allow_root: bool) -> np.ndarray:
    """For each cluster of the hierarchy, the selected one that it lies in, or -1."""
    eligible = np.ones(len(tree.parent), bool)
    eligible[0] = allow_root
    if selection == "leaf":
        eligible[tree.parent[1:]] = False
    owner = np.full(len(eligible), NOISE)
    select_clusters(tree, eligible, epsilon, allow_root, np.zeros(len(owner)), owner)
    return owner


def _numbered(cluster: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Labels from 0 in the order of the clusters' first rows, and the cluster that each names."""
    first = first_rows(cluster + 1)[1:]
    selected = cluster[np.sort(first[first < len(cluster)])]
    label_of = np.full(len(first) + 1, NOISE)
    label_of[selected] = np.arange(len(selected))
    return label_of[cluster], selected
