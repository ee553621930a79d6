"""DBSCAN beside scikit-learn's and the parallel C++ one of the dbscan package."""

import numpy as np

import fastastro as fa
from benchmarks.workload import Peer, Workload

MIN_SAMPLES = 10
DBSCAN_NOTE = (
    "Its defaults. Above two dimensions it misses up to 4% of the core points that we and "
    "scikit-learn find, so its clusters must lie within ours"
)
SCIKIT_LEARN_NOTE = "n_jobs=-1. Labels are equal"


def prepare_dbscan(inputs):
    from dbscan import DBSCAN

    return lambda: DBSCAN(inputs["points"], eps=float(inputs["eps"]), min_samples=MIN_SAMPLES)


def agree_with_dbscan(ours, theirs):
    labels, core = theirs
    assert ours.core[core].all()
    assert core.sum() >= 0.95 * ours.core.sum()
    pairings = np.unique(np.column_stack([labels[core], ours.labels[core]]), axis=0)
    assert len(pairings) == len(np.unique(labels[core]))  # each cluster lies within one of ours


def prepare_scikit_learn(inputs):
    from sklearn.cluster import DBSCAN

    model = DBSCAN(float(inputs["eps"]), min_samples=MIN_SAMPLES, n_jobs=-1)
    return lambda: model.fit(inputs["points"])


def agree_with_scikit_learn(ours, theirs):
    np.testing.assert_array_equal(ours.labels, theirs.labels_)
    np.testing.assert_array_equal(np.flatnonzero(ours.core), theirs.core_sample_indices_)


def clustered(name, n, dimensions, width, eps, targets):
    def make(scale):
        points = fa.simulate.clustered_points(n * scale, dimensions, width=width, rng=1)
        return {"points": points, "eps": np.array(eps)}

    return Workload(
        name,
        f"DBSCAN of {n:,} clustered {dimensions}-D points (σ {width}, eps {eps}), "
        f"min_samples {MIN_SAMPLES}",
        make,
        lambda inputs: fa.dbscan(inputs["points"], inputs["eps"], MIN_SAMPLES),
        (
            Peer("dbscan", prepare_dbscan, agree_with_dbscan, targets[0], note=DBSCAN_NOTE),
            Peer(
                "scikit-learn",
                prepare_scikit_learn,
                agree_with_scikit_learn,
                targets[1],
                note=SCIKIT_LEARN_NOTE,
            ),
        ),
    )


WORKLOADS = [
    clustered("D1-3d", 1_000_000, 3, width=3, eps=2.5, targets=(10, 20)),
    clustered("D1-2d", 1_000_000, 2, width=1, eps=0.5, targets=(10, 20)),
    clustered("D2", 300_000, 5, width=10, eps=15, targets=(2, 5)),
]
