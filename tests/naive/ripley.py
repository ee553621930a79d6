"""Point patterns pair by pair: circles cut at their crossings, polygons clipped, spheres sliced."""

import math
from itertools import pairwise, permutations

import numpy as np
from scipy.integrate import quad


def edges(polygon):
    return list(pairwise([*polygon, polygon[0]]))


def cross(one, other):
    return one.real * other.imag - one.imag * other.real


def area(polygon):
    return sum(cross(a, b) for a, b in edges(polygon)) / 2 if polygon else 0.0


def contains(polygon, point):
    """By the angle that the boundary winds through. Points here are complex numbers."""
    return abs(sum(np.angle((b - point) * np.conj(a - point)) for a, b in edges(polygon))) > 4


def clearance(polygon, point):
    return min(
        abs(a + min(max(((point - a) / (b - a)).real, 0), 1) * (b - a) - point)
        for a, b in edges(polygon)
    )


def circle_fraction(polygon, center, radius):
    cuts = [-math.pi, math.pi]
    for a, b in edges(polygon):
        along = (b - a) / abs(b - a)
        depth = cross(along, a - center)
        half = math.sqrt(max(radius**2 - depth**2, 0))  # a spare cut does no harm
        cuts += [np.angle(along * complex(side * half, depth)) for side in (-1, 1)]
    return sum(
        (stop - start) / math.tau
        for start, stop in pairwise(sorted(cuts))
        if contains(polygon, center + radius * np.exp(0.5j * (start + stop)))
    )


def clipped(polygon, a, b):
    """The part of a polygon to the left of a line."""
    kept = []
    for p, q in edges(polygon) if polygon else []:
        here, there = cross(b - a, p - a), cross(b - a, q - a)
        if here >= 0:
            kept.append(p)
        if here * there < 0:
            kept.append(p + (q - p) * here / (here - there))
    return kept


def shared_area(polygon, shift):
    """The shifted copy, clipped to each triangle of a signed fan."""
    total = 0.0
    for b, c in pairwise(polygon[1:]):
        sign = np.sign(area([polygon[0], b, c]))
        part = [corner + shift for corner in polygon]
        for line in edges([polygon[0], b, c] if sign > 0 else [polygon[0], c, b]):
            part = clipped(part, *line)
        total += sign * area(part)
    return total


def ripley_k(points, radii, vertices, correction, inclusive=True):
    within = np.less_equal if inclusive else np.less
    points, polygon = ([complex(*each) for each in given] for given in (points, vertices))
    n, whole = len(points), abs(area(polygon))
    clearances = np.array([clearance(polygon, point) for point in points])
    centers = within(radii, clearances[:, None]) | (correction != "border")
    sums = np.zeros(len(radii))
    for i, j in permutations(range(n), 2):
        shift = points[j] - points[i]
        distance = math.sqrt(shift.real**2 + shift.imag**2)
        if distance > max(radii):
            continue
        weight = 1.0
        if correction == "isotropic":
            weight = 1 / circle_fraction(polygon, points[i], max(distance, 1e-5))
        elif correction == "translation":
            weight = whole / shared_area(polygon, shift)
        sums += weight * (centers[i] & within(distance, radii))
    with np.errstate(invalid="ignore"):
        return whole * sums / (centers.sum(axis=0) * (n - 1))


def sphere_fraction(limits, center, radius):
    """By Archimedes, equally thick slices of a sphere have equal areas."""
    (left, right), (bottom, top), (floor, ceiling) = np.subtract(limits, np.c_[center])
    gaps = np.abs([left, bottom, right, top])
    corners = np.hypot(gaps, np.roll(gaps, 1))

    def slice_inside(z):
        lost = [math.acos(min(gap / math.sqrt(radius**2 - z**2), 1)) for gap in gaps]
        return sum(max(math.pi / 2 - a - b, 0) for a, b in edges(lost)) / math.tau

    kinks = np.sqrt(np.maximum(radius**2 - np.append(gaps, corners) ** 2, 0))
    cuts = np.unique(np.clip([*kinks, *-kinks, -radius, radius], floor, ceiling))
    return sum(quad(slice_inside, *ends, epsrel=1e-10)[0] for ends in pairwise(cuts)) / (2 * radius)


def weighted_pairs(points, others, window, correction, longest):
    """Rows of centre, neighbour, distance and edge weight. The window is vertices or 3-D limits."""
    polygon = None if points.shape[1] == 3 else [complex(*each) for each in window]
    rows = []
    for i, point in enumerate(points):
        for j, other in enumerate(points if others is None else others):
            distance, weight = math.dist(point, other), 1.0
            if distance > longest or (others is None and i == j):
                continue
            if correction == "isotropic" and polygon:
                weight = 1 / circle_fraction(polygon, complex(*point), distance)
            elif correction == "isotropic":
                weight = 1 / sphere_fraction(window, point, distance)
            elif correction == "translation" and polygon:
                weight = area(polygon) / shared_area(polygon, complex(*(other - point)))
            elif correction == "translation":
                weight = 1 / np.prod(1 - np.abs(other - point) / np.ptp(window, axis=1))
            rows.append((i, j, distance, weight))
    return rows


def size_and_clearances(points, window):
    if points.shape[1] == 3:
        low, high = np.transpose(window)
        return np.prod(high - low), np.minimum(points - low, high - points).min(axis=1)
    polygon = [complex(*each) for each in window]
    return area(polygon), np.array([clearance(polygon, complex(*point)) for point in points])


def pair_sum(
    points, others, window, correction, ends, kernel, intensity=None, other_intensity=None
):
    """The window's size times the mean over pairs of ``kernel(d)``, which is 0 past ``ends``."""
    size, clearances = size_and_clearances(points, window)
    here = np.ones(len(points)) if intensity is None else 1 / intensity
    if others is None:
        products = np.outer(here, here) * (1 - np.eye(len(points)))
    else:
        products = np.outer(
            here, np.ones(len(others)) / (1 if other_intensity is None else other_intensity)
        )
    centers = (ends <= clearances[:, None]) | (correction != "border")
    pairs = weighted_pairs(points, others, window, correction, max(ends))
    total = sum(weight * products[i, j] * centers[i] * kernel(d) for i, j, d, weight in pairs)
    return size * total / (products.sum(axis=1) @ centers)


def nearest_distribution(distances, clearances, radius, correction):
    if correction == "none":
        return np.mean(distances <= radius)
    if correction == "border":
        return np.mean(distances[clearances >= radius] <= radius)
    seen, times = distances <= clearances, np.minimum(distances, clearances)
    steps = np.unique(times[seen & (times <= radius)])
    survival = math.prod(1 - sum(seen & (times == t)) / sum(times >= t) for t in steps)
    return math.nan if survival and radius > times.max() else 1 - survival
