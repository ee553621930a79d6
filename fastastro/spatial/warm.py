"""Small calls that between them compile every kernel of this topic."""


def warm() -> None:
    """Compile the kernels of pair counts and Ripley's K."""
