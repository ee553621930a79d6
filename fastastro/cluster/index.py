"""A catalog's tree, built once for many questions."""

from typing import Any

from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro.cluster.density_based import DBSCANResult, dbscan_of
from fastastro.cluster.friends import Groups, friends_of
from fastastro.cluster.hierarchical import HDBSCANResult, Selection, hdbscan_of
from fastastro.cluster.matching import CrossMatch, Keep, Neighbors, match_of, neighbors_of
from fastastro.cluster.positions import Positions, beside, in_space, on_sky
from fastastro.cluster.spanning import SpanningTree, spanning_tree_of
from fastastro.cluster.sweep import DBSCANSweep, KDistances, k_distances_of, sweep_of


class _Index:
    """What is asked in the same way in space and on the sky."""

    def __init__(self, positions: Positions, nan_policy: NanPolicy, workers: int | None) -> None:
        self._positions, self._nan_policy, self._workers = positions, nan_policy, workers

    def __len__(self) -> int:
        """The number of rows that were not dropped."""
        return len(self._positions.rows)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} points>"

    def k_distances(self, min_samples: int = 5) -> KDistances:
        """The least eps at which each point is a core point; its plot is the k-distance plot."""
        return k_distances_of(self._positions, min_samples, self._workers)

    def dbscan(self, eps: Any, min_samples: int = 5) -> DBSCANResult:
        """`fastastro.dbscan` of the indexed points."""
        radius = self._positions.radius("eps", eps)
        return dbscan_of(self._positions, radius, min_samples, self._workers)

    def dbscan_sweep(self, eps: Any, min_samples: int = 5) -> DBSCANSweep:
        """`dbscan` at each of the increasing values ``eps``, with the very same labels."""
        return sweep_of(self._positions, eps, min_samples, self._workers)

    def friends_of_friends(self, linking_length: Any, min_members: int = 2) -> Groups:
        """`fastastro.friends_of_friends` of the indexed points."""
        return friends_of(self._positions, linking_length, min_members, self._workers)

    def minimal_spanning_tree(self) -> SpanningTree:
        """`fastastro.minimal_spanning_tree` of the indexed points."""
        return spanning_tree_of(self._positions, self._workers)

    def hdbscan(
        self,
        min_cluster_size: int = 5,
        min_samples: int | None = None,
        *,
        selection: Selection = "eom",
        merge_within: Any = None,
        allow_single_cluster: bool = False,
    ) -> HDBSCANResult:
        """`fastastro.hdbscan` of the indexed points."""
        choices = selection, merge_within, allow_single_cluster
        return hdbscan_of(self._positions, min_cluster_size, min_samples, *choices, self._workers)


class NeighborIndex(_Index):
    """Points in space, ready for searches and clustering by Euclidean distance.

    The index keeps a copy of the points. It can be pickled, and used from several threads at once.

    Parameters
    ----------
    points : array_like, shape (n, d)
        One point a row, in any number of dimensions.
    boxsize, nan_policy, workers
        As for `dbscan`. They hold for every later query too.

    References
    ----------
    Friedman, Bentley & Finkel 1977, ACM Trans. Math. Softw. 3, 209
    """

    def __init__(
        self,
        points: Any,
        *,
        boxsize: Any = None,
        nan_policy: NanPolicy = "raise",
        workers: int | None = None,
    ) -> None:
        super().__init__(in_space(points, boxsize, nan_policy, workers), nan_policy, workers)

    def nearest(self, points: Any = None, *, k: int = 1, within: Any = None) -> Neighbors:
        """The ``k`` indexed points nearest to each of ``points``, none farther than ``within``.

        Without ``points``, those nearest to each indexed point, other than itself.
        """
        asking = None if points is None else self._read(points)
        return neighbors_of(self._positions, asking, k, within, self._workers)

    def match(self, points: Any, radius: Any, *, keep: Keep = "nearest") -> CrossMatch:
        """The counterparts of ``points`` among the indexed ones, as in `cross_match`."""
        return match_of(self._positions, self._read(points), radius, keep, self._workers)

    def _read(self, points: Any) -> Positions:
        return beside(self._positions, points, self._nan_policy, self._workers)


class SkyIndex(_Index):
    """A `NeighborIndex` of directions, with great-circle distances in degrees.

    Parameters
    ----------
    ra, dec : array_like, shape (n,)
        Longitude and latitude, in degrees unless they have a unit.
    nan_policy, workers
        As for `dbscan`. They hold for every later query too.
    """

    def __init__(
        self, ra: Any, dec: Any, *, nan_policy: NanPolicy = "raise", workers: int | None = None
    ) -> None:
        super().__init__(on_sky(ra, dec, nan_policy, workers), nan_policy, workers)

    def nearest(
        self, ra: Any = None, dec: Any = None, *, k: int = 1, within: Any = None
    ) -> Neighbors:
        """The ``k`` indexed sources nearest to each direction, none farther than ``within``.

        Without directions, those nearest to each indexed source, other than itself.
        """
        if (ra is None) != (dec is None):
            raise InputError("ra and dec go together; give both or neither, and give k by name")
        asking = None if ra is None else self._read(ra, dec)
        return neighbors_of(self._positions, asking, k, within, self._workers)

    def match(self, ra: Any, dec: Any, radius: Any, *, keep: Keep = "nearest") -> CrossMatch:
        """The counterparts of sources among the indexed ones, as in `cross_match`."""
        return match_of(self._positions, self._read(ra, dec), radius, keep, self._workers)

    def _read(self, ra: Any, dec: Any) -> Positions:
        return on_sky(ra, dec, self._nan_policy, self._workers)
