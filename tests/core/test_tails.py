import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from fastastro._core.tails import log_chi_square_tail


@pytest.mark.parametrize("dof", [1, 2, 5, 40, 999, 10**5])
def test_the_chi_square_tail_is_its_finite_sum(dof):
    values = dof + np.sqrt(dof) * np.array([0.3, 5, 40, 70, 900, 1400, 1e7])
    powers = np.arange(dof % 2 / 2, dof / 2)[:, None]
    terms = stats.gamma.logpdf(values / 2, powers + 1)
    normal = np.log(2) + special.log_ndtr(-np.sqrt(values)) if dof % 2 else values - np.inf
    expected = special.logsumexp(np.vstack([terms, normal]), axis=0)
    assert_allclose(log_chi_square_tail(values, dof), expected, rtol=1e-9)
    assert log_chi_square_tail(values[-1], dof) == pytest.approx(expected[-1], rel=1e-12)


def test_the_ends_of_the_chi_square_tail():
    assert log_chi_square_tail(np.array([-1e-12, 0, np.inf]), 3).tolist() == [0, 0, -np.inf]
    assert np.isnan(log_chi_square_tail(np.nan))
