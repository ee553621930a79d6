"""These pass with lifelines and without; those that compare with it need it installed."""

import warnings
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal

import fastastro as fa
from fastastro.compat.lifelines import KaplanMeierFitter

ROWS = st.lists(st.tuples(st.integers(-2, 9), st.booleans()), min_size=1, max_size=25)
LIMITED = [1, 2, 3, 4, 5, 6], [1, 0, 1, 1, 0, 1]


@pytest.fixture(scope="module")
def lifelines():
    with warnings.catch_warnings(action="ignore"):
        return pytest.importorskip("lifelines")


def test_lower_limits():
    # lifelines 0.30.3: KaplanMeierFitter().fit([1, 2, 2, 3, 5, 6], [1, 0, 1, 1, 1, 0])
    fitted = KaplanMeierFitter().fit([1, 2, 2, 3, 5, 6], [1, 0, 1, 1, 1, 0])
    curve = fitted.survival_function_["KM_estimate"]
    assert curve.to_dict() == pytest.approx(
        {0: 1, 1: 5 / 6, 2: 2 / 3, 3: 4 / 9, 5: 2 / 9, 6: 2 / 9}
    )
    assert fitted.confidence_interval_.loc[3].to_dict() == pytest.approx(
        {"KM_estimate_lower_0.95": 0.066187, "KM_estimate_upper_0.95": 0.784908}, abs=1e-6
    )
    assert fitted.event_table.loc[2].tolist() == [2, 1, 1, 0, 5]
    assert (fitted.median_survival_time_, fitted.percentile(0.1)) == (3, np.inf)
    assert fitted.predict(2.5) == pytest.approx(2 / 3)
    with warnings.catch_warnings(action="ignore"):  # lifelines says that it approximates
        assert fitted.predict([2.5], interpolate=True) == pytest.approx(5 / 9)
    expected = pd.Series([0, 1 / 3, 7 / 9], [0.5, 2.5, 9], name="KM_estimate")
    assert_series_equal(fitted.cumulative_density_at_times([0.5, 2.5, 9]), expected)
    assert fitted.survival_function_at_times(9, "s").to_dict() == pytest.approx({9: 2 / 9})


def test_upper_limits_have_their_bounds_in_order():
    fitted = KaplanMeierFitter(label="flux").fit_left_censoring(*LIMITED)
    assert_allclose(fitted.cumulative_density_["flux"], np.array([0, 10, 10, 15, 20, 20, 24]) / 24)
    band = fitted.confidence_interval_cumulative_density_.loc[3]
    assert_allclose(band[["flux_lower_0.95", "flux_upper_0.95"]], [0.1419, 0.8931], atol=5e-5)
    assert fitted.median_survival_time_ == 3


def test_a_median_out_of_reach_is_no_value():
    fitted = KaplanMeierFitter().fit_left_censoring([1, 2, 3, 4], [0, 0, 0, 1])
    assert (fitted.median_survival_time_, fitted.percentile(0.1)) == (-np.inf, 4)


@pytest.mark.parametrize("n", range(2, 60, 2))
def test_rounding_does_not_move_the_median(n):
    assert KaplanMeierFitter().fit(np.arange(1, n + 1)).median_survival_time_ == n / 2


def test_masked_rows_are_left_out():
    fitted = KaplanMeierFitter().fit(np.ma.masked_equal([1, 2, -999, 3, 4], -999), [1] * 5)
    assert_frame_equal(fitted.event_table, KaplanMeierFitter().fit([1, 2, 3, 4]).event_table)


def test_a_timeline_in_any_order_keeps_each_bound_on_its_row():
    fitted = KaplanMeierFitter().fit([1, 2, 3], timeline=[2.5, 0.5, 7])
    assert_allclose(fitted.confidence_interval_, [[1, 1], [0.008962, 0.774149], [0, 0]], atol=1e-6)


def test_a_second_fit_replaces_the_first():
    fitter = KaplanMeierFitter().fit([1, 2, 3])
    assert fitter.confidence_interval_.shape == (4, 2)
    assert fitter.fit([5], [0]).confidence_interval_.to_numpy().tolist() == [[1, 1], [1, 1]]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (([1, np.nan],), TypeError),
        (([1, np.inf],), TypeError),
        (([1, 2], [True, None]), TypeError),
        ((np.array([1, "NaT"], "m8[D]"),), TypeError),
        ((["a"],), TypeError),
        (([],), ValueError),
        (([1, 2], [1]), ValueError),
    ],
)
def test_errors_have_lifelines_types(arguments, error):
    with pytest.raises(error):
        KaplanMeierFitter().fit(*arguments)


def test_spans_of_time_are_counted_in_their_own_unit():
    fitted = KaplanMeierFitter().fit(np.array([2, 5], "m8[s]"))
    assert fitted.timeline.tolist() == [0, 2, 5]


def test_the_input_may_change_after_the_fit():
    values, flags = np.array(LIMITED[0], float), np.array(LIMITED[1], bool)
    fitted = KaplanMeierFitter().fit_left_censoring(values, flags)
    values[:], flags[:] = 99, False
    assert (fitted.median_survival_time_, fitted.event_observed.tolist()) == (3, LIMITED[1])


def test_an_unfitted_model_has_no_tables():
    assert not hasattr(KaplanMeierFitter(), "survival_function_")


def test_weights_are_never_ignored():
    if find_spec("lifelines") is None:
        with pytest.raises(ModuleNotFoundError, match="install it"):
            KaplanMeierFitter().fit_left_censoring(*LIMITED, weights=[2] * 6)
    else:
        weighted = KaplanMeierFitter().fit_left_censoring(*LIMITED, weights=[2] * 6)
        assert np.geterr()["divide"] == "warn"
        doubled = KaplanMeierFitter().fit_left_censoring(*np.tile(LIMITED, 2))
        for table in ("confidence_interval_", "confidence_interval_cumulative_density_"):
            assert_frame_equal(getattr(weighted, table), getattr(doubled, table))


@pytest.mark.parametrize("method", ["fit", "fit_left_censoring"])
@given(ROWS, st.sampled_from([{}, {"alpha": 0.3, "label": "a"}, {"timeline": [2.5, 4, 20]}]))
def test_equals_lifelines(lifelines, method, rows, options):
    ours = getattr(KaplanMeierFitter(), method)(*zip(*rows), **options)
    with warnings.catch_warnings(action="ignore"):
        theirs = getattr(lifelines.KaplanMeierFitter(), method)(*zip(*rows), **options)
    assert repr(ours) == repr(theirs)
    for name in ("event_table", "survival_function_", "cumulative_density_"):
        assert_frame_equal(getattr(ours, name), getattr(theirs, name), atol=1e-12)
    inside = ours.survival_function_.iloc[:, 0].between(0, 1, "neither")
    assert_allclose(ours._cumulative_sq_[inside], theirs._cumulative_sq_[inside], atol=1e-12)
    expected = theirs.confidence_interval_cumulative_density_
    expected[:] = np.sort(expected)
    assert_frame_equal(ours.confidence_interval_cumulative_density_, expected, atol=1e-12)


def test_lifelines_own_tools_take_it(lifelines):
    from matplotlib.figure import Figure

    fitted = KaplanMeierFitter().fit(*LIMITED)
    with warnings.catch_warnings(action="ignore"):
        theirs = lifelines.KaplanMeierFitter().fit(*LIMITED)
        mean = lifelines.utils.restricted_mean_survival_time
        assert mean(fitted, t=6) == pytest.approx(mean(theirs, t=6))
        assert fitted.plot_survival_function(ax=Figure().subplots(), show_censors=True).lines
        intervals = [1, 2, 3], [2, 4, 5]
        assert_frame_equal(
            fitted.fit_interval_censoring(*intervals).median_survival_time_,
            theirs.fit_interval_censoring(*intervals).median_survival_time_,
        )


@pytest.mark.parametrize("side", ["upper_limit", "lower_limit"])
@pytest.mark.parametrize("x", [None, [0, 3.5, 9]])
def test_the_band_of_the_sf_mirrors_that_of_the_cdf(side, x):
    estimate = fa.kaplan_meier(LIMITED[0], **{side: np.logical_not(LIMITED[1])})
    assert_allclose(estimate.sf_band(x), 1 - np.array(estimate.band(x))[::-1])
