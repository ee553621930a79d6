"""Pair counts by trying every pair."""

import numpy as np

ROWS_AT_ONCE = 100


def _binned(measure, n, n_others, edges, weights, other_weights):
    """Counts and weights by ``measure(rows, columns)``; within one catalog if no ``n_others``."""
    auto = n_others is None
    weights = np.ones(n) if weights is None else weights
    if other_weights is None:
        other_weights = weights if auto else np.ones(n_others)
    counts, weighted = np.zeros(len(edges) + 1, np.int64), np.zeros(len(edges) + 1)
    for start in range(0, n, ROWS_AT_ONCE):
        rows = np.arange(start, min(start + ROWS_AT_ONCE, n))
        columns = np.arange(start, n) if auto else np.arange(n_others)
        values = measure(rows, columns)
        i, j = np.nonzero(values < edges[-1])
        if auto:
            i, j = i[i < j], j[i < j]
        slots = np.searchsorted(edges, values[i, j], side="right")
        counts += np.bincount(slots, minlength=len(counts))
        weighted += np.bincount(slots, weights[rows[i]] * other_weights[columns[j]], len(counts))
    return counts[1:-1], weighted[1:-1]


def pair_counts(points, edges, others=None, weights=None, other_weights=None, boxsize=None):
    partners = points if others is None else others
    sides = np.broadcast_to(np.inf if boxsize is None else boxsize, points.shape[1])

    def squared(rows, columns):
        total = 0.0
        for axis, side in enumerate(sides):
            apart = np.abs(points[rows, axis, None] - partners[columns, axis])
            if boxsize is not None:
                apart = np.minimum(apart, side - apart)
            total = total + apart * apart
        return total

    n_others = None if others is None else len(others)
    return _binned(squared, len(points), n_others, np.square(edges), weights, other_weights)


def angular_pair_counts(sky, edges, other_sky=None, weights=None, other_weights=None):
    """By the haversine formula, from ``(ra, dec)`` in degrees."""
    ra, dec = np.radians(sky)
    other_ra, other_dec = (ra, dec) if other_sky is None else np.radians(other_sky)
    widest = np.radians(edges[-1])

    def haversine(rows, columns):
        values = np.full((len(rows), len(columns)), np.inf)
        near = np.nonzero(np.abs(dec[rows, None] - other_dec[columns]) <= widest)
        i, j = rows[near[0]], columns[near[1]]
        across = np.cos(dec)[i] * np.cos(other_dec)[j] * np.sin((ra[i] - other_ra[j]) / 2) ** 2
        values[near] = np.sin((dec[i] - other_dec[j]) / 2) ** 2 + across
        return values

    limits = np.sin(np.radians(edges) / 2) ** 2
    n_others = None if other_sky is None else len(other_ra)
    return _binned(haversine, len(ra), n_others, limits, weights, other_weights)


def all_pairs(points, others=None, weights=None, other_weights=None, boxsize=None):
    """The squared separation and the weight of every pair, for a few points."""
    weights = np.ones(len(points)) if weights is None else weights
    if others is None:
        (i, j), others, other_weights = np.triu_indices(len(points), 1), points, weights
    else:
        i, j = np.indices((len(points), len(others))).reshape(2, -1)
    squared = np.zeros(len(i))
    for axis, side in enumerate(
        np.broadcast_to(np.inf if boxsize is None else boxsize, points.shape[1])
    ):
        apart = np.abs(points[i, axis] - others[j, axis])
        squared += np.minimum(apart, side - apart) ** 2
    return squared, weights[i] * (1 if other_weights is None else other_weights[j])


def pair_sums(points, edges, **options):
    """By bin: the pairs' number, weight, separation, and weight times separation."""
    squared, weight = all_pairs(points, **options)
    slots = np.searchsorted(np.square(edges), squared, side="right")
    terms = (None, weight, np.sqrt(squared), weight * np.sqrt(squared))
    return [np.bincount(slots, each, len(edges) + 1)[1:-1] for each in terms]


def pairs_within(points, radii, **options):
    squared, weight = all_pairs(points, **options)
    held = [(squared <= radius * radius) & (radius >= 0) for radius in map(float, radii)]
    return [each.sum() for each in held], [weight[each].sum() for each in held]


def redshift_space_sums(points, edges, second_edges, cylinder, line_of_sight, **options):
    """As `pair_sums`, by s and μ or by rp and π, from each pair's own line of sight."""
    others, boxsize = options.get("others"), options.get("boxsize")
    if others is None:
        (i, j), others = np.triu_indices(len(points), 1), points
    else:
        i, j = np.indices((len(points), len(others))).reshape(2, -1)
    one, other = points[i], others[j]
    apart = one - other
    if boxsize is not None:
        apart = np.minimum(np.abs(apart), boxsize - np.abs(apart))
    if line_of_sight in "xyz":
        axis = "xyz".index(line_of_sight)
        along, across = apart[:, axis] ** 2, np.square(np.delete(apart, axis, 1)).sum(axis=1)
    else:
        sight = one + other if line_of_sight == "midpoint" else _unit(one) + _unit(other)
        along = (apart * _unit(sight)).sum(axis=1) ** 2
        across = np.square(np.cross(apart, _unit(sight))).sum(axis=1)
    first = across if cylinder else across + along
    second = along if cylinder else np.minimum(along / np.where(first > 0, first, 1), 1 - 1e-16)
    weight, bins = all_pairs(points, **options)[1], (np.square(edges), np.square(second_edges))
    kept = (first < bins[0][-1]) & (second < bins[1][-1])
    slots = [
        np.searchsorted(ends, values[kept], side="right")
        for ends, values in zip(bins, (first, second))
    ]
    sums = np.zeros((4, len(edges), len(second_edges)))
    for total, term in zip(sums, (first**0, weight, np.sqrt(first), weight * np.sqrt(first))):
        np.add.at(total, tuple(slots), term[kept])
    return sums[:, 1:, 1:]


def _unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
