import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa
from fastastro._kernels.ensemble import mixture, moves
from fastastro._kernels.ensemble.tallies import Tallies, tally
from fastastro.fitting.sampling import ensembles, proposal
from fastastro.fitting.sampling.targets import Function
from fastastro.regression.generative.frame import Data
from fastastro.regression.generative.model import build_posterior
from fastastro.regression.slopes import PairSlopes
from tests.kernels.properties.awkward import around
from tests.naive import lines, sampling, sources


@around(8, 32, 64)
def test_ranks_among_the_slopes(case):
    x, y = np.array(sorted(zip(*case.normal(2)))).T
    expected, slopes = lines.pair_slopes(x, y), PairSlopes(case.moved(x), case.moved(y))
    ranks = np.linspace(0, len(expected) - 1, 5, dtype=int)
    assert slopes.count == len(expected)
    assert_allclose([slopes[rank] for rank in ranks], np.take(expected, ranks), rtol=2e-15)


@around(8)
def test_trimmed_squares(case):
    (x, y), kept = case.normal(2), (case.n + 3) // 2
    fit = fa.fit_line(case.moved(x), y * case.scale, method="lts", n_resamples=10, rng=0)
    line = fit.intercept / case.scale + fit.slope * case.offset, fit.slope
    least = lines.least_trimmed_loss(x, y, np.ones(case.n), kept)
    assert lines.trimmed_loss(x, y, 1, kept, line) == pytest.approx(least, abs=1e-8)


@around(8, 16)
def test_the_posterior_of_a_line(case):
    """It sees the data only after they are standardised."""
    rng, side = case.rng, np.resize([0.0, 1, 0, -1, 0], case.n)
    errors = *rng.uniform(0.1, 1, (2, case.n)), rng.uniform(-1, 1, case.n)
    data = Data(*case.normal(2), *errors, side)
    posterior, thetas = build_posterior(data, 1.5, None, True, 2), rng.normal(0, 0.5, (1, 12))
    thetas[:, 4], thetas[:, 9] = abs(thetas[:, 4]), thetas[:, 7] + 1
    scales = 1.5, posterior.model.y_spread, posterior.model.knee
    _, blame = sampling.line_log_posterior(thetas[0], data, *scales)
    assert_allclose(posterior.outlier_probability(thetas), blame, atol=1e-8)


@around(2, 8, 16, mixture.MOST_PARAMETERS - 1)
def test_a_turn_of_the_walkers(case):
    rng, d, count = case.rng, case.n, 1 if case.tied else mixture.COMPONENTS
    roots = np.eye(d) + np.tril(rng.uniform(0, 1 / d, (count, d, d)))
    shares, centres = np.full(count, 1 / count), case.normal(count)
    parts = proposal._Components(shares, case.moved(centres), roots * case.scale)
    target = Function(lambda points: -0.5 * np.sum(case.back(points) ** 2, axis=-1), (), True)
    start = case.moved(rng.normal(size=(1, 18, d)))
    walkers = ensembles.Ensembles(target, start, rng, 1)._walkers(1)
    plan = moves.Plan(proposal._packed(parts), 1.0, 1, False)
    moves.propose(walkers, plan, 0)
    twin = shares, centres, roots, mixture.DEGREES_OF_FREEDOM
    expected = sampling.mixture_log_density(case.back(walkers.trial[0]), *twin)
    assert np.ptp(walkers.trial_log_q[0] - expected) < 1e-9

    moves.propose(walkers, plan._replace(mixture_share=0.3), 0)
    walkers.trial_log_p[0] = target.evaluate(walkers.trial[0])
    taken = walkers.trial_log_p - walkers.log_p[:, :9] > walkers.threshold
    assert moves.accept(walkers, plan, 0)
    expected = np.where(taken[..., np.newaxis], walkers.trial, start[:, :9])
    assert_array_equal(walkers.position, np.concatenate([expected, start[:, 9:]], axis=1))
    assert_array_equal(walkers.chain[0, :d, 0, :9], expected[0].T)


@around(8, 32)
def test_tallies(case):
    chain = case.normal(2 * 3 * 5).reshape(2, 3, 5, case.n)
    sums = Tallies(np.zeros((2, 3, 2, 2, case.n)), np.zeros((2, 3, 2, 4)), np.zeros(3))
    tally(case.moved(chain), case.moved(np.zeros(3)), np.full(3, case.scale), sums)
    scores = chain[:, :, 1:].swapaxes(0, 1).clip(-1, 1)
    both = np.array([scores, abs(scores)])
    assert_array_equal(sums.by_row, both.sum(axis=-1))
    assert_array_equal(sums.by_walker, both.reshape(2, 3, 2, 2, 2, case.n).sum(axis=-2))
    assert_allclose(sums.squares, np.sum(scores**2, axis=(1, 2, 3)))


@around(4, 8)
def test_a_source_at_the_corners_of_an_image(case):
    rng, shape = case.rng, (3, case.n)
    psf = np.ones((3, 3)) if case.tied else rng.random((5, case.n | 1))
    background, exposure = rng.uniform(0.5, 2, (2, *shape))
    counts = rng.poisson(background + 30 * sources.placed(psf, shape, 1, case.n // 2)) + 1
    options = {"background": background, "rescale_background": False, "n_resamples": 100, "rng": 0}
    got = fa.ts_map(counts, psf * case.scale, exposure=exposure * case.scale, **options)
    for y, x in [(0, 0), (2, case.n - 1)]:
        source = exposure * sources.placed(psf, shape, y, x)
        expected = sources.fit(counts.ravel(), source.ravel(), background.ravel(), False)
        assert_allclose((got.ts[y, x], got.flux[y, x] * case.scale), expected, atol=1e-5)
