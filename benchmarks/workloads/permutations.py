"""Permutation tests."""

import numpy as np
from numpy.testing import assert_allclose

import fastastro as fa
from benchmarks.workload import Peer, Workload

ROWS, BATCH = 1000, 50
KENDALL_SHARE = 0.05


def three_samples(scale):
    """Shifted and correlated just enough for p-values that two runs can be compared by."""
    n = ROWS * scale
    x, y, z = np.random.default_rng(0).normal(size=(3, n))
    y += (x + 1) / np.sqrt(n)
    return {"x": x, "y": y, "values": np.hstack([x, y, z]), "labels": np.arange(3).repeat(n)}


def difference_with_scipy(inputs):
    from scipy.stats import permutation_test

    def difference(x, y, axis):
        return x.mean(axis) - y.mean(axis)

    return lambda: permutation_test((inputs["x"], inputs["y"]), difference, batch=BATCH, rng=1)


def correlation_with_scipy(ranked):
    """Quicker than ``pearsonr`` with a ``PermutationMethod``: standardise once, and shuffle x."""

    def prepare(inputs):
        from scipy.stats import permutation_test, rankdata, zscore

        def run():
            x, y = (zscore(rankdata(inputs[name]) if ranked else inputs[name]) for name in "xy")
            y /= len(y)
            options = {"permutation_type": "pairings", "batch": BATCH, "rng": 1}
            return permutation_test((x,), lambda x, axis: x @ y, **options)

        return run

    return prepare


def kendall_with_scipy(inputs):
    from scipy.stats import kendalltau, permutation_test

    def tau(x):
        return kendalltau(x, inputs["y"]).statistic

    options = {"permutation_type": "pairings", "n_resamples": int(KENDALL_SHARE * 10_000), "rng": 1}
    return lambda: permutation_test((inputs["x"],), tau, **options)


def anova_with_scipy(inputs):
    """F from the sums alone, which is quicker than ``f_oneway``."""
    from scipy.stats import permutation_test

    values = inputs["values"] - inputs["values"].mean()
    total = values @ values

    def f(*samples, axis):
        between = sum(each.sum(axis) ** 2 / each.shape[axis] for each in samples)
        return between / 2 / ((total - between) / (len(values) - 3))

    samples = np.split(values, 3)
    return lambda: permutation_test(samples, f, alternative="greater", batch=BATCH, rng=1)


def same_test(ours, theirs):
    """A two-sided p-value from B permutations scatters by 1 / √B at most."""
    assert_allclose(getattr(ours, "coefficient", ours.statistic), theirs.statistic, rtol=1e-9)
    scatter = np.sqrt(1 / ours.n_resamples + 1 / len(theirs.null_distribution))
    assert_allclose(ours.pvalue, theirs.pvalue, rtol=0, atol=3 * scatter)


def of_correlation(name, method, peer):
    return Workload(
        name,
        f"Permutation test of {method.capitalize()}'s correlation of 1,000 pairs, 9,999 pairings",
        three_samples,
        lambda inputs: fa.correlation_test(inputs["x"], inputs["y"], method, rng=1),
        (peer,),
    )


WORKLOADS = [
    Workload(
        "B4",
        "Permutation test of the means of two samples of 1,000, 9,999 splits",
        three_samples,
        lambda inputs: fa.permutation_test(inputs["x"], inputs["y"], rng=1),
        (Peer("scipy", difference_with_scipy, same_test, target=20),),
    ),
    Workload(
        "B5",
        "Permutation test of F for three samples of 1,000, 9,999 arrangements",
        three_samples,
        lambda inputs: fa.k_sample_test(inputs["values"], inputs["labels"], "anova", rng=1),
        (Peer("scipy", anova_with_scipy, same_test, target=20),),
    ),
    of_correlation("B6", "pearson", Peer("scipy", correlation_with_scipy(False), same_test, 20)),
    of_correlation("B7", "spearman", Peer("scipy", correlation_with_scipy(True), same_test, 20)),
    of_correlation(
        "B8", "kendall", Peer("scipy", kendall_with_scipy, same_test, 20, KENDALL_SHARE)
    ),
]
