"""Bayesian blocks beside astropy's."""

import numpy as np

import fastastro as fa
from benchmarks.workload import Peer, Workload


def constant_source(scale):
    return {"t": np.sort(np.random.default_rng(5).uniform(0, 1e5, 20_000 * scale))}


def flaring_source(scale):
    """Half of the photons are in five flares, which rise at once and decay."""
    rng, half = np.random.default_rng(6), 10_000 * scale
    flares = rng.choice([1e4, 2.5e4, 4e4, 6e4, 7e4], half) + rng.exponential(2000, half)
    return {"t": np.sort(np.r_[rng.uniform(0, 1e5, half), flares])}


def blocks(inputs):
    return fa.bayesian_blocks(inputs["t"])


def prepare_astropy(inputs):
    from astropy.stats import bayesian_blocks

    return lambda: bayesian_blocks(inputs["t"], fitness="events", p0=0.05)


def agree_with_astropy(ours, theirs):
    np.testing.assert_allclose(ours.edges, theirs, rtol=1e-12)


ASTROPY = (Peer("astropy", prepare_astropy, agree_with_astropy, target=30),)

WORKLOADS = [
    Workload("V1", "Bayesian blocks of 2×10⁴ events with flares", flaring_source, blocks, ASTROPY),
    Workload("V1c", "V1 for a constant source", constant_source, blocks, ASTROPY),
]
