"""Compile the kernels of the robust summary."""

from fastastro.inference.summary import robust_summary


def warm() -> None:
    """Make a small call that uses every kernel."""
    robust_summary([1.0, 2.0, 4.0])
