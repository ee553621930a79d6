"""Turnbull's estimator, for limits in both directions."""

import numpy as np
import pytest
from astropy.table import Table
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import fastastro as fa
from tests.naive import survival as naive

SAMPLES = (
    st.lists(st.tuples(st.integers(-6, 6), st.integers(0, 2)), min_size=3, max_size=30)
    .filter(lambda rows: len({kind for _, kind in rows}) == 3)
    .map(lambda rows: np.array(rows).T)
)


def estimate_of(values, kinds, **options):
    kinds = np.asarray(kinds)
    return fa.kaplan_meier(values, upper_limit=kinds == 1, lower_limit=kinds == 2, **options)


def through_windows(n, half_width, rng):
    """Standard normal values, each measured only within a window of its own."""
    truth, centre = rng.normal(size=n), rng.normal(0, 1.5, n)
    low, high = centre - half_width, centre + half_width
    return np.clip(truth, low, high), (truth < low) + 2 * (truth > high)


def test_turnbulls_own_example():
    counts = [12, 6, 2, 3, 2, 4, 2, 5, 3, 2, 0, 3]
    kinds = np.repeat(np.repeat([0, 1, 2], 4), counts)
    estimate = estimate_of(np.repeat(np.tile([1, 2, 3, 4], 3), counts) + 0.1 * (kinds > 0), kinds)
    # survfit(Surv(time, time, kind, type = "interval") ~ 1), whose EM stops a little short
    assert_allclose(estimate.sf([1, 2, 3, 4]), [0.537568, 0.294594, 0.20976, 0.094846], atol=2e-5)
    assert estimate.limits == "both"


def test_beryllium_with_saturation_agrees_with_r(data):
    stars = Table.read(data / "msma/censor_Be.csv")
    upper = stars["Ind_Be"] == 0
    lower = ~upper & (stars["logN_Be"] > 1.055) & (np.arange(68) % 2 == 0)
    estimate = estimate_of(np.where(lower, 1.055, stars["logN_Be"]), upper + 2 * lower)
    # survfit(Surv(low, high, type = "interval2") ~ 1), with upper limits lowered by 1e-4
    expected = [0.8081527125, 0.6176470588, 0.2867647059, 0.0955882353]
    assert_allclose(estimate.sf([0.505, 0.905, 1.105, 1.205]), expected, rtol=1e-7)


@pytest.mark.twin
@given(SAMPLES)
def test_it_is_the_maximum_with_the_errors_of_its_information(sample):
    values, kinds = sample
    estimate = estimate_of(values, kinds)
    points, slow, allowed = naive.self_consistent(values, kinds == 1, kinds == 2, passes=2000)
    cdf = np.append(estimate.cdf(points[:-1]), 1)
    mass = np.diff(cdf, prepend=0)
    assert_allclose(mass, slow, atol=2e-3)
    # At the maximum no point gains by taking mass from the others.
    assert (allowed.T @ (1 / (allowed @ mass))).max() == pytest.approx(len(values), rel=1e-9)

    covariance = naive.covariance_of_masses(mass, allowed)
    variance = covariance.cumsum(0).cumsum(1).diagonal()[:-1]
    assert_allclose(estimate.cdf_error(points[:-1]) ** 2, variance, atol=1e-12)
    clipped = np.clip(points, values.min(), values.max())
    assert estimate.mean == pytest.approx(mass @ clipped, abs=1e-12)
    assert estimate.mean_error**2 == pytest.approx(clipped @ covariance @ clipped, abs=1e-11)
    assert estimate.mean_is_bound == (mass[0] + mass[-1] > 0)

    edges = np.array([-7, -3, -2, 0.2, 1, 7])
    inside = (edges[:-1, None] <= points) & (points < edges[1:, None]) & (clipped == points)
    binned = estimate.binned(edges)
    assert_allclose(binned.counts / len(values), inside @ mass, atol=1e-12)
    expected = (inside @ covariance @ inside.T).diagonal()
    assert_allclose((binned.counts_error / len(values)) ** 2, expected, atol=1e-12)
    assert binned.unplaced / len(values) == pytest.approx(mass[0] + mass[-1], abs=1e-12)


@pytest.mark.twin
@given(SAMPLES)
def test_it_treats_both_directions_alike(sample):
    values, kinds = sample
    estimate, mirror = estimate_of(values, kinds), estimate_of(-values, -kinds % 3)
    x, q = np.arange(-7.25, 7, 0.5), np.array([0.25, 0.5, 0.6])
    assert_allclose(mirror.sf(-x), estimate.cdf(x), atol=1e-12)
    low, high = estimate.band(x)
    assert_allclose(1 - np.array(mirror.band(-x))[::-1], (low, high), atol=1e-9)
    assert ((low <= estimate.cdf(x)) & (estimate.cdf(x) <= high) & (low < high)).all()
    assert_array_equal(-mirror.quantile(1 - q), estimate.quantile(q))
    assert_array_equal(-mirror.quantile_bound(1 - q), estimate.quantile_bound(q))
    assert (estimate.step_detections + estimate.step_limits).sum() == len(values)


@pytest.mark.parametrize("kind", [1, 2])
def test_an_idle_limit_the_other_way_leaves_kaplan_meier(kind):
    rng = np.random.default_rng(0)
    values, kinds = rng.normal(size=200_000).round(5), kind * (rng.random(200_000) < 0.6)
    one_way = estimate_of(values, kinds)
    both = estimate_of([*values, -99 if kind == 1 else 99], [*kinds, 3 - kind])
    x, edges = np.linspace(-3, 3, 50), np.linspace(-3, 3, 7)
    assert_allclose(both.cdf(x), one_way.cdf(x), rtol=1e-8)
    assert_allclose(both.cdf_error(x), one_way.cdf_error(x), rtol=1e-6)
    errors = [each.binned(edges).density_error for each in (both, one_way)]
    assert_allclose(*errors, rtol=1e-6)


def test_mass_between_two_limits_sits_midway_inside_a_wide_band():
    estimate = estimate_of([0, 1, 1, 1, 3, 3, 3, 4], [0, 2, 2, 2, 1, 1, 1, 0])
    assert_array_equal(estimate.value, [0, 1, 2, 3, 4])
    assert_allclose(estimate.cdf(), [0.25, 0.25, 0.75, 0.75, 1])
    assert estimate.band(1.5) == estimate.band(2.5)
    assert estimate.median == 2


def test_what_lies_beyond_either_end_is_a_bound():
    estimate = estimate_of([1, 2, 3, 4], [1, 0, 0, 2])
    assert (estimate.cdf(-np.inf), estimate.sf(np.inf)) == pytest.approx((0.25, 0.25))
    assert_array_equal(estimate.quantile([0.1, 0.5, 0.9]), [np.nan, 2.5, np.nan])
    assert_array_equal(estimate.quantile_bound([0.1, 0.5, 0.9]), [1, np.nan, 4])
    assert estimate.mean_is_bound
    assert (estimate.band(0)[0], estimate.band(5)[1]) == (0, 1)
    legend = estimate.plot(Figure().subplots()).get_legend_handles_labels()[1]
    assert legend == ["Turnbull estimate", "95% band", "upper limits", "lower limits"]


@pytest.mark.twin
def test_groups_equal_each_group_alone():
    rng = np.random.default_rng(1)
    labels = rng.permutation(np.repeat(np.arange(7), [20, 9, 30, 300, 5, 33, 4]))
    values, kinds = through_windows(len(labels), 1, rng)
    kinds[labels == 1], kinds[labels == 6], values[np.argmax(labels == 4)] = 1, 2, np.nan
    together = estimate_of(values, kinds, groups=labels)
    assert together.status[[1, 4]].tolist() == ["only limits", "NaN or infinite value"]
    edges = [-1, 0, 2]
    for answer in (together.mean, *together.band(0), together.binned(edges).counts_error[:, 0]):
        assert_array_equal(np.isnan(answer), together.status != "ok")
    for label in (0, 2, 3, 5):
        alone = estimate_of(values[labels == label], kinds[labels == label])
        assert_array_equal(together.curve(label).to_table(), alone.to_table())
        assert together.mean_error[label] == alone.mean_error
        for binned in (together.curve(label).binned(edges), alone.binned(edges)):
            assert_array_equal(together.binned(edges).counts_error[label], binned.counts_error)


@pytest.mark.parametrize(("half_width", "share"), [(3, 0.1), (1.3, 0.47), (0.46, 0.8)])
def test_band_median_and_mean_cover_the_truth(half_width, share):
    labels = np.arange(1500).repeat(300)
    values, kinds = through_windows(len(labels), half_width, np.random.default_rng(2))
    result = estimate_of(values, kinds, groups=labels)
    assert result.n_limits.sum() / len(labels) == pytest.approx(share, abs=0.01)
    mean = result.mean - 1.96 * result.mean_error, result.mean + 1.96 * result.mean_error
    bands = [(result.band(x), stats.norm.cdf(x)) for x in (-1, 0, 0.5)]
    for (low, high), value in [*bands, (result.median_interval, 0), (mean, 0)]:
        assert np.mean((low < value) & (value < high)) == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize("scale", [1e-300, 1e-15, 1e40, 5e307])
def test_any_scale(scale):
    values, kinds = np.array([-3.0, 1, 2, 2.5, 3, 3.5]), [0, 2, 1, 0, 1, 0]
    plain, scaled = estimate_of(values, kinds), estimate_of(values * scale, kinds)
    for name in ("mean", "mean_error", "median"):
        assert getattr(scaled, name) / scale == pytest.approx(getattr(plain, name), rel=1e-13)


def test_a_group_with_one_kind_of_limit_keeps_its_band_beside_mixed_ones():
    rng = np.random.default_rng(9)
    values, labels = rng.normal(size=320).round(1), np.arange(320) % 16
    kinds = (rng.random(320) < 0.4) * np.where(labels % 4 == 3, rng.integers(1, 3, 320), labels % 4)
    together, x = estimate_of(values, kinds, groups=labels), np.arange(-40, 40) / 10
    for label in range(16):
        alone = estimate_of(values[labels == label], kinds[labels == label])
        assert_allclose(np.array(together.band(x))[:, label], alone.band(x), atol=1e-12)
        assert_allclose(np.array(together.median_interval)[:, label], alone.median_interval)
        assert_array_equal(together.curve(label).to_table(), alone.to_table())
        assert together.curve(label).limits == alone.limits
