"""Compile the kernels for truncated samples."""

from fastastro.survival.truncation import efron_petrosian_test, lynden_bell


def warm() -> None:
    """Make small calls that between them use every kernel."""
    values, least = [2.0, 3.0, 4.0], [0.0, 1.0, 2.0]
    lynden_bell(values, truncation=(least, None), n_resamples=2)
    efron_petrosian_test(values, truncation=(least, None))
