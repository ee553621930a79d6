import inspect

import numpy as np
import pytest
from astropy.table import MaskedColumn
from astropy.utils.masked import Masked
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from fastastro.compat.scipy import gaussian_kde

ATTRIBUTES = ["dataset", "d", "n", "neff", "weights", "factor"]
MATRICES = ["covariance", "inv_cov", "cho_cov", "log_det"]


def correlated(d, n):
    rng = np.random.default_rng(d)
    return (np.eye(d) + rng.random((d, d))) @ rng.normal(size=(d, n))


def test_the_signatures_are_scipys():
    for name, theirs in inspect.getmembers(stats.gaussian_kde, inspect.isfunction):
        ours, theirs = (
            [
                (each.name, each.kind, each.default)
                for each in inspect.signature(f).parameters.values()
            ]
            for f in (getattr(gaussian_kde, name), theirs)
        )
        assert ours == theirs, name


@pytest.mark.parametrize("d", [1, 2, 4])
@pytest.mark.parametrize(("n", "rtol"), [(40, 1e-12), (1500, 1e-8)])
@pytest.mark.parametrize("bw_method", [None, "silverman", 0.2, lambda each: each.n**-0.3])
@pytest.mark.parametrize("weighted", [False, True])
def test_attributes_and_answers_are_scipys(d, n, rtol, bw_method, weighted):
    dataset, weights = correlated(d, n), np.arange(n)[::-1] if weighted else None
    ours, theirs = (
        kind(dataset, bw_method, weights) for kind in (gaussian_kde, stats.gaussian_kde)
    )
    for name in ATTRIBUTES + MATRICES:
        assert_allclose(getattr(ours, name), getattr(theirs, name), 1e-12, strict=True)
    places = dataset[:, :30] * np.repeat([1, 3, 100], 10)
    assert_allclose(ours.logpdf(places), theirs.logpdf(places), rtol=1e-12, atol=rtol, strict=True)
    assert_allclose(ours(places[:, 0]), theirs(places[:, 0]), rtol, strict=True)
    assert_allclose(ours.resample(5, seed=1), theirs.resample(5, seed=1), 1e-9)
    other = stats.gaussian_kde(dataset[:, :20] + 1)
    assert_allclose(ours.integrate_kde(other), theirs.integrate_kde(other), rtol)
    marginal = ours.marginal(-1)
    assert type(marginal) is gaussian_kde
    assert_allclose(marginal([0, 1]), theirs.marginal(-1)([0, 1]), rtol)
    assert_allclose(marginal.integrate_box_1d(-1, 2), theirs.marginal(-1).integrate_box_1d(-1, 2))


def test_a_replaced_bandwidth_dataset_or_kernel_is_followed():
    x = correlated(2, 50)
    pair = gaussian_kde(x), stats.gaussian_kde(x)
    for change in (
        lambda each: None,
        lambda each: each.set_bandwidth(0.1),
        lambda each: setattr(each, "dataset", x + 1),
        lambda each: each.cho_cov.__imul__(2),
        lambda each: each.set_bandwidth("scott"),
    ):
        for each in pair:
            change(each)
        assert_allclose(pair[0](x), pair[1](x), 1e-11)


@pytest.mark.parametrize("masked", [np.ma.array, Masked, MaskedColumn])
def test_a_masked_point_is_absent(masked):
    gap, x, y = [False] * 4 + [True], [1.0, 2, 3, 4], [3.0, 1, 4, 2]
    column = masked([*x, -999], mask=gap)
    expected = gaussian_kde(x)([1, 2])
    assert_array_equal(gaussian_kde(column)([1, 2]), expected)
    assert_allclose(gaussian_kde([*x, 9], weights=masked([1.0] * 5, mask=gap))([1, 2]), expected)
    plane = gaussian_kde([column, [*y, np.nan]])
    assert_array_equal(plane([column, [*y, 0]]), [*gaussian_kde([x, y])([x, y]), np.nan])


@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize(("scale", "offset"), [(1e-15, 0), (1e40, 0), (2.0**-10, 2_460_000)])
def test_other_units_and_offsets_give_the_same_density(d, scale, offset):
    x = np.round(correlated(d, 100) * 1024) / 1024
    moved = x * scale + offset
    assert_allclose(gaussian_kde(moved)(moved) * scale**d, gaussian_kde(x)(x), 1e-11)


def test_data_with_no_spread_is_refused_whatever_the_rounding():
    x = np.random.default_rng(0).normal(size=50)
    flat = [np.full(n, value) for n in (10, 49, 100_000) for value in (0.1, 0.7, 2459000.3)]
    for dataset in [*flat, [x, np.full(50, 0.1)], *([x, k * x + 1] for k in np.arange(1, 30) / 7)]:
        for weights in (None, np.arange(np.shape(dataset)[-1])):
            with pytest.raises(np.linalg.LinAlgError, match="lower-dimensional subspace"):
                gaussian_kde(dataset, weights=weights)


def test_a_first_weight_of_zero_is_as_if_absent():
    got = gaussian_kde([9, 1, 2, 4], weights=[0, 1, 1, 1]).logpdf([0, 3])
    assert_allclose(got, stats.gaussian_kde([1, 2, 4]).logpdf([0, 3]), 1e-13)


def test_both_tails_keep_their_mass():
    estimate = gaussian_kde([-1, 1], 2**-0.5)
    expected = (stats.norm.sf(11) + stats.norm.sf(13)) / 2
    assert_allclose(estimate.integrate_box_1d(12, np.inf), expected, 1e-12)
    assert_allclose(estimate.integrate_box_1d(-np.inf, -12), expected, 1e-12)


def test_resample_draws_as_many_points_as_there_are():
    for n in range(2, 40):
        for weights in (None, np.ones(n)):
            assert gaussian_kde(np.arange(n), weights=weights).resample().shape == (1, n)


def test_a_negative_factor_gives_no_negative_density():
    assert_array_equal(gaussian_kde([1, 2, 4], -0.5)(2), gaussian_kde([1, 2, 4], 0.5)(2))


def test_marginal_leaves_its_argument_alone():
    dimensions = np.array([-1])
    gaussian_kde(correlated(2, 10)).marginal(dimensions)
    assert dimensions[0] == -1


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # SciPy's, on its way to the error
@pytest.mark.parametrize(
    "call",
    [
        lambda kind: kind([1]),
        lambda kind: kind([1, 2, np.nan]),
        lambda kind: kind([1, 2, np.inf]),
        lambda kind: kind([1, 2, 3], weights=[1, -1, 1]),
        lambda kind: kind([1, 2, 3], weights=[1, 0, 0]),
        lambda kind: kind([1, 2, 3], weights=[0, 0, 0]),
        lambda kind: kind([1, 2, 3], weights=np.ma.array([1, 1], mask=[0, 1])),
        lambda kind: kind([1, 2, 3], [0.1]),
        lambda kind: kind([1, 2, 3], 0)(1),
        lambda kind: kind([1, 2, 3])(np.nan),
        lambda kind: kind([1, 2, 3])(1j),
        lambda kind: kind([1, 2, 3])(np.ones((1, 2, 2))),
        lambda kind: kind(correlated(2, 9))([1, 2, 3]),
        lambda kind: kind(correlated(2, 9)).integrate_box_1d(0, 1),
        lambda kind: kind(correlated(2, 9)).integrate_kde(kind([1, 2])),
    ],
)
def test_errors_are_of_scipys_types(call):
    with pytest.raises(ValueError) as theirs:
        call(stats.gaussian_kde)
    with pytest.raises(theirs.type):
        call(gaussian_kde)


@pytest.mark.parametrize("n", [50, 2000])
@pytest.mark.parametrize("d", [1, 2])
def test_edits_in_place_are_seen(d, n):
    found = []
    for kind in (gaussian_kde, stats.gaussian_kde):
        estimate, places = kind(correlated(d, n), weights=np.arange(n)), correlated(d, 5)
        before = estimate(places)
        estimate.dataset += 1
        moved = estimate(places)
        estimate.weights[:] = estimate.weights[::-1]
        found.append([before, moved, estimate(places)])
    assert_allclose(*found, rtol=1e-8)
