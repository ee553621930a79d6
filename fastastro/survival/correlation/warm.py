"""Compile the kernels of the tests of correlation."""

from fastastro.survival.correlation.association import censored_correlation


def warm() -> None:
    """Make a small call that uses every kernel."""
    censored_correlation([1, 2, 3], [1, 3, 2])
