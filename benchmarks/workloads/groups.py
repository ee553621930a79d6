"""Neighbours, sweeps of eps, spanning trees and HDBSCAN."""

import numpy as np

import fastastro as fa
from benchmarks.workload import Peer, Workload
from benchmarks.workloads.cluster import MIN_SAMPLES


def clustered(n, dimensions, width):
    return lambda scale: {
        "points": fa.simulate.clustered_points(n * scale, dimensions, width=width, rng=1)
    }


def prepare_kd_tree(inputs):
    from scipy.spatial import cKDTree

    points = inputs["points"]
    return lambda: cKDTree(points, balanced_tree=False).query(points, 11, workers=-1)


def agree_with_kd_tree(ours, theirs):
    np.testing.assert_allclose(ours.distances, theirs[0][:, 1:], rtol=1e-12)
    np.testing.assert_array_equal(ours.rows, theirs[1][:, 1:])


def sweep(name, n, dimensions, width, largest):
    eps = np.linspace(largest / 4, largest, 20)

    def agree(ours, theirs):
        np.testing.assert_array_equal(ours[-1].labels, theirs.labels)

    def prepare(inputs):
        return lambda: fa.dbscan(inputs["points"], largest, MIN_SAMPLES)

    return Workload(
        name,
        f"DBSCAN of {n:,} clustered {dimensions}-D points (σ {width}) at 20 eps from {eps[0]:g} to "
        f"{largest:g}, index included, beside one run at the largest",
        clustered(n, dimensions, width),
        lambda inputs: fa.NeighborIndex(inputs["points"]).dbscan_sweep(eps, MIN_SAMPLES),
        (Peer("fastastro", prepare, agree, 1 / 5),),
    )


def prepare_fast_hdbscan(inputs):
    from fast_hdbscan import fast_hdbscan

    # Its min_samples leaves out the point itself.
    return lambda: fast_hdbscan(
        inputs["points"], min_samples=MIN_SAMPLES - 1, min_cluster_size=MIN_SAMPLES
    )


def agree_with_fast_hdbscan(ours, theirs):
    # It works in float32, and breaks ties between links where we cut them together.
    from sklearn.metrics import adjusted_rand_score

    labels = theirs[0]
    both = (ours.labels >= 0) & (labels >= 0)
    assert np.mean((ours.labels < 0) != (labels < 0)) < 0.01
    assert adjusted_rand_score(ours.labels[both], labels[both]) > 0.99


def prepare_fast_hdbscan_tree(inputs):
    from fast_hdbscan.hdbscan import compute_minimum_spanning_tree

    return lambda: compute_minimum_spanning_tree(inputs["points"], min_samples=1)


def agree_on_the_tree(ours, theirs):
    np.testing.assert_allclose(ours.total_length, theirs[0][:, 2].sum(), rtol=1e-5)


WORKLOADS = [
    Workload(
        "N1",
        "The 10 nearest neighbours of each of 1,000,000 clustered 3-D points, tree included",
        clustered(1_000_000, 3, width=3),
        lambda inputs: fa.NeighborIndex(inputs["points"]).nearest(k=10),
        (Peer("scipy", prepare_kd_tree, agree_with_kd_tree, 1),),
    ),
    sweep("D1-3d-sweep", 1_000_000, 3, width=3, largest=2.5),
    sweep("D1-2d-sweep", 1_000_000, 2, width=1, largest=0.5),
    sweep("D2-sweep", 300_000, 5, width=10, largest=15),
    Workload(
        "D1-3d-tree",
        "Minimal spanning tree and single linkage of 1,000,000 clustered 3-D points (σ 3)",
        clustered(1_000_000, 3, width=3),
        lambda inputs: fa.minimal_spanning_tree(inputs["points"]),
        (Peer("fast-hdbscan", prepare_fast_hdbscan_tree, agree_on_the_tree),),
    ),
    Workload(
        "D2-hdbscan",
        f"HDBSCAN of 300,000 clustered 5-D points (σ 10), min_cluster_size {MIN_SAMPLES}",
        clustered(300_000, 5, width=10),
        lambda inputs: fa.hdbscan(inputs["points"], MIN_SAMPLES),
        (Peer("fast-hdbscan", prepare_fast_hdbscan, agree_with_fast_hdbscan, 1.5),),
    ),
]
