"""DBSCAN from the table of all distances, as its definition reads."""

import numpy as np


def squared_distances(points, sides=None):
    total = 0.0
    for axis, values in enumerate(points.T):
        gaps = np.abs(values[:, None] - values)
        if sides is not None:
            gaps = np.minimum(gaps, sides[axis] - gaps)
        total = total + gaps**2
    return total


def dbscan(points, eps, min_samples, weights=None, sides=None):
    """Labels and core flags: each cluster in turn grows from its first core row."""
    near = squared_distances(points, sides) <= eps * eps
    core = near @ (np.ones(len(points)) if weights is None else weights) >= min_samples
    labels = np.full(len(points), -1)
    for seed in np.flatnonzero(core):
        if labels[seed] >= 0:
            continue
        label, frontier = labels.max() + 1, np.arange(len(points)) == seed
        while frontier.any():
            labels[frontier] = label
            frontier = near[frontier & core].any(axis=0) & (labels < 0)
    return labels, core
