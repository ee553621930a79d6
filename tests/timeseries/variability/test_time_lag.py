import astropy.units as u
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.signal import lfilter

import fastastro as fa

EDGES = np.arange(-41, 42, 2.0)


def echo(rng, lag, n=100, noise=0.1):
    """A damped random walk and a later copy, each seen at its own random times."""
    grid, memory = np.arange(-100, 250, 0.2), np.exp(-0.2 / 15)
    walk = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=len(grid)))
    t, other_t = rng.uniform(0, 200, (2, n))
    y, other_y = rng.normal(np.interp([t, other_t - lag], grid, walk), noise)
    return {"t": t, "y": y, "dy": noise, "other_t": other_t, "other_y": other_y, "other_dy": noise}


@pytest.mark.parametrize("lag", [-6.3, 0, 0.4, 9])
def test_a_later_feature_gives_a_positive_lag_finer_than_a_bin(lag):
    t = np.arange(0, 400, 2.0)
    y, other_y = np.exp(-(((t - [[200], [200 + lag]]) / 10) ** 2))
    edges = 24 * EDGES * u.hour
    result = fa.time_lag(t * u.day, y, other_y=other_y, edges=edges, n_resamples=9, rng=1)
    assert result.lag.to_value(u.day) == pytest.approx(lag, abs=0.1)
    assert result.interval[0].unit == result.standard_error.unit == u.day


def test_errors_cover_the_true_lag():
    rng, covered, pulls = np.random.default_rng(1), [], []
    for lag in rng.uniform(-10, 10, 80):
        result = fa.time_lag(
            **echo(rng, lag), edges=EDGES, n_resamples=39, confidence_level=0.9, rng=rng
        )
        covered.append(result.interval[0] < lag < result.interval[1])
        pulls.append((result.lag - lag) / result.standard_error)
    assert np.mean(covered) > 0.82
    assert 0.58 < np.mean(np.abs(pulls) < 1) < 0.9
    assert abs(np.median(pulls)) < 0.3


def test_larger_errors_widen_the_interval():
    data = echo(np.random.default_rng(2), 5) | {"edges": EDGES, "n_resamples": 99, "rng": 1}
    noisy = fa.time_lag(**data | {"other_dy": 1})
    assert noisy.standard_error > 1.5 * fa.time_lag(**data).standard_error


def test_one_seed_gives_the_same_bits_at_any_workers():
    data = echo(np.random.default_rng(3), 5, n=1000) | {"edges": EDGES, "n_resamples": 60}
    one, three = (fa.time_lag(**data, rng=1, workers=workers) for workers in (1, 3))
    assert_array_equal(one.distribution, three.distribution)
    assert len(np.unique(one.distribution)) == 60


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"edges": np.arange(-20, 5, 2)}, "edges end before"),
        ({"edges": np.arange(500, 600, 2)}, "no bin with 11 pairs"),
        ({"edges": np.arange(-20, 30, 0.1)}, "too few pairs"),
        ({"threshold": 1}, "threshold"),
        ({"other_dy": -1}, "other_dy"),
    ],
)
def test_refusals(arguments, message):
    data = echo(np.random.default_rng(4), 5) | {"edges": EDGES, "n_resamples": 19, "rng": 1}
    with pytest.raises(fa.InputError, match=message):
        fa.time_lag(**data | arguments)
