"""The Kaplan-Meier estimator."""

import warnings

import numpy as np
from numpy.testing import assert_allclose

import fastastro as fa
from benchmarks.workload import Peer, Workload

GROUPS, GROUP_SIZE = 10_000, 100


def one_sample(scale):
    rng = np.random.default_rng(0)
    n = 1_000_000 * scale
    return {"values": rng.lognormal(size=n), "is_limit": rng.random(n) < 0.3}


def many_groups(scale):
    labels = np.random.default_rng(1).permutation(np.arange(GROUPS * scale).repeat(GROUP_SIZE))
    return {**one_sample(scale), "labels": labels}


def with_band(inputs):
    # Lower limits are the kind that SciPy takes.
    estimate = fa.kaplan_meier(inputs["values"], lower_limit=inputs["is_limit"])
    return estimate, estimate.band()


def by_group(inputs):
    return fa.kaplan_meier(
        inputs["values"], lower_limit=inputs["is_limit"], groups=inputs["labels"]
    )


def with_scipy(inputs):
    from scipy.stats import CensoredData, ecdf

    sample = CensoredData.right_censored(inputs["values"], inputs["is_limit"])

    def call():
        cdf = ecdf(sample).cdf
        with warnings.catch_warnings(action="ignore"):  # its band is NaN where the cdf is 0 or 1
            band = cdf.confidence_interval(method="log-log")
        return cdf.probabilities, band.low.probabilities, band.high.probabilities

    return call


def with_lifelines(inputs):
    from lifelines import KaplanMeierFitter

    detected = ~inputs["is_limit"]

    def call():
        fitted = KaplanMeierFitter().fit(inputs["values"], detected)
        # Its tables open with a row at zero.
        low, high = np.sort(fitted.confidence_interval_cumulative_density_.to_numpy()[1:]).T
        return fitted.cumulative_density_.to_numpy()[1:, 0], low, high

    return call


def groups_with_scipy(inputs):
    from scipy.stats import CensoredData, ecdf

    rows = np.argsort(inputs["labels"]).reshape(-1, GROUP_SIZE)
    samples = [
        CensoredData.right_censored(*group)
        for group in zip(inputs["values"][rows], inputs["is_limit"][rows])
    ]
    return lambda: [ecdf(sample).cdf for sample in samples]


def same_curve(ours, theirs):
    estimate, band = ours
    inside = (theirs[0] > 0) & (theirs[0] < 1)
    for our_part, their_part in zip((estimate.cdf(), *band), theirs):
        assert_allclose(our_part[inside], their_part[inside], rtol=1e-8)


def same_curves(ours, theirs):
    for label, cdf in enumerate(theirs):
        assert_allclose(ours.curve(label).cdf(cdf.quantiles), cdf.probabilities, rtol=1e-12)


WORKLOADS = [
    Workload(
        "S1",
        "Kaplan-Meier of 10⁶ values, 30% limits, with its band",
        one_sample,
        with_band,
        (
            Peer("scipy", with_scipy, same_curve, target=5),
            Peer("lifelines", with_lifelines, same_curve),
        ),
    ),
    Workload(
        "S2",
        "Kaplan-Meier of 10⁴ shuffled groups of 100",
        many_groups,
        by_group,
        (Peer("scipy", groups_with_scipy, same_curves, target=30),),
    ),
]
