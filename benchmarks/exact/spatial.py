"""Pairs and clusters, by brute force."""

import numpy as np

from benchmarks.workload import Error, relative_error
from benchmarks.workloads import cluster
from benchmarks.workloads.sky import SKY_EDGES
from benchmarks.workloads.spatial import LONG_EDGES, SHORT_EDGES, SIDE
from tests.naive import ripley, spatial

PATCH = 8000


def corner(points):
    """The rows nearest to the origin of the box, which lie across its periodic faces."""
    return np.argsort(np.minimum(points, SIDE - points).max(axis=1))[:PATCH]


def in_box(edges):
    def measure(inputs, run):
        points = inputs["points"][corner(inputs["points"])]
        exact = spatial.pair_counts(points, edges, boxsize=SIDE)[0]
        return relative_error(run({"points": points}).counts, exact)

    return Error(COUNTS, measure, 0)


def on_sky(inputs, run):
    rows = np.argsort(np.hypot(*inputs.values()))[:PATCH]
    patch = {name: column[rows] for name, column in inputs.items()}
    exact = spatial.angular_pair_counts(tuple(patch.values()), SKY_EDGES)[0]
    return relative_error(run(patch).counts, exact)


def of_k(inputs, run):
    few = {**inputs, "points": inputs["points"][:150]}
    exact = ripley.ripley_k(*few.values(), [(0, 0), (1, 0), (1, 1), (0, 1)], "isotropic")
    return relative_error(run(few).k, exact)


def of_labels(inputs, run):
    return np.mean(run(inputs).labels != cluster.prepare_scikit_learn(inputs)().labels_)


COUNTS = f"Relative, in the counts of a patch of {PATCH:,} points, against every pair in it"
K = Error("Relative, in K of 150 of the points, against each pair's own arcs", of_k, 1e-9)
LABELS = Error("The share of labels that differ from scikit-learn's", of_labels, 0)
ERRORS = {
    "P1": in_box(SHORT_EDGES),
    "P2": in_box(LONG_EDGES),
    "P3": Error(COUNTS, on_sky, 0),
    "P4": K,
    "D1-2d": LABELS,
    "D1-3d": LABELS,
    "D2": LABELS,
}
