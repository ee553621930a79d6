"""Compile the kernels of the robust lines."""

from fastastro.regression.line import fit_line


def warm() -> None:
    """Make small calls that between them use every kernel."""
    for method in ("tukey", "theil-sen"):
        fit_line([1, 2, 3, 4, 5, 6], [2, 1, 4, 3, 6, 5], method=method)
