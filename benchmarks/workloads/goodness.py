"""Tests of fit."""

import numpy as np
from numpy.testing import assert_allclose

import fastastro as fa
from benchmarks.workload import Peer, Workload

RESAMPLES = 9999


def one_sample(scale):
    return {"values": np.random.default_rng(0).weibull(2.0, 1000 * scale)}


def weibull_test(inputs):
    return fa.distribution_test(inputs["values"], "weibull", n_resamples=RESAMPLES, rng=0)


def with_scipy(inputs):
    from scipy import stats

    logs = np.log(inputs["values"])
    return lambda: stats.goodness_of_fit(stats.gumbel_l, logs, n_mc_samples=999, rng=0)


def same_test(ours, theirs):
    assert_allclose(ours.statistic, theirs.statistic, rtol=1e-7)
    assert_allclose(ours.pvalue, theirs.pvalue, atol=0.06)


WORKLOADS = [
    Workload(
        "GF1",
        "Anderson-Darling test of a fitted Weibull on 1,000 values, 9,999 simulations",
        one_sample,
        weibull_test,
        (
            Peer(
                "scipy",
                with_scipy,
                same_test,
                share=999 / RESAMPLES,
                note="`goodness_of_fit` of `gumbel_l` to the logarithms, which is its quickest "
                "route; the statistics and p-values are compared",
            ),
        ),
    ),
]
