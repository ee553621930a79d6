"""DBSCAN from the table of all distances, as its definition reads."""

import numpy as np


def axis_gaps(points, sides):
    for axis, values in enumerate(points.T):
        gaps = np.abs(values[:, None] - values)
        if sides is not None:
            gaps = np.minimum(gaps, sides[axis] - gaps)
        yield gaps


def squared_distances(points, sides=None):
    return sum(gaps**2 for gaps in axis_gaps(points, sides))


def dbscan(points, eps, min_samples, weights=None, sides=None, power=2):
    """Labels and core flags: each cluster in turn grows from its first core row."""
    if power == 2:
        near = squared_distances(points, sides) <= eps * eps
    else:
        near = np.linalg.norm(list(axis_gaps(points, sides)), power, axis=0) <= eps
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


def nearest(points, k, queries=None, sides=None):
    """Distances and rows, by a stable sort of each query's distances to all points."""
    gaps = np.abs((points if queries is None else queries)[:, None] - points)
    if sides is not None:
        gaps = np.minimum(gaps, sides - gaps)
    squares = sum(gaps[..., axis] ** 2 for axis in range(points.shape[1]))
    if queries is None:
        np.fill_diagonal(squares, np.inf)
    squares = np.pad(squares, ((0, 0), (0, k)), constant_values=np.inf)
    rows = np.argsort(squares, axis=1, kind="stable")[:, :k]
    distances = np.sqrt(np.take_along_axis(squares, rows, axis=1))
    return distances, np.where(np.isinf(distances), -1, rows)
