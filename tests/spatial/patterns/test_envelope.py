import astropy.units as u
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import fastastro as fa
from fastastro.spatial.patterns.curve_ranks import global_envelope
from tests.spatial.patterns.windows import setting

SQUARE = ((0, 1), (0, 1))
RADII = np.linspace(0, 1.2, 13)
FUNCTIONS = {
    "k": fa.ripley_k,
    "l": fa.ripley_k,
    "pair_correlation": fa.pair_correlation,
    **dict.fromkeys("fgj", fa.nearest_neighbor_functions),
}


def leaves(result, band):
    return (result.observed < band[0]) | (result.observed > band[1])


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("name", ["ell", "cuboid"])
def test_the_data_are_measured_as_by_the_function_itself(name, function):
    points, window, _ = setting(name, 100)
    found = fa.csr_envelope(
        points * u.pc, RADII[:6], window=window, function=function, n_resamples=39, rng=0
    )
    alone = FUNCTIONS[function](points * u.pc, RADII[:6], window=window)
    assert_allclose(
        found.observed, getattr(alone, function.replace("pair_correlation", "g")), 1e-13
    )
    assert (found.global_band[0] <= found.expected)[4:].all()
    assert (found.expected <= found.global_band[1])[4:].all()
    assert_array_equal(found.pointwise_band[0], found.simulated.min(axis=0))


@given(n=st.integers(3, 400), n_radii=st.integers(1, 5), levels=st.sampled_from([2, 5, 10**9]))
def test_curves_are_ordered_by_their_sorted_ranks(n, n_radii, levels):
    curves = np.random.default_rng(n).integers(levels, size=(n, n_radii)).astype(float)
    ranks = np.minimum(stats.rankdata(curves, axis=0), stats.rankdata(-curves, axis=0))
    lists = [sorted(row) for row in ranks.tolist()]
    as_extreme = np.array([sum(other <= each for other in lists) for each in lists])
    band, rank, pvalue = global_envelope(curves, n // 4)
    kept = curves[as_extreme > n // 4]
    assert_array_equal(band, [kept.min(axis=0), kept.max(axis=0)])
    assert (rank, pvalue) == (lists[0][0], as_extreme[0] / n)


@pytest.mark.parametrize(("name", "function"), [("star", "l"), ("cuboid", "pair_correlation")])
def test_each_band_has_its_level_and_only_the_global_one_holds_throughout(name, function):
    points, window, _ = setting(name, 300 * 25)
    options = {"window": window, "function": function, "n_resamples": 39, "confidence_level": 0.8}
    found = [
        fa.csr_envelope(each, RADII + 1, rng=seed, **options)
        for seed, each in enumerate(np.split(points, 300), 1)
    ]
    outside = np.array([leaves(each, each.pointwise_band) for each in found])
    rejected = np.array([each.pvalue <= 0.2 for each in found])
    for events in (rejected, outside[:, 0], outside[:, -1]):
        assert stats.binomtest(events.sum(), 300, 0.2).pvalue > 0.002
    assert outside.any(axis=1).mean() > 0.4
    assert np.mean(rejected == [leaves(each, each.global_band).any() for each in found]) > 0.97


@pytest.mark.parametrize("function", FUNCTIONS)
def test_clusters_and_lattices_are_found_and_p_is_never_zero(function):
    clustered = fa.simulate.clustered_points(400, 2, width=0.01, boxsize=1, rng=0)
    lattice = (np.mgrid[:20, :20].reshape(2, -1).T + 0.5) / 20
    for points in (clustered, lattice):
        options = {"function": function, "n_resamples": 39, "rng": 0}
        found = fa.csr_envelope(points, np.linspace(0.004, 0.032, 8), window=SQUARE, **options)
        assert (found.pvalue, found.statistic) == (1 / 40, 1)
        assert leaves(found, found.global_band).any()


def test_a_large_pattern_has_the_same_bits_on_any_threads_and_one_progress_bar():
    points, stages = np.random.default_rng(0).random((2000, 2)), []
    options = {"window": SQUARE, "n_resamples": 39, "rng": 1}
    with fa.report_progress(lambda *progress: stages.append(progress)):
        one = fa.csr_envelope(points, [0.01, 0.02], workers=1, **options)
    assert stages[-2:] == [("Simulating random patterns", done, 39) for done in (32, 39)]
    assert_array_equal(
        one.simulated, fa.csr_envelope(points, [0.01, 0.02], workers=3, **options).simulated
    )


def test_a_radius_that_gives_nan_is_left_out():
    points, options = np.random.default_rng(0).random((50, 2)), {"window": SQUARE, "rng": 1}
    found, fewer = (fa.csr_envelope(points, radii, **options) for radii in ([0.1, 0.9], [0.1]))
    assert found.pvalue == fewer.pvalue
    assert np.isnan([*found.global_band, *found.pointwise_band]).tolist() == [[False, True]] * 4


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"n_resamples": 38}, "n_resamples must be at least 39"),
        ({"n_resamples": 18, "confidence_level": 0.9}, "n_resamples must be at least 19"),
        ({"n_resamples": 10**6, "radii": np.ones(100)}, "n_resamples times the number of radii"),
        ({"function": "h"}, "function must be one of"),
        ({"function": "g", "correction": "isotropic"}, "correction must be one of"),
        ({"bandwidth": 0.1}, "bandwidth goes with"),
        ({"confidence_level": 95}, "confidence_level"),
        ({"radii": [5]}, "radii holds none at which l is defined"),
        ({"rng": "seed"}, "rng"),
        ({"points": [(0, 0), (2, 0)]}, "points is outside the window"),
    ],
)
def test_bad_arguments_are_named(bad, message):
    with pytest.raises(fa.InputError, match=message):
        fa.csr_envelope(**{"points": [(0, 0), (1, 1)], "radii": [0.1], "window": SQUARE, **bad})
