"""Ripley's K pair by pair, with circles cut at their crossings and polygons clipped."""

import math
from itertools import pairwise, permutations

import numpy as np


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
