"""Small calls that between them compile every kernel of this topic."""

from fastastro.spatial.pairs import pair_counts


def warm() -> None:
    """Compile the kernels of pair counts and Ripley's K."""
    pair_counts([[0.0, 0.0], [1.0, 1.0]], [0.0, 2.0])
