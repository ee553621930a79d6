"""Tests of fit against R, SciPy and simulation."""

import astropy.units as u
import numpy as np
import pytest
from astropy.table import Table
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import fastastro as fa

METHODS = {"anderson-darling": "ad", "cramer-von-mises": "cvm", "kolmogorov-smirnov": "ks"}


def clusters(data, galaxy):
    table = Table.read(data / "msma" / "GlobClus_mag.csv")
    return table["K"][table["Sample"] == galaxy]


# nortest::ad.test(k), cvm.test(k) and lillie.test(k), whose p-values are fitted formulas
@pytest.mark.parametrize(
    ("galaxy", "method", "statistic", "pvalue"),
    [
        ("MWG", "anderson-darling", 0.30257325976, 0.56742),
        ("MWG", "cramer-von-mises", 0.05279836989, 0.46625),
        ("MWG", "kolmogorov-smirnov", 0.068819018225, 0.44982),
        ("M31", "anderson-darling", 1.7939448092, 0.000135),
        ("M31", "cramer-von-mises", 0.2893496813, 0.000438),
        ("M31", "kolmogorov-smirnov", 0.063431794713, 0.001395),
    ],
)
def test_normality_of_globular_clusters_is_rs(data, galaxy, method, statistic, pvalue):
    test = fa.distribution_test(clusters(data, galaxy), method=method, resolution=0, rng=0)
    assert test.statistic == pytest.approx(statistic, rel=1e-9)
    assert test.pvalue == pytest.approx(pvalue, abs=0.04 * pvalue**0.5)


# goftest::ad.test(k, "pnorm", -10, 1.8), goftest::cvm.test(...) and ks.test(..., exact=TRUE)
@pytest.mark.parametrize(
    ("method", "statistic", "pvalue"),
    list(zip(METHODS, [1.8977600225, 0.40172556984, 0.14035316462], [0.10476, 0.07126, 0.07447])),
)
@pytest.mark.parametrize("known", [stats.norm(-10, 1.8), stats.Normal(mu=-10, sigma=1.8)])
def test_a_given_distribution_is_rs(data, known, method, statistic, pvalue):
    test = fa.distribution_test(clusters(data, "MWG"), known, method=method, resolution=0, rng=0)
    assert test.statistic == pytest.approx(statistic, rel=1e-9)
    assert test.pvalue == pytest.approx(pvalue, abs=0.01)


@pytest.mark.twin
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n", [5, 16, 43])
def test_compiled_fits_give_scipys_statistics(method, n):
    x = np.random.default_rng(n).weibull(1.4, n)
    for name, peer, fixed, values, truncation in [
        ("normal", stats.norm, {}, x, None),
        ("exponential", stats.expon, {"loc": 0}, x, None),
        ("weibull", stats.gumbel_l, {}, np.log(x), None),
        ("power-law", stats.expon, {"loc": 0}, np.log(x / 1e-3), (1e-3, None)),
    ]:
        theirs = stats.goodness_of_fit(
            peer, values, known_params=fixed, statistic=METHODS[method], n_mc_samples=1
        )
        ours = fa.distribution_test(x, name, method=method, truncation=truncation, n_resamples=1)
        assert ours.statistic == pytest.approx(theirs.statistic, rel=1e-7)


def test_the_refitted_route_agrees_with_the_compiled_one():
    x = np.random.default_rng(0).weibull(1.4, 50)
    compiled = fa.distribution_test(x, "exponential", rng=0)
    refitted = fa.distribution_test(x, "exponential", truncation=(0, 1e3), n_resamples=99, rng=0)
    assert refitted.statistic == pytest.approx(compiled.statistic, rel=1e-9)
    assert stats.ks_2samp(compiled.null_distribution, refitted.null_distribution).pvalue > 0.01


def figures(x):
    return np.array([float(f"{value:.2g}") for value in x])


def cut_after_rounding(rng):
    flux = np.round(0.5 * (1 + rng.pareto(1.5, 800)), 1)
    return flux[flux >= 1]


TAIL = {"distribution": "power-law", "truncation": (1, None)}
NULLS = {
    "normal": (lambda rng: rng.normal(size=12), {}),
    "weibull": (lambda rng: rng.weibull(2, 30), {"distribution": "weibull"}),
    "rounded": (lambda rng: rng.normal(size=1500).round(), {}),
    "two figures": (lambda rng: figures(rng.lognormal(size=500)), {"distribution": "lognormal"}),
    "two figures, about ten": (lambda rng: figures(rng.normal(-10, 2, 2000)), {}),
    "two figures, from a bound": (lambda rng: figures(1 + rng.pareto(1.5, 2000)), TAIL),
    "cut, then rounded": (lambda rng: np.round(1 + rng.pareto(1.5, 300), 1), TAIL),
    "rounded, then cut": (cut_after_rounding, TAIL),
    "given": (lambda rng: rng.random(300).round(1), {"distribution": stats.uniform()}),
}


@pytest.mark.parametrize("case", NULLS)
def test_pvalues_are_uniform_under_the_null(case):
    rng, (draw, options) = np.random.default_rng(1), NULLS[case]
    p = [
        fa.distribution_test(draw(rng), **options, n_resamples=19, rng=rng).pvalue
        for _ in range(80)
    ]
    assert np.mean(p) == pytest.approx(0.525, abs=0.1)  # three standard errors
    assert np.mean(np.less(p, 0.051)) < 0.13


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("normal", {"mean": 2, "sigma": 1}),
        ("truncated-power-law", {"index": 1.5, "cutoff": 30}),
        ("schechter", {"slope": -0.5, "knee": 4}),
    ],
)
def test_bounds_for_each_row_are_kept_and_a_bump_is_seen(name, parameters):
    low = np.linspace(1, 2, 300)
    x = fa.simulate.random_values(name, parameters, 300, truncation=(low, None), rng=0)
    options = {"truncation": (low, None), "n_resamples": 19, "rng": 0}
    assert fa.distribution_test(x, name, **options).pvalue > 0.1
    x[::3] = np.linspace(2.9, 3.1, 100)
    assert fa.distribution_test(x, name, **options).pvalue == pytest.approx(1 / 20)


def test_a_chosen_tail_passes_unless_it_is_cut_off():
    rng = np.random.default_rng(0)
    options = {"truncation": ("auto", None), "n_resamples": 99, "rng": 0}
    x = np.append(rng.uniform(0, 5, 500), 5 * (1 + rng.pareto(1.5, 500)))
    test = fa.distribution_test(x, "power-law", **options)
    assert test.pvalue > 0.1
    assert test.parameters["start"] == pytest.approx(5, rel=0.3)
    assert fa.distribution_test(x[x < 12], "power-law", **options).pvalue < 0.05


def test_rounding_is_found_and_undone():
    rng = np.random.default_rng(0)
    g, r = (rng.normal(mean, 0.1, 4000).round(1).astype("f4") for mean in (20, 19))
    colour = (g - r) * u.mag
    test = fa.distribution_test(colour, n_resamples=99, rng=0)
    assert test.resolution.to_value(u.mag) == pytest.approx(0.1, rel=1e-4)
    assert test.pvalue > 0.05
    assert fa.distribution_test(colour, resolution=0, n_resamples=99, rng=0).pvalue < 0.011
    coarse = fa.distribution_test(rng.normal(size=10**5).round(), n_resamples=1)
    assert coarse.parameters["sigma"] == pytest.approx(1, abs=0.01)
    assert fa.distribution_test(rng.standard_t(5, 2000).round(), n_resamples=99).pvalue < 0.011


@pytest.mark.parametrize("unit", [1e-15, 1, 1e30])
def test_significant_figures_are_told_from_an_even_grid(unit):
    x = np.random.default_rng(0).lognormal(3, 1, 3000)
    for values, step in ((figures(x * unit).astype("f4"), 1), (x.round(1) * unit, 0.1)):
        test = fa.distribution_test(values, "lognormal", n_resamples=99, rng=0)
        assert test.resolution == pytest.approx(step * unit, rel=1e-4, abs=0)
        assert test.pvalue > 0.05
    assert fa.distribution_test(figures(x * unit), "weibull", n_resamples=99).pvalue < 0.011


def test_placeholders_are_not_taken_for_rounding():
    x = np.append(np.random.default_rng(0).normal(size=500), np.zeros(100))
    assert fa.distribution_test(x, n_resamples=99).pvalue < 0.011


def test_workers_do_not_change_the_simulations():
    x = np.random.default_rng(0).normal(size=500).round(1)
    one, three = (fa.distribution_test(x, n_resamples=500, rng=1, workers=w) for w in (1, 3))
    assert_array_equal(one.null_distribution, three.null_distribution)


@given(st.lists(st.integers(-50, 50), min_size=5, max_size=30).filter(lambda x: len(set(x)) > 2))
def test_any_sample_gets_a_finite_answer(values):
    test = fa.distribution_test(values, n_resamples=9, rng=0)
    assert np.isfinite(test.statistic) and np.isfinite(test.null_distribution).all()
    assert 0.099 < test.pvalue <= 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"values": [1, 2, 3]}, "3 usable rows"),
        ({"values": [0.1] * 10}, "constant"),
        ({"values": [3, 1, 0, 2, 5], "distribution": "lognormal"}, "not positive in row 2"),
        ({"distribution": "power-law"}, "start above zero"),
        ({"distribution": stats.norm}, "one continuous distribution"),
        ({"distribution": stats.poisson(3)}, "one continuous distribution"),
        ({"distribution": stats.norm(0, -1)}, "valid parameters"),
        ({"distribution": stats.norm(), "truncation": (0, 9)}, "named distributions"),
        ({"resolution": -1}, "resolution"),
        ({"resolution": 100}, "resolution"),
    ],
)
def test_bad_input(changes, message):
    with pytest.raises(fa.InputError, match=message):
        fa.distribution_test(**{"values": np.arange(1.0, 9), **changes})


def test_the_empirical_distribution_is_scipys():
    x = np.random.default_rng(0).normal(size=200).round(1)
    ours, places = fa.empirical_distribution(x), np.linspace(-4, 4, 81)
    assert_allclose(ours.cdf(places), stats.ecdf(x).cdf.evaluate(places), atol=1e-14)
    assert_allclose(ours.sf(places), 1 - ours.cdf(places), atol=1e-14)
    assert ours.quantile(ours.cdf(0.5)) == 0.5
    exact = stats.binomtest(int((x <= 0).sum()), 200).proportion_ci()
    assert_allclose(ours.band(0, simultaneous=False), exact, rtol=1e-9)
    # Miller 1956, JASA 51, 111, table 1
    assert fa.empirical_distribution(range(10)).half_width == pytest.approx(0.40925, abs=1e-5)
    large = fa.empirical_distribution(np.arange(10_001)).half_width
    assert 1 < large / stats.kstwo.ppf(0.95, 10_001) < 1.002


@pytest.mark.parametrize("two_samples", [False, True])
def test_qq_bands_hold_their_points(two_samples):
    rng, inside = np.random.default_rng(0), []
    for _ in range(100):
        reference = rng.normal(size=150) if two_samples else stats.Normal()
        qq = fa.empirical_distribution(rng.normal(size=100)).qq(reference)
        inside.append(((qq.band[0] <= qq.observed) & (qq.observed <= qq.band[1]))[5:-5])
    assert np.mean(inside) == pytest.approx(0.95, abs=0.025)
