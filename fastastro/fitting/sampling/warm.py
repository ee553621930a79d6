"""Compile the sampler's moves."""

from fastastro.fitting.sampling.posterior import sample_posterior


def warm() -> None:
    """Make a small call that uses every kernel."""
    sample_posterior(lambda p: -(p[:, 0] ** 2), [0], vectorized=True, n_effective=100, rng=0)
