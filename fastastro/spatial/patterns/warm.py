"""Small calls that between them compile every kernel of point patterns."""

from fastastro.spatial.patterns.nearest import nearest_neighbor_functions
from fastastro.spatial.patterns.ripley import ripley_k
from fastastro.spatial.patterns.window import Polygon


def warm() -> None:
    """Compile the kernels of Ripley's K and of nearest neighbours."""
    triangle = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]
    for window in (Polygon(triangle), ((0, 1), (0, 1))):
        ripley_k(triangle, [0.5], window=window, correction="translation")
    ripley_k(triangle, [0.5], window=((0, 1), (0, 1)), others=triangle)
    nearest_neighbor_functions(triangle, [0.5], window=Polygon(triangle))
