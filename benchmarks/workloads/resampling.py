"""The bootstrap."""

import numpy as np
from numpy.testing import assert_allclose

import fastastro as fa
from benchmarks.workload import Peer, Workload

GROUPS, GROUP_SIZE, PEER_GROUPS = 10_000, 100, 500
SAME_ENDS = "the intervals agree to the scatter of resampling"
SCIPY = f"100 resamples a batch; {SAME_ENDS}"
FOOSTRAP = (
    f"Its defaults; {SAME_ENDS}. It is left out of B2, where its interval is twice as wide as "
    "SciPy's and ours"
)
SCIPY_GROUPS = f"{PEER_GROUPS} groups along one axis, 20 resamples a batch; {SAME_ENDS}"


def one_sample(scale):
    return {"values": np.random.default_rng(0).lognormal(size=10_000 * scale)}


def many_groups(scale):
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.arange(GROUPS * scale).repeat(GROUP_SIZE))
    return {"values": rng.lognormal(size=len(labels)), "labels": labels}


def with_scipy(statistic):
    def prepare(inputs):
        from scipy.stats import bootstrap

        data = (inputs["values"],)
        return lambda: bootstrap(data, statistic, batch=100, rng=1).confidence_interval

    return prepare


def with_foostrap(inputs):
    from foostrap import foostrap

    values = inputs["values"]
    foostrap(values[:100], statistic="mean", boot_samples=100)  # compiles
    return lambda: foostrap(values, statistic="mean", boot_samples=9999, random_state=1).ci


def groups_with_scipy(inputs):
    from scipy.stats import bootstrap

    table = inputs["values"][np.argsort(inputs["labels"])].reshape(-1, GROUP_SIZE)[:PEER_GROUPS]
    return lambda: bootstrap((table,), np.median, axis=1, n_resamples=999, batch=20, rng=1)


def same_interval(ours, theirs):
    """Two runs of 9,999 resamples scatter by 0.04 standard errors at each end."""
    assert_allclose(ours.interval, tuple(theirs), rtol=0, atol=0.2 * ours.standard_error)


def same_errors(ours, theirs):
    error = theirs.standard_error
    assert_allclose(ours.standard_error[:PEER_GROUPS], error, rtol=0.2)
    for our_end, their_end in zip(ours.interval, theirs.confidence_interval):
        assert abs(np.mean((our_end[:PEER_GROUPS] - their_end) / error)) < 0.05


WORKLOADS = [
    Workload(
        "B1",
        "Mean of 10⁴ values, 9,999 resamples, BCa",
        one_sample,
        lambda inputs: fa.bootstrap(inputs["values"], "mean", rng=1),
        (
            Peer("scipy", with_scipy(np.mean), same_interval, target=20, note=SCIPY),
            Peer("foostrap", with_foostrap, same_interval, target=3, note=FOOSTRAP),
        ),
    ),
    Workload(
        "B2",
        "Median of 10⁴ values, 9,999 resamples, BCa",
        one_sample,
        lambda inputs: fa.bootstrap(inputs["values"], "median", rng=1),
        (Peer("scipy", with_scipy(np.median), same_interval, target=1000, note=SCIPY),),
    ),
    Workload(
        "B3",
        "Medians of 10⁴ shuffled groups of 100, 999 resamples, BCa",
        many_groups,
        lambda inputs: fa.bootstrap(
            inputs["values"], "median", groups=inputs["labels"], n_resamples=999, rng=1
        ),
        (
            Peer(
                "scipy",
                groups_with_scipy,
                same_errors,
                target=200,
                share=PEER_GROUPS / GROUPS,
                note=SCIPY_GROUPS,
            ),
        ),
    ),
]
