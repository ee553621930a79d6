"""Neighbours and clusters from the table of all distances, as their definitions read."""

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


def angles(ra, dec, other_ra, other_dec):
    """All separations in degrees, by the haversine formula."""
    ra, dec, other_ra, other_dec = map(np.radians, (ra[:, None], dec[:, None], other_ra, other_dec))
    along = np.cos(dec) * np.cos(other_dec) * np.sin((ra - other_ra) / 2) ** 2
    return np.degrees(2 * np.arcsin(np.sqrt(np.sin((dec - other_dec) / 2) ** 2 + along)))


def components(linked):
    """The lowest row that chains of links join each row to."""
    lowest = np.arange(len(linked))
    while (lowest != (lower := np.where(linked, lowest, lowest[:, None]).min(axis=1))).any():
        lowest = lower[lower]
    return lowest


def groups(linked, min_members):
    """Labels of the linked sets, from the richest."""
    lowest, labels = components(linked), np.full(len(linked), -1)
    sizes = np.bincount(lowest)
    for label, first in enumerate(sorted(set(lowest), key=lambda row: (-sizes[row], row))):
        labels[lowest == first] = label if sizes[first] >= min_members else -1
    return labels


def spanning_lengths(distances):
    """The sorted lengths of Prim's tree."""
    outside, gap, lengths = np.arange(len(distances)) > 0, distances[0], []
    while outside.any():
        row = np.flatnonzero(outside)[gap[outside].argmin()]
        lengths.append(gap[row])
        outside[row], gap = False, np.minimum(gap, distances[row])
    return np.sort(lengths)


def mutual_reachability(distances, min_samples):
    core = np.sort(distances, axis=1)[:, min_samples - 1]
    return np.maximum(distances, np.maximum(core, core[:, None]))


def hdbscan(distances, min_size, min_samples, leaves=False, epsilon=0):
    """The clusters as sets of rows, with their stabilities: all links of one length go together."""
    reach = mutual_reachability(distances, min_samples)

    def best(members, birth, root=False):
        alive, stability, below = members, 0.0, []
        for height in np.unique(spanning_lengths(reach[np.ix_(members, members)]))[::-1]:
            lowest = components(reach[np.ix_(alive, alive)] < height)
            large = [
                alive[lowest == row] for row in np.flatnonzero(np.bincount(lowest) >= min_size)
            ]
            leaving = len(alive) - (len(large[0]) if len(large) == 1 else 0)
            if leaving:
                stability += leaving * ((1 / height if height else np.inf) - 1 / birth)
            if len(large) != 1:
                below = [cluster for part in large for cluster in best(part, height)]
                below = below if root or height >= epsilon else []
                break
            alive = large[0]
        if root or (below and (leaves or sum(each for _, each in below) > stability * (1 + 1e-12))):
            return below
        return [(members.tolist(), stability)]

    return sorted(best(np.arange(len(reach)), np.inf, root=True))
