"""Tests and regressions with limits. These are lower limits, the kind that the peers take."""

import numpy as np
from numpy.testing import assert_allclose

import fastastro as fa
from benchmarks.workload import Peer, Workload


def two_samples(scale):
    rng = np.random.default_rng(0)
    n = 1_000_000 * scale
    groups = rng.integers(2, size=n)
    values = rng.lognormal(0.005 * groups)
    return {"values": values, "groups": groups, "is_limit": rng.random(n) < 0.3}


def five_covariates(scale):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(100_000 * scale, 5))
    truth = rng.exponential(np.exp(-x @ [0.5, -0.3, 0.2, 0.1, 0.0]))
    limit = rng.exponential(2.5, len(x))
    return {"x": x, "y": np.minimum(truth, limit), "is_limit": truth > limit}


def logrank(inputs):
    return fa.survival_test(inputs["values"], inputs["groups"], lower_limit=inputs["is_limit"])


def cox(inputs):
    return fa.cox_regression(inputs["x"], inputs["y"], lower_limit=inputs["is_limit"])


def logrank_with_scipy(inputs):
    from scipy import stats

    samples = [
        stats.CensoredData.right_censored(inputs["values"][rows], inputs["is_limit"][rows])
        for rows in (inputs["groups"] == 0, inputs["groups"] == 1)
    ]
    return lambda: stats.logrank(*samples)


def cox_with_lifelines(inputs):
    import pandas as pd
    from lifelines import CoxPHFitter

    table = pd.DataFrame(inputs["x"], columns=list("abcde"))
    table = table.assign(y=inputs["y"], detected=~inputs["is_limit"])
    return lambda: CoxPHFitter().fit(table, "y", "detected")


def same_test(ours, theirs):
    assert_allclose([ours.statistic, ours.pvalue], [theirs.statistic, theirs.pvalue], rtol=1e-7)


def same_model(ours, theirs):
    assert_allclose(ours.coefficient_error, theirs.standard_errors_, rtol=1e-5)
    assert (np.abs(ours.coefficient - theirs.params_) < 1e-3 * ours.coefficient_error).all()


WORKLOADS = [
    Workload(
        "U1",
        "Log-rank test of 10⁶ shuffled rows in two groups, 30% limits",
        two_samples,
        logrank,
        (Peer("scipy", logrank_with_scipy, same_test, target=5),),
    ),
    Workload(
        "U2",
        "Cox regression of 10⁵ rows on 5 covariates, 30% limits",
        five_covariates,
        cox,
        (Peer("lifelines", cox_with_lifelines, same_model, target=10),),
    ),
]
