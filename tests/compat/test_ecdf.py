import warnings

import astropy.units as u
import numpy as np
import pytest
from astropy.table import Column
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from fastastro.compat.scipy import ecdf

ROWS = st.lists(st.tuples(st.integers(-4, 9), st.booleans()), min_size=1, max_size=25)
PLACES = np.array([[-np.inf, -9, -4, 0.5], [3, 9, 9.5, np.inf]])


def interval(function, *arguments, **options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        low, high = function.confidence_interval(*arguments, **options)
    return [low.evaluate(PLACES), high.evaluate(PLACES)], [each.category for each in caught]


@pytest.mark.parametrize("method", ["linear", "Log-Log"])
@pytest.mark.parametrize("kind", ["cdf", "sf"])
@given(ROWS, st.sampled_from([0.95, 0.68]))
def test_equals_scipy(kind, method, rows, level):
    sample = stats.CensoredData.right_censored(*zip(*rows))
    ours, theirs = getattr(ecdf(sample), kind), getattr(stats.ecdf(sample), kind)
    assert isinstance(ours, type(theirs))
    assert_array_equal(ours.quantiles, theirs.quantiles)
    assert_allclose(ours.evaluate(PLACES), theirs.evaluate(PLACES), atol=1e-14)
    got, warned = interval(ours, level, method=method)
    expected, should_warn = interval(theirs, level, method=method)
    assert_allclose(got, expected, atol=1e-12)
    assert warned == should_warn


def test_masked_values_are_left_out():
    result = ecdf(np.ma.masked_equal([1, 2, 3, 4, -999], -999))
    assert result.cdf.quantiles.tolist() == [1, 2, 3, 4]
    assert result.cdf.evaluate(2) == 0.5


def test_there_is_no_probability_at_nan():
    assert np.isnan(ecdf([1, 2]).cdf.evaluate(np.nan))


def test_the_repr_shows_the_steps():
    assert "quantiles=array([1., 2.])" in repr(ecdf([2, 1]))


def test_the_result_is_scipys_and_keeps_a_unit():
    ours, theirs = (f([3, 1, 2, 2] * u.km) for f in (ecdf, stats.ecdf))
    assert type(ours) is type(theirs)
    assert type(ecdf(Column([1, 2], unit="km")).cdf.quantiles) is np.ndarray
    assert (ours.cdf.quantiles == theirs.cdf.quantiles).all()
    assert_array_equal(ours.sf.evaluate(PLACES), theirs.sf.evaluate(PLACES))
    assert_allclose(interval(ours.sf)[0], interval(theirs.sf)[0])
