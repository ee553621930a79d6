"""Markov chain Monte Carlo with ensembles of walkers."""

from fastastro.fitting.sampling.posterior import sample_posterior
from fastastro.fitting.sampling.result import PosteriorResult

__all__ = ["PosteriorResult", "sample_posterior"]
