"""The robust summary."""

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import fastastro as fa
from tests.naive import resampling as naive

TWINS = {
    **{name: naive.OF_ONE[name] for name in ("median", "trimmed_mean", "mad", "nmad")},
    **{name: naive.OF_ONE[name] for name in ("biweight_location", "biweight_scale")},
    "trimean": lambda x: np.quantile(x, [0.25, 0.5, 0.5, 0.75]).mean(),
    "iqr": stats.iqr,
    "huber_location": naive.huber,
}


@pytest.mark.twin
@given(st.lists(st.integers(-6, 6) | st.integers(-1000, 1000), min_size=2, max_size=25))
@example([7] * 12)
def test_each_measure_equals_its_twin(values):
    x = np.array(values, float)
    summary = fa.robust_summary(x)
    for name, twin in TWINS.items():
        assert getattr(summary, name) == pytest.approx(twin(x), rel=1e-9, abs=1e-9), name


def test_globular_clusters_equal_r(data):
    # c(median(x), mean(x, trim = .1), IQR(x), mad(x, constant = 1), MASS::huber(x, tol = 1e-13)$mu)
    expected = [
        [14.5395, 14.5129791667, 1.4775, 0.728, 14.5068361819],
        [-10.557, -10.3768, 2.279, 1.183, -10.362887925],
    ]
    table = pd.read_csv(data / "msma/GlobClus_mag.csv")
    # R rounds the factor on the MAD.
    got = fa.robust_summary(
        table.K, groups=table.Sample, huber_k=1.5 * 1.4826 * stats.norm.ppf(0.75)
    )
    assert (got.group.tolist(), got.n.tolist()) == (["M31", "MWG"], [360, 81])
    ours = [got.median, got.trimmed_mean, got.iqr, got.mad, got.huber_location]
    assert_allclose(np.transpose(ours), expected, rtol=1e-8)


@pytest.mark.parametrize("k", [0.05, 1.345, 50])
def test_tuning_reaches_the_estimators(k):
    x = np.random.default_rng(0).lognormal(size=301)
    summary = fa.robust_summary(x, trim=0.3, huber_k=k)
    assert summary.trimmed_mean == pytest.approx(stats.trim_mean(x, 0.3))
    assert summary.huber_location == pytest.approx(naive.huber(x, k))


def test_a_bad_group_stops_no_other():
    summary = fa.robust_summary([1, 3, 5, np.nan, 1, 2, 1, 1e308], groups=list("aabcccdd"))
    faults = ["fewer than 2 rows", "NaN or infinite value", "value beyond ±1e300"]
    assert summary.status.tolist() == ["ok", *faults]
    assert_allclose(summary.trimean, [2, np.nan, np.nan, np.nan])


def test_spreads_of_magnitudes_are_differences():
    summary = fa.robust_summary([18.0, 18.5, 19.5] * u.ABmag)
    assert (summary.median, summary.mad) == (18.5 * u.ABmag, 0.5 * u.mag)


@pytest.mark.parametrize("bad", [{"values": [1.0]}, {"trim": 0.5}, {"huber_k": 0}])
def test_bad_input_is_named(bad):
    with pytest.raises(fa.InputError, match=next(iter(bad))):
        fa.robust_summary(**{"values": [1, 2, 3], **bad})
