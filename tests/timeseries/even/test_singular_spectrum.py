import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fastastro as fa
from tests.naive import even as naive


@pytest.mark.parametrize(("n", "window"), [(7, 4), (200, 30), (830, 410)])
def test_matches_the_full_decomposition(rng, n, window):
    y = naive.autoregressive(rng, n, 0.8)
    values, components = naive.singular_spectrum(y, window, 4)
    result = fa.singular_spectrum(y, window, n_components=4)
    assert_allclose(result.singular_value, values[:4])
    assert_allclose(result.variance_fraction, values[:4] ** 2 / np.sum(values**2))
    assert_allclose(result.components, components, atol=1e-8)


def test_all_components_give_back_the_rows_in_their_order(rng):
    t, y = rng.permutation(50), rng.normal(10, 1, 50)
    result = fa.singular_spectrum(y, 12, t=t, n_components=12)
    assert_allclose(result.reconstruct(), y)
    assert_allclose(result.t, t)
    with pytest.raises(fa.InputError, match=r"^components"):
        result.reconstruct([12])


@pytest.mark.parametrize("n", [100, 1000])
def test_an_exact_sinusoid_has_two_components(n):
    y = np.sin(2 * np.pi * np.arange(n) / 10)
    result = fa.singular_spectrum(y)
    assert_allclose(result.variance_fraction, [0.5, 0.5] + 8 * [0], atol=0.02)
    assert_allclose(result.reconstruct([0, 1]), y, atol=1e-10)
    assert_allclose(result.period[:2], 10)


def test_a_long_series_needs_no_matrix(rng):
    n = 50_000  # the matrix would take 5 GB
    wave = np.sin(np.arange(n) / 7)
    y = wave + rng.normal(size=n)
    tracemalloc.start()
    result = fa.singular_spectrum(y, n_components=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60 * y.nbytes
    assert np.std(result.reconstruct() - wave) < 0.02
