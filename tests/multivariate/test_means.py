import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats import multivariate as peer
from statsmodels.stats.oneway import anova_oneway

import fastastro as fa

RNG = np.random.default_rng(1)
X, Y = RNG.normal(0.3, 1, (20, 3)), RNG.normal(0, [1, 2, 3], (45, 3))


def named(values, names):
    return pd.DataFrame(values, columns=list(names))


def test_point_sources_as_manova(sources):
    # t <- s[seq(1, 9000, by=30), ]
    # summary(manova(as.matrix(t[1:4]) ~ factor(t$Class)), test="Wilks")
    result = fa.wilks_test(sources.iloc[::30, :4], sources["Class"][::30], equal_covariance=True)
    found = (result.statistic, result.f_statistic, *result.dof, result.pvalue)
    assert_allclose(found, [0.348183457276, 51.0613402367, 8, 588, 1.33663819441e-62], rtol=1e-9)
    whole = fa.wilks_test(sources.iloc[:, :4], sources["Class"])
    assert whole.pvalue == 0 and -1e5 < whole.log_pvalue < -1000


def test_globular_clusters_as_manova(globulars):
    # zone <- cut(g$Gal.lat, c(-90, -10, 0, 10, 90)); k <- as.matrix(g[c("Metal", "Conc", "Mv")])
    # summary(manova(k ~ zone), test="Wilks"); the same of as.integer(zone) > 2, "Hotelling-Lawley"
    points = globulars[["Metal", "Conc", "Mv"]]
    zone = np.digitize(globulars["Gal.lat"], [-10, 0, 10], right=True)
    result = fa.wilks_test(points, zone, nan_policy="omit")
    assert_allclose(result.statistic, 0.790405829175)
    assert_allclose(result.equal_covariance_pvalue, 0.00205325821622)
    halves = fa.hotelling_test(points[zone < 2], points[zone >= 2], nan_policy="omit")
    assert_allclose(halves.statistic, 113 * 0.0757740473395)
    assert_allclose(halves.equal_covariance_pvalue, 0.0431343145152)


def test_hotelling_as_statsmodels():
    for ours, theirs in [
        (fa.hotelling_test(X, mean=[0, 0.5, 0.1]), peer.test_mvmean(X, [0, 0.5, 0.1])),
        (fa.hotelling_test(X, Y, equal_covariance=True), peer.test_mvmean_2indep(X, Y)),
    ]:
        found = (ours.statistic, ours.f_statistic, ours.pvalue)
        assert_allclose(found, (theirs.t2, theirs.statistic, theirs.pvalue), rtol=1e-10)
        assert_allclose(ours.mean[0], X.mean(axis=0))
        assert_allclose(ours.mean_error[0], stats.sem(X))


def test_one_variable_gives_welch_and_anova():
    x, y = X[:, 2], Y[:, 2]
    assert_allclose(fa.hotelling_test(x, y).pvalue, stats.ttest_ind(x, y, equal_var=False).pvalue)
    groups = np.arange(45) % 3
    expected = stats.f_oneway(*y.reshape(-1, 3).T).pvalue
    assert_allclose(fa.wilks_test(y, groups).equal_covariance_pvalue, expected)


def test_one_variable_in_several_groups_gives_brown_and_forsythe():
    parts = [X[:8, 0], Y[:, 2], Y[:20, 0], X[:, 1]]
    groups = np.repeat(np.arange(4), [len(part) for part in parts])
    ours, theirs = fa.wilks_test(np.concatenate(parts), groups), anova_oneway(parts, use_var="bf")
    assert_allclose([*ours.dof, ours.pvalue], [*theirs.df, theirs.pvalue])


def test_groups_broad_along_different_axes_give_the_chi_square():
    # Each variable then compares one group's mean with two exact ones: three separate tests.
    rng, groups = np.random.default_rng(3), np.repeat(np.arange(3), 5000)
    points = rng.normal(0.03, 1, (15_000, 3)) * (np.eye(3)[groups] + 1e-6)
    scores = stats.ttest_1samp(points[np.arange(15_000), groups].reshape(3, -1), 0, axis=1)
    expected = stats.chi2.sf(np.sum(scores.statistic**2), 3)
    assert_allclose(fa.wilks_test(points, groups).pvalue, expected, rtol=0.03)


def test_two_samples_follow_krishnamoorthy_and_yu():
    parts = [np.cov(each.T) / len(each) for each in (X, Y)]
    inverse, step = np.linalg.inv(sum(parts)), X.mean(axis=0) - Y.mean(axis=0)
    shares = [part @ inverse for part in parts]
    dof = 12 / sum((np.trace(a @ a) + np.trace(a) ** 2) / m for a, m in zip(shares, (19, 44)))
    expected = stats.f.sf(step @ inverse @ step * (dof - 2) / (3 * dof), 3, dof - 2)
    assert_allclose(fa.hotelling_test(X, Y).pvalue, expected)
    assert_allclose(fa.wilks_test(np.vstack([X, Y]), np.arange(65) < 20).pvalue, expected)


@pytest.mark.parametrize(
    ("sizes", "widths"), [((12, 50), (3, 1)), ((15, 40, 80, 20), (3, 1, 1, 2))]
)
def test_false_positives_with_unequal_covariances(sizes, widths):
    rng, groups = np.random.default_rng(2), np.repeat(np.arange(len(sizes)), sizes)
    scale = np.repeat(widths, sizes)[:, None] ** np.array([1, 0.6, 0.3])
    results = [fa.wilks_test(rng.normal(0, scale), groups) for _ in range(400)]
    assert 0.025 < np.mean([each.pvalue < 0.05 for each in results]) < 0.08
    assert np.mean([each.equal_covariance_pvalue < 0.05 for each in results]) > 0.2


@given(st.integers(0, 999))
def test_linear_changes_of_variables_do_not_matter(seed):
    rng, groups = np.random.default_rng(seed), np.arange(45) % 4
    change = np.linalg.qr(rng.normal(size=(3, 3)))[0] * 10.0 ** rng.integers(-30, 30, 3)
    assert_allclose(fa.wilks_test(Y @ change, groups).pvalue, fa.wilks_test(Y, groups).pvalue)


def test_a_lone_row_needs_the_pooled_covariance():
    result = fa.hotelling_test(X[:1], Y, equal_covariance=True)
    assert result.dof == (3, 42) and np.isnan(result.mean_error[0]).all()
    with pytest.raises(fa.InputError, match=r"'x' has 1 usable rows.*equal_covariance=True"):
        fa.hotelling_test(X[:1], Y)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fa.hotelling_test(X[:3]), "at least 4"),
        (lambda: fa.hotelling_test(X * [1, 0, 1] + 0.1), "constant in column 'x1'"),
        (lambda: fa.hotelling_test(np.column_stack([X, X[:, 0] - X[:, 1]])), "singular"),
        (lambda: fa.hotelling_test(X, Y[:, :2]), "y must have 3 columns"),
        (lambda: fa.hotelling_test(named(X, "ugr"), named(Y, "gri")), "another order"),
        (lambda: fa.hotelling_test(X, Y, mean=0), "one sample"),
        (lambda: fa.hotelling_test(X, mean=[0, 0]), "3 numbers"),
        (lambda: fa.wilks_test(X, np.ones(20)), "at least 2"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(fa.InputError, match=message):
        call()
