"""Discrete correlations and structure functions."""

import astropy.units as u
import numpy as np
import pytest
from astropy.time import Time
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, stats

import fastastro as fa
from tests.naive import variability as naive

EDGES = {
    "wide": np.array([-500, -20, 0, 1, 3, 500]),
    "fine": np.arange(-30, 30, 0.125),
    "far": np.array([40, 41, 43, 90, 1000, 2000]),
}


def curve(seed, n):
    rng = np.random.default_rng(seed)
    t = rng.integers(0, 200, n) / 2
    return t, np.sin(t / 5) + rng.normal(10, 0.3, n), rng.uniform(0.1, 0.3, n)


def as_other(series):
    return dict(zip(("other_t", "other_y", "other_dy"), series))


@pytest.mark.twin
@pytest.mark.parametrize("edges", EDGES.values(), ids=EDGES)
@pytest.mark.parametrize("cross", [False, True])
def test_correlation_is_that_of_stored_pairs(edges, cross):
    first = curve(1, 70)
    second = curve(2, 45) if cross else first
    counts, *expected = naive.edelson_krolik(first, second, edges)
    options = {"edges": edges} | (as_other(second) if cross else {})
    result = fa.discrete_correlation(*first, **options)
    local = fa.discrete_correlation(*first, **options, normalization="local")
    assert_array_equal(result.counts, counts)
    got = [result.lag, result.correlation, result.error, local.correlation]
    assert_allclose(got, expected, atol=1e-7)


@pytest.mark.twin
@pytest.mark.parametrize("edges", EDGES.values(), ids=EDGES)
@pytest.mark.parametrize("order", [0.5, 1, 2, 3, 4, 8])
def test_structure_function_is_that_of_stored_pairs(edges, order):
    series, edges = curve(3, 70), edges[edges >= 0]
    counts, lag, observed, value = naive.structure_function(*series, edges, order)
    result = fa.structure_function(*series, edges=edges, order=order)
    assert_array_equal(result.counts, counts)
    assert_allclose([result.lag, result.observed], [lag, observed], rtol=1e-11)
    if order % 2 == 0:
        assert_allclose(result.value, value, rtol=1e-9)


def test_the_nile_agrees_with_r():
    from statsmodels.datasets import nile

    t, y = nile.load().data[["year", "volume"]].to_numpy().T
    edges, pairs = np.arange(4) + 0.5, np.array([99, 98, 97])
    # R: acf(Nile), which divides by 100 and not by the number of pairs
    correlation = fa.discrete_correlation(t, y, edges=edges).correlation
    assert_allclose(correlation * pairs / 100, [0.498408184133, 0.384576903905, 0.327860437523])
    # R: library(spatial); variogram(surf.ls(0, 1:100, rep(0:1, 50) * 1e-9, Nile), 100)$y
    value = fa.structure_function(t, y, edges=edges).value
    assert_allclose(value / 2, [13998.7676768, 16924.1530612, 18537.5618557])


def test_even_sampling_agrees_with_scipy_over_many_chunks():
    rng, n = np.random.default_rng(4), 40_000
    y = rng.normal(size=n)
    other = np.roll(y, 7) + rng.normal(size=n)
    t, lags = 2_460_000 + 0.1 * np.arange(n), np.arange(-150, 150)
    edges = 0.1 * np.r_[lags, 150]  # every lag is on an edge, but for rounding
    result = fa.discrete_correlation(t, y, other_y=other, edges=edges)
    expected = signal.correlate(stats.zscore(other), stats.zscore(y))[n - 1 + lags]
    assert_array_equal(result.counts, n - np.abs(lags))
    assert_allclose(result.correlation * result.counts, expected, atol=1e-7)
    assert result.lag[result.correlation.argmax()] == pytest.approx(0.7)
    value = fa.structure_function(t, y, edges=0.1 * np.arange(1, 302)).value
    assert_allclose(value, [np.mean((y[lag:] - y[:-lag]) ** 2) for lag in range(1, 301)])


@pytest.mark.parametrize("read", [lambda t: Time(t, format="jd"), lambda t: t - 2_460_000])
def test_lags_on_an_edge_stay_together_after_an_earlier_rounding(read):
    t, y = read(2_460_000 + 0.1 * np.arange(100)), np.arange(100)
    counts = fa.structure_function(t, y, edges=0.1 * np.arange(5)).counts
    assert_array_equal(counts, [0, 99, 98, 97])


def test_an_edge_just_above_zero_leaves_out_pairs_at_one_time():
    t = 2_460_000 + np.repeat([0, 1, 2], 2)
    assert fa.structure_function(t, np.arange(6), edges=[1e-12, 1.5]).counts == 8


def test_default_bins_of_an_autocorrelation_hold_each_pair_once():
    t = np.random.default_rng(13).uniform(0, 100, 80)
    result = fa.discrete_correlation(t, np.sin(t))
    lags = np.abs(t - t[:, None])[np.triu_indices(80, 1)]
    assert_array_equal(result.counts, np.histogram(lags, result.edges)[0])
    assert result.edges[0] == 0 < result.lag[0]


@given(st.lists(st.integers(0, 30), min_size=3, max_size=40, unique=True), st.integers(1, 3))
def test_every_pair_counts_once(times, repeats):
    t = np.repeat(times, repeats)
    y, edges, pairs = np.sin(np.arange(len(t))), np.arange(-31, 32), len(t) * (len(t) - 1)
    assert fa.structure_function(t, y, edges=edges[31:]).counts.sum() == pairs // 2
    counts = fa.discrete_correlation(t, y, edges=edges + 0.5).counts
    assert counts.sum() == pairs
    assert_array_equal(counts[:-1], counts[-2::-1])


def test_noise_does_not_dilute_the_correlation():
    rng, t = np.random.default_rng(5), np.arange(20_000)
    y = np.sin(t / 100) + rng.normal(0, 0.7, len(t))
    assert fa.discrete_correlation(t, y, 0.7, edges=[0, 3]).correlation == pytest.approx(
        1, abs=0.03
    )


@pytest.mark.parametrize("order", [1, 2, 2.5, 4])
def test_noise_is_taken_out_of_a_random_walk(order):
    rng, t = np.random.default_rng(6), np.arange(100_000)
    dy = rng.uniform(0.6, 0.8, len(t))
    y = rng.normal(rng.normal(size=len(t)).cumsum(), dy)
    result = fa.structure_function(t, y, dy, edges=[1, 2, 3, 4], order=order)
    expected = stats.halfnorm.expect(lambda x: x**order) * np.array([1, 2, 3]) ** (order / 2)
    assert_allclose(result.value, expected, rtol=0.04)
    assert (result.observed > 1.1 * expected).all()


def test_an_even_order_is_unbiased_for_any_source_and_any_errors():
    rng, t = np.random.default_rng(7), np.arange(200_000)
    dy = rng.choice([0.1, 1], len(t))
    result = fa.structure_function(t, rng.normal(2 * (t % 2), dy), dy, edges=[1, 2, 3], order=4)
    assert_allclose(result.value, [16, 0], atol=0.4)


@pytest.mark.parametrize("scale", [1e-15, 1e40])
def test_values_take_any_scale_and_unit(scale):
    t, y, dy = curve(8, 60)
    scaled = (t, scale * y * u.Jy, 1000 * scale * dy * u.mJy)
    expected = fa.structure_function(t, y, dy, order=4).value * scale**4
    assert_allclose(fa.structure_function(*scaled, order=4).value.to_value(u.Jy**4), expected)
    expected = fa.discrete_correlation(t, y, dy).correlation
    assert_allclose(fa.discrete_correlation(*scaled).correlation, expected)


@pytest.mark.parametrize(
    "as_dates",
    [
        lambda days: Time(59000 + days, format="mjd", scale="tai"),
        lambda days: np.datetime64("2020-01-01") + (24 * days).astype("m8[h]"),
    ],
)
def test_two_series_of_dates_share_a_clock(as_dates):
    (t, y, _), (other_t, other_y, _) = curve(9, 50), curve(10, 50)
    options = {"other_y": other_y, "edges": np.arange(-20.25, 40)}
    expected = fa.discrete_correlation(t, y, other_t=other_t + 11, **options)
    result = fa.discrete_correlation(as_dates(t), y, other_t=as_dates(other_t + 11), **options)
    assert_allclose(result.correlation, expected.correlation)
    for one, other in ((as_dates(t), other_t), (t, as_dates(other_t))):
        with pytest.raises(fa.InputError, match="other_t"):
            fa.discrete_correlation(one, y, other_t=other, **options)


def test_the_other_series_drops_its_own_rows():
    first, (t, y, dy) = curve(11, 50), curve(12, 40)
    masked = (np.ma.array(t, mask=np.arange(40) == 0), np.r_[y[:-1], np.nan], dy)
    result = fa.discrete_correlation(*first, **as_other(masked), nan_policy="omit")
    expected = fa.discrete_correlation(*first, **as_other((t[1:-1], y[1:-1], dy[1:-1])))
    assert_array_equal(result.correlation, expected.correlation)


T = np.arange(5.0)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (fa.discrete_correlation, {"y": 0 * T + 0.1}, "y is constant"),
        (fa.discrete_correlation, {"other_y": 0 * T}, "other_y is constant"),
        (fa.discrete_correlation, {"other_t": T}, "other_y is missing"),
        (fa.discrete_correlation, {"dy": 5}, "dy explains all"),
        (fa.discrete_correlation, {"t": T // 3}, "fewer than 3"),
        (fa.discrete_correlation, {"edges": 10}, "edges must be"),
        (fa.structure_function, {"edges": [1, 1, 2]}, "edges must be"),
        (fa.structure_function, {"edges": [-1, 1]}, "below zero"),
        (fa.structure_function, {"order": 0}, "order"),
        (fa.structure_function, {"order": 21}, "order"),
        (fa.structure_function, {"y": 1e40 * T, "order": 10}, "rescale y"),
    ],
)
def test_refusals(function, arguments, message):
    with pytest.raises(fa.InputError, match=message):
        function(**{"t": T, "y": T, **arguments})
