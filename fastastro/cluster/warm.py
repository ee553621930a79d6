"""Compile this topic's kernels."""

from fastastro.cluster import dbscan
from fastastro.cluster.index import NeighborIndex
from fastastro.cluster.sky_friends import sky_friends_of_friends


def warm() -> None:
    """Make small calls that between them use every kernel."""
    line = [0.0, 1.0, 2.0]
    dbscan(line, eps=1.0, min_samples=3, weights=[1.0, 1.0, 1.0])
    index = NeighborIndex(line)
    index.nearest()
    index.match(line, 1.0, keep="all")
    index.dbscan_sweep([1.0, 2.0], 2)
    index.hdbscan(2)
    sky_friends_of_friends(line, line, 1.0)
