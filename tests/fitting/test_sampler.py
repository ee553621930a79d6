import pickle
import warnings

import matplotlib.pyplot as plt
import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, stats

import fastastro as fa
from fastastro._kernels.ensemble import mixture, moves
from fastastro.fitting.sampling import ensembles, proposal, schedule
from fastastro.fitting.sampling.diagnostics import diagnose
from fastastro.fitting.sampling.targets import Function
from tests.naive.sampling import mixture_log_density


def sample(log_probability, start, **options):
    return fa.sample_posterior(log_probability, start, **{"vectorized": True, "rng": 1, **options})


def normal(points):
    return -0.5 * np.sum(points**2, axis=-1)


def two_modes(points):
    narrow = np.log(0.3) + stats.norm.logpdf(points, -50, 0.1).sum(axis=1)
    return np.logaddexp(narrow, np.log(0.7) + stats.norm.logpdf(points, 50, 3).sum(axis=1))


def assert_follows(draws, distribution, n_effective):
    """Kolmogorov's distance is under its 99.9% point."""
    assert stats.kstest(draws, distribution.cdf).statistic < 1.95 / np.sqrt(n_effective)


@pytest.mark.parametrize("scales", [(1e-15, 1e-15), (1e40, 1e40), (1e-15, 1e40)])
@pytest.mark.parametrize("start", [0, 1, 1e4])
def test_correlated_normals_at_any_scale_from_any_start(scales, start):
    scales, rho = np.array(scales), 0.999

    def whitened(points):
        a, b = (points / scales - 3).T
        return np.column_stack([a, (b - rho * a) / np.sqrt(1 - rho**2)])

    result = sample(lambda points: normal(whitened(points)), start * scales)
    assert result.converged
    assert result.n_effective.min() >= 4000
    for draws in whitened(result.samples).T:
        assert_follows(draws, stats.norm, 4000)
    assert_allclose(result.covariance / np.outer(scales, scales), 1, rtol=0.08)
    assert_allclose(result.error / scales, 1, rtol=0.06)


def test_a_banana():
    def straightened(points):
        return np.column_stack([points[:, 0], (points[:, 1] - points[:, 0] ** 2) / 0.3])

    result = sample(lambda points: normal(straightened(points)), [0, 0])
    for draws in straightened(result.samples).T:
        assert_follows(draws, stats.norm, 4000)


def test_bounds_from_a_corner_and_the_highest_density_interval():
    def log_probability(points):
        return np.where((points >= 0).all(axis=1) & (points[:, 1] < 1), -points[:, 0], -np.inf)

    result = sample(log_probability, [0, 0], names=["flux", "phase"], n_effective=20_000)
    assert_follows(result["flux"], stats.expon, 20_000)
    assert_follows(result["phase"], stats.uniform, 20_000)
    assert_allclose(np.array(result.interval)[:, 0], [0, -np.log(0.05)], atol=0.1)
    assert_allclose(np.array(result.hdi(0.5))[:, 0], [0, np.log(2)], atol=0.03)


def test_tails_without_a_variance():
    result = sample(lambda points: -np.log1p(points[:, 0] ** 2), 0)
    assert_follows(result["p0"], stats.cauchy, 4000)


def test_distant_modes_of_unlike_widths_get_their_true_weights():
    result = sample(two_modes, [[-50, -50, -50], [50, 50, 50]])
    assert np.mean(result["p0"] < 0) == pytest.approx(0.3, abs=0.025)


def test_walkers_that_cannot_change_modes_are_not_called_converged(monkeypatch):
    monkeypatch.setattr(ensembles, "_USUAL_SHARE", 0.0)
    with pytest.warns(RuntimeWarning, match="not converged.*walkers are stuck"):
        result = sample(two_modes, [[-50, -50, -50], [50, 50, 50]], max_steps=500)
    assert not result.converged
    assert result.n_stuck > 0
    assert result.n_burn_in + result.n_steps <= 500
    assert result.plot().get_title() == "NOT CONVERGED"
    plt.close()


def test_an_improper_ridge_is_not_called_converged():
    with pytest.warns(RuntimeWarning, match="not converged"):
        sample(lambda points: -0.5 * points.sum(axis=1) ** 2, [0, 0], max_steps=300)


def test_a_start_in_a_hopeless_mode_is_abandoned():
    def log_probability(points):
        return np.logaddexp(normal(points), normal(points - 1e6) - 500)

    assert_follows(sample(log_probability, [[0], [1e6]])["p0"], stats.norm, 4000)


def test_the_local_moves_alone_keep_the_distribution():
    rng = np.random.default_rng(0)
    walkers = ensembles.Ensembles(Function(normal, (), True), rng.normal(size=(4, 500, 3)), rng, 1)
    walkers.run(1, 60, "")
    assert walkers.n_moves.min() > 0
    assert_follows(np.sum(walkers.position**2, axis=2).ravel(), stats.chi2(3), 2000)


def test_the_effective_size_predicts_the_scatter_between_runs():
    runs = [sample(normal, [1, 1, 1], n_effective=100, rng=seed) for seed in range(30)]
    z = [run.samples.mean(axis=0) * np.sqrt(run.n_effective) for run in runs]
    assert 0.65 < np.std(z) < 1.15


@pytest.mark.twin
def test_jitted_plain_and_vectorised_functions_give_one_chain_at_any_workers(monkeypatch):
    monkeypatch.setattr(ensembles, "_SECONDS_WORTH_THREADS", 0)

    def plain(p, centre, width):
        p -= centre  # which must not move the walker
        return -0.5 * (p[0] * p[0] + p[1] * p[1]) / width

    options = {"args": (np.array([1.0, 2.0]), 4), "n_effective": 100}
    expected = sample(lambda p, c, w: plain(p.T, c[:, np.newaxis], w), [0, 0], **options)
    assert_allclose(expected.median, [1, 2], atol=0.3)
    for function in (plain, numba.njit(plain)):
        for workers in (None, 1, 3):
            result = sample(function, [0, 0], vectorized=False, workers=workers, **options)
            assert_array_equal(result.chain, expected.chain)


def test_a_long_chain_is_thinned_to_its_memory(monkeypatch):
    monkeypatch.setattr(schedule, "MOST_NUMBERS", 40_000)
    result = sample(
        lambda p: np.where(np.abs(p).max(axis=1) < 1, 0, -np.inf), [0, 0], n_effective=3300
    )
    assert result.chain.size + result.log_probability.size <= 40_000
    assert result.thin > 1
    assert result.n_steps == result.thin * result.chain.shape[2]
    assert_follows(result["p0"], stats.uniform(-1, 2), 3300)


def autoregressive(shape, rho=0.8):
    noise = np.random.default_rng(2).normal(size=shape)
    return signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], noise, axis=2)[:, :, 100:].copy()


@pytest.mark.twin
def test_diagnostics_of_known_chains():
    chain = autoregressive((4, 1, 4101, 16))
    healthy = diagnose(chain)
    assert healthy.time == pytest.approx((1 + 0.8) / (1 - 0.8), rel=0.15)
    assert healthy.r_hat < 1.001
    assert healthy.n_stuck == 0
    in_step = np.repeat(chain[..., :1], 16, axis=3)
    assert diagnose(in_step).time == pytest.approx(16 * 9, rel=0.25)
    for spoil in (lambda one: one + 0.5, lambda one: 2 * one):
        assert diagnose(np.concatenate([chain[:3], spoil(chain[3:])])).r_hat > 1.01
    chain[0, 0, :, 3] = 2
    assert diagnose(chain).n_stuck == 1


@pytest.mark.twin
@pytest.mark.parametrize("d", [1, 2, 5])
def test_the_mixture_draws_from_the_density_that_it_reports(d):
    rng = np.random.default_rng(d)
    roots = np.tril(rng.uniform(0.5, 1, (3, d, d)))
    parts = proposal._Components(np.array([0.2, 0.5, 0.3]), 3 * rng.normal(size=(3, d)), roots)
    group = ensembles.Ensembles(Function(normal, (), True), rng.normal(size=(1, 8000, d)), rng, 1)
    walkers, dof = group._walkers(1), mixture.DEGREES_OF_FREEDOM
    moves.propose(walkers, moves.Plan(proposal._packed(parts), 1.0, 1, False), 0)
    trials = walkers.trial[0]
    assert np.ptp(walkers.trial_log_q[0] - mixture_log_density(trials, *parts, dof)) < 1e-10
    spreads = np.linalg.norm(roots[:, -1], axis=1)
    cdf = stats.t(dof, parts.centre[:, -1], spreads).cdf(trials[:, -1:]) @ parts.share
    assert_follows(cdf, stats.uniform, len(trials))


@pytest.mark.twin
def test_the_fitted_mixture_recovers_a_t_distribution():
    shape = np.array([[4, 1], [1, 1]])
    draws = stats.multivariate_t([5, 7], shape, df=mixture.DEGREES_OF_FREEDOM).rvs(20_000, 1)
    parts = proposal._Components(np.ones(1), np.zeros((1, 2)), np.eye(2)[np.newaxis])
    for _ in range(12):
        parts = proposal._refitted(parts, draws)
    assert_allclose(parts.centre[0], [5, 7], atol=0.05)
    assert_allclose(parts.root[0] @ parts.root[0].T, shape, rtol=0.05)


def test_arviz_reads_the_chains_and_agrees():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it announces its next release on import
        arviz = pytest.importorskip("arviz")
    result = sample(normal, [0, 0], names=["a", "b"])
    assert float(arviz.rhat(result.chains)["a"]) < 1.01
    assert float(arviz.ess(result.chains)["a"]) == pytest.approx(result.n_effective[0], rel=0.5)
    assert_allclose(arviz.hdi(result["b"], 0.95), np.array(result.interval)[:, 1])


def test_the_corner_plot_and_the_best_draw():
    result = pickle.loads(pickle.dumps(sample(normal, [1, 1, 1], names=["a", "b", "$c"])))
    assert normal(result.best) == result.log_probability.max()
    for names, n_panels in [(None, 6), (["b", "a"], 3)]:
        figure = result.corner(names)
        assert len(figure.axes) == n_panels
        plt.close(figure)
    with pytest.raises(fa.InputError, match="'a', 'b'"):
        result["slope"]


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("edge", [-1.0, 3.5])
def test_nan_and_infinity_are_errors_at_the_start_or_later(bad, edge):
    with pytest.raises(fa.InputError, match=rf"returned {bad} at \[.*-np.inf"):
        sample(lambda p: np.where(p[:, 0] > edge, bad, normal(p)), [0], n_effective=10**5)


def test_nan_from_a_jitted_function_is_an_error():
    function = numba.njit(lambda p: np.nan if p[0] > 3.5 else -0.5 * p[0] ** 2)
    with pytest.raises(fa.InputError, match="returned nan"):
        fa.sample_posterior(function, [0], n_effective=10**5, rng=1)


@pytest.mark.parametrize(
    ("function", "start", "options", "message"),
    [
        (lambda p: np.full(len(p), -np.inf), [0], {}, "-inf at start"),
        (lambda p: -(p[:, 0] ** 2), [0, 0], {}, "does not fall off along parameter 1"),
        (lambda p: np.where(p[:, 0] == 1, 0, -np.inf), [1], {}, "both sides of start"),
        (lambda p: np.minimum(-p[:, 0], 0), [0], {}, "does not fall off along parameter 0"),
        (lambda p: 0.0, [0], {}, "one real number for each"),
        (lambda p: -(p**2), [0, 0], {"vectorized": False}, "sum the terms"),
        (lambda p: None, [0], {"vectorized": False}, "got None"),
        (3.0, [0], {}, "must be a function"),
        (normal, [], {}, "start must hold"),
        (normal, np.zeros(51), {}, "1 to 50 parameters"),
        (normal, [0, np.nan], {}, "start holds"),
        (normal, [0, 0], {"names": ["a", "a"]}, "2 different names"),
        (normal, [0, 0], {"n_walkers": 7}, "even"),
        (normal, [0, 0], {"n_walkers": 4}, "at least 6"),
        (normal, [0], {"args": np.ones(3)}, r"args=\(data,\)"),
        (normal, [0], {"n_effective": 10**9}, "n_effective must be at most"),
        (normal, [0], {"max_steps": 3}, "max_steps"),
    ],
)
def test_bad_input_is_named(function, start, options, message):
    with pytest.raises(fa.InputError, match=message):
        sample(function, start, **options)
