"""Windows of every kind, and points in them."""

import numpy as np

import fastastro as fa

_turn = np.linspace(0, 2 * np.pi, 14, endpoint=False)
WINDOWS = {
    "rectangle": [(0, 0), (10, 0), (10, 7), (0, 7)],
    "tilted": [(0, 3), (4, 0), (10, 8), (6, 11)],
    "triangle": [(0, 0), (11, 1), (3, 9)],
    "ell": [(0, 0), (10, 0), (10, 4), (4, 4), (4, 10), (0, 10)],
    "slit": [(0, 0), (5, 0), (10, 0), (10, 4), (2, 4.5), (2, 4.7), (10, 5), (10, 9), (0, 9)],
    "star": (np.tile([7, 3], 7) * [np.cos(_turn), np.sin(_turn)]).T.tolist(),
}


def scattered(vertices, n, rng=0):
    """``n`` uniform points inside a polygon."""
    low, high = np.min(vertices, axis=0), np.max(vertices, axis=0)
    points = np.random.default_rng(rng).uniform(low, high, (8 * n + 50, 2))
    return points[fa.Polygon(vertices).contains(points)][:n]


CUBOID = np.array([(0, 10), (-3, 4), (2, 7)], float)


def setting(name, n, rng=0):
    """Uniform points in a named window, that window, and its form for the naive twins."""
    if name == "cuboid":
        return np.random.default_rng(rng).uniform(*CUBOID.T, (n, 3)), CUBOID, CUBOID
    return scattered(WINDOWS[name], n, rng), fa.Polygon(WINDOWS[name]), WINDOWS[name]
