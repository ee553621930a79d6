"""Small calls that between them compile every kernel of this topic."""

from fastastro.spatial.pairs import pair_counts
from fastastro.spatial.ripley import ripley_k
from fastastro.spatial.window import Polygon


def warm() -> None:
    """Compile the kernels of pair counts and Ripley's K."""
    pair_counts([[0.0, 0.0], [1.0, 1.0]], [0.0, 2.0])
    triangle = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]
    ripley_k(triangle, [0.5], window=Polygon(triangle), correction="translation")
