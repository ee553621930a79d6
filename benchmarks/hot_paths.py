"""The six hot paths, and what is measured of each beyond its workloads."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pytest

import fastastro as fa
from benchmarks.workload import Inputs
from benchmarks.workloads import density, survival, timeseries


@dataclass(frozen=True)
class HotPath:
    """``make(n)`` gives inputs of ``n`` points for the call of the ``workload``.

    That call is timed from 10 points to the ``largest`` size, beside the ``reference`` peer. The
    ``threaded`` workloads are timed against threads, and ``first_calls`` in new processes.
    """

    name: str
    workload: str
    make: Callable[[int], Inputs]
    largest: int
    reference: str
    threaded: tuple[str, ...]
    first_calls: tuple[str, ...]
    prepare: Callable | None = None  # in place of the reference's own, which does only a share


def light_curve(n):
    return timeseries.one_curve(n, n * 1000 // 3)(1)


def with_limits(n):
    return {name: column[:n] for name, column in survival.one_sample(-(-n // 10**6)).items()}


def clustered(n):
    return {"points": fa.simulate.clustered_points(n, rng=1)}


HOT_PATHS = (
    HotPath(
        "Bootstrap",
        "B1",
        lambda n: {"values": np.random.default_rng(0).lognormal(size=n)},
        10**5,
        "scipy",
        ("B1", "B3"),
        ("fa.bootstrap(x)",),
    ),
    HotPath(
        "Lomb-Scargle",
        "L1",
        light_curve,
        3000,
        "scipy",
        ("L2-threads", "L3"),
        ("fa.lomb_scargle(x, y)", "fa.find_periods(np.zeros(1000, int), x, y)"),
        lambda inputs: lambda: timeseries.scipy_power(**inputs),
    ),
    HotPath(
        "Pair counts",
        "P1",
        clustered,
        10**7,
        "scipy",
        ("P1", "P2", "P3"),
        (
            "fa.pair_counts(np.c_[x, y], [0, 0.1])",
            "fa.ripley_k(np.c_[x, y], [0.1], window=((0, 1), (0, 1)))",
        ),
    ),
    HotPath(
        "DBSCAN",
        "D1-3d",
        lambda n: {**clustered(n), "eps": np.array(2.5)},
        10**7,
        "scikit-learn",
        ("D1-2d", "D1-3d", "D2"),
        ("fa.dbscan(np.c_[x, y], 0.03)",),
    ),
    HotPath(
        "Kernel density",
        "K1",
        lambda n: density.mixture(n)(1),
        10**6,
        "scipy",
        ("K2", "K3", "K4"),
        ("fa.kde(x).pdf(y)",),
    ),
    HotPath(
        "Kaplan-Meier",
        "S1",
        with_limits,
        10**7,
        "scipy",
        ("S1", "S2"),
        ("fa.kaplan_meier(x, upper_limit=y < 0.3)",),
    ),
)


def case(workload, *others, id=None):
    """A test's parameters. ``--quick`` keeps those of the workload that stands for a hot path."""
    quick = any(path.workload == workload for path in HOT_PATHS)
    return pytest.param(workload, *others, id=id or workload, marks=[pytest.mark.quick] * quick)
