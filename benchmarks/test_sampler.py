"""Effective samples a second on a line with outliers, beside emcee.

Each side is timed from start to finish, burn-in included, and emcee's estimator measures both
chains. emcee starts at the answer, with a vectorised likelihood and the best of its moves.
"""

import time

import numpy as np
import pytest
from scipy import special

import fastastro as fa

TARGET = 30
BURN_IN = 200  # emcee's

_rng = np.random.default_rng(2010)
X = np.append(_rng.uniform(60, 220, 17), [244, 47, 287])
Y_ERR = _rng.uniform(14, 45, 20)
Y = np.append(34 + 2.24 * X[:17], [400, 580, 400]) + _rng.normal(0, Y_ERR)
OFFSET, VARIANCE = X - np.median(X), Y_ERR**2
X_SPREAD, Y_SPREAD = (1.4826 * np.median(np.abs(v - np.median(v))) for v in (X, Y))
Y_CENTRE, TYPICAL = np.median(Y), np.median(VARIANCE)
BEYOND = (np.abs(OFFSET) / X_SPREAD - 4).clip(min=0) ** 2


def mixture(fraction, miss, variance, other_miss, other_variance):
    good = (1 - fraction) * np.exp(-0.5 * miss**2 / variance) / np.sqrt(variance)
    bad = fraction * np.exp(-0.5 * other_miss**2 / other_variance) / np.sqrt(other_variance)
    return np.log(good + bad + 1e-300).sum(axis=1, keepdims=True)


def same_posterior(theta):
    """The default model of `fa.fit_line` with outliers, in the coordinates that it samples."""
    height, slope, u, logit, root, shift, tilt = theta.T[:, :, np.newaxis]
    fraction, scatter = special.expit(logit) / 2, TYPICAL * np.expm1(u.clip(0, 30)) ** 2
    width = 3 * np.sqrt(TYPICAL + scatter) * np.exp(root.clip(0, 7) ** 2)
    prior = np.where(u > 0, -u, -np.pi / 4 * u**2 - np.log(3))
    prior += np.log(fraction * (0.5 - fraction) * np.abs(root)) - (root**2 + shift**2 + tilt**2) / 2
    prior -= np.log1p(((height - Y_CENTRE) / (2 * Y_SPREAD)) ** 2)
    prior -= np.log1p((slope * X_SPREAD / (2 * Y_SPREAD)) ** 2)
    miss, variance = Y - height - slope * OFFSET, VARIANCE + scatter
    astray = miss - width * (shift + tilt * OFFSET / X_SPREAD)
    broad = variance + width**2 + (width**2 + (slope * X_SPREAD) ** 2) * BEYOND
    return np.where(root > 0, prior + mixture(fraction, miss, variance, astray, broad), -np.inf)[
        :, 0
    ]


def hoggs_posterior(theta):
    """The paper's five parameters, under flat priors: no scatter, and a level background."""
    height, slope, fraction, level, log_variance = theta.T[:, :, np.newaxis]
    allowed = (
        (np.abs(fraction - 0.5) < 0.5) & (np.abs(level) < 2000) & (np.abs(log_variance - 7) < 7)
    )
    broad = VARIANCE + np.exp(log_variance.clip(0, 14))
    log_p = mixture(fraction.clip(0, 1), Y - height - slope * OFFSET, VARIANCE, Y - level, broad)
    return np.where(allowed, log_p, -np.inf)[:, 0]


MODELS = {same_posterior: "The same posterior", hoggs_posterior: "Hogg's five-parameter model"}


def effective_size(slopes):
    """Of (steps, walkers) draws. The estimator refuses fewer than 50 autocorrelation times."""
    from emcee.autocorr import integrated_time

    return slopes.size / integrated_time(slopes)[0]


@pytest.fixture(scope="module")
def ours():
    """The median rate of five default fits, and one of them."""
    rates = []
    for seed in range(6):
        began = time.perf_counter()
        line = fa.fit_line(X, Y, y_err=Y_ERR, outliers=True, rng=seed)
        seconds = time.perf_counter() - began
        chain = line.posterior.chain[..., 1]
        rates.append(effective_size(chain.reshape(-1, chain.shape[-1]).T) / seconds)
    return np.median(rates[1:]), line


@pytest.mark.parametrize(
    ("posterior", "others", "n_walkers", "n_steps", "target"),
    [
        (same_posterior, [-0.5, 0, 1, 0, -0.5], 256, 2500, TARGET),
        (hoggs_posterior, [0.25, 450, 9.5], 256, 1500, None),
        (hoggs_posterior, [0.25, 450, 9.5], 32, 2000, None),
    ],
)
def test_effective_samples_a_second(
    ours, record_property, posterior, others, n_walkers, n_steps, target
):
    emcee = pytest.importorskip("emcee")
    our_rate, line = ours
    centre = np.array([line.predict(np.median(X)), line.slope, *others])
    start = centre + np.random.default_rng(0).normal(0, 0.03, (n_walkers, len(centre)))
    sampler = emcee.EnsembleSampler(
        n_walkers, len(centre), posterior, moves=emcee.moves.DEMove(), vectorize=True
    )
    sampler.random_state = np.random.RandomState(0).get_state()
    began = time.perf_counter()
    sampler.run_mcmc(start, BURN_IN + n_steps)
    seconds = time.perf_counter() - began
    slopes = sampler.get_chain(discard=BURN_IN)[:, :, 1]
    their_rate = effective_size(slopes) / seconds
    row = {
        "emcee samples": f"{MODELS[posterior]}, {n_walkers} walkers",
        "Its effective samples/s": f"{their_rate:,.0f}",
        "fastastro": f"{our_rate:,.0f}",
        "Ratio": f"{our_rate / their_rate:.0f}×",
        "Target": f"{target}×" if target else "",
    }
    record_property("sampler", row)
    if target:
        theirs, mine = (np.percentile(v, [16, 50, 84]) for v in (slopes, line.posterior["slope"]))
        assert np.abs(theirs - mine).max() < 0.06 * line.slope_error
        assert our_rate >= target * their_rate
