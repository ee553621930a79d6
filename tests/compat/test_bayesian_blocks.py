"""The drop-in for astropy's Bayesian blocks."""

import inspect

import numpy as np
import pytest
from astropy import stats
from astropy.utils.exceptions import AstropyUserWarning
from numpy.testing import assert_allclose, assert_array_equal

from fastastro.compat.astropy import bayesian_blocks
from tests.compat.versions import recent_astropy
from tests.naive import variability as naive

RNG = np.random.default_rng(2)
T = np.sort(np.r_[RNG.uniform(0, 100, 200), 30 + RNG.exponential(3, 100)])
SIGMA = RNG.uniform(0.2, 2, 300)
X = RNG.normal(2 * np.sin(T / 8), SIGMA)
COUNTS = RNG.poisson(1 + 3 * (T > 60))
HITS = np.r_[0, RNG.random(598) < np.repeat([0.1, 0.7], 299), 0]


class OwnMeasures(stats.PointMeasures):
    def fitness(self, a_k, b_k):
        return b_k * b_k / (8 * a_k)


def test_signature():
    ours, original = (inspect.signature(each) for each in (bayesian_blocks, stats.bayesian_blocks))
    for one, other in zip(ours.parameters.values(), original.parameters.values(), strict=True):
        assert (one.name, one.kind, one.default) == (other.name, other.kind, other.default)


@pytest.mark.parametrize("prior", [{}, {"p0": 0.3}, {"gamma": 0.01}, {"ncp_prior": 9, "p0": 0.5}])
@pytest.mark.parametrize(
    "data",
    [
        {"t": T},
        pytest.param({"t": T, "x": COUNTS}, marks=recent_astropy),
        {"t": T, "x": X, "sigma": SIGMA, "fitness": "measures"},
        {"t": T, "x": X, "fitness": stats.PointMeasures},
        {"t": T, "x": X, "sigma": 0.7, "fitness": OwnMeasures},
    ],
)
def test_agrees_with_astropy(data, prior):
    edges = bayesian_blocks(**data, **prior)
    assert len(edges) > 2
    assert_allclose(edges, stats.bayesian_blocks(**data, **prior), rtol=1e-14)


@pytest.mark.parametrize("t", [np.arange(20) + 0.5, 2_460_000 + 0.01 * np.arange(20), [0, 1]])
def test_equal_bins_are_one_block(t):
    assert_array_equal(bayesian_blocks(t, np.full(len(t), 100)), [t[0], t[-1]])


def test_bins_that_widen_smoothly_are_one_block():
    edges = np.geomspace(1, 3, 41)
    t = (edges[1:] + edges[:-1]) / 2
    assert len(bayesian_blocks(t, np.round(2e4 * np.diff(edges)))) == 2


@pytest.mark.parametrize("fitness", ["measures", OwnMeasures])
def test_masks_and_the_order_of_rows(fitness):
    order = np.random.default_rng(0).permutation(301)
    t, x, sigma = (np.append(each, -999)[order] for each in (T, X, SIGMA))
    x.flags.writeable = False
    edges = bayesian_blocks(t, np.ma.masked_equal(x, -999), sigma, fitness)
    assert_array_equal(edges, bayesian_blocks(T, X, SIGMA, fitness))
    assert_array_equal(edges, bayesian_blocks(t, x, np.where(x == -999, np.inf, sigma), fitness))


def test_regular_events():
    t, options = 0.1 * np.arange(600), {"fitness": "regular_events", "dt": 0.1}
    assert_allclose(bayesian_blocks(t, HITS, **options), stats.bayesian_blocks(t, HITS, **options))
    starts = naive.best_starts(np.ones(600), HITS, naive.binomial, 2.5)
    assert_allclose(bayesian_blocks(t, HITS, ncp_prior=2.5, **options)[1:-1], t[starts[1:]] - 0.05)


def test_the_first_and_last_ticks_are_whole():
    t = 2_460_000 + 0.001 * np.arange(50)
    assert_array_equal(bayesian_blocks(t, fitness="regular_events", dt=0.001), t[[0, -1]])
    with pytest.warns(AstropyUserWarning, match="dt"):
        bayesian_blocks(t, fitness="regular_events", dt=0.002)


def test_every_point_may_have_its_own_block():
    for options in ({"sigma": 0.01}, {"gamma": 2}):
        edges = bayesian_blocks([0, 1, 2], [0, 5, 0], fitness="measures", **options)
        assert_array_equal(edges, [0, 0.5, 1.5, 2])
    assert_array_equal(bayesian_blocks([3, 3]), [3, 3])


@pytest.mark.parametrize(
    "data",
    [
        {"t": [1, np.nan, 2]},
        {"t": []},
        {"t": [[1, 2], [3, 4]]},
        {"t": T, "x": X, "sigma": 0, "fitness": "measures"},
        {"t": T, "fitness": "counts"},
        {"t": T, "fitness": stats.Events(), "p0": 0.01},
        {"t": T, "p0": None},
        {"t": T, "ncp_prior": np.nan},
    ],
)
def test_refusals(data):
    with pytest.raises(ValueError, match=r"\b(t|dy|fitness|ncp_prior)\b"):
        bayesian_blocks(**data)
