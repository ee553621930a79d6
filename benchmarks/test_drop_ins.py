"""A drop-in is never slower than its original on small inputs, and keeps the native speed."""

import numpy as np
import pytest

from benchmarks.drop_in import SMALL_SIZES
from benchmarks.drop_ins import RACES
from benchmarks.timing import least_times
from benchmarks.workloads import WORKLOADS

FEWEST_ROUNDS = 5
MOST_OVERHEAD = 1.2


def best_times(calls, rtol, seconds):
    """The least time of each of two calls, warm and alternating; answers are compared first."""
    ours, theirs = (np.asarray(call(), float) for call in calls)
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=rtol * np.nanmax(np.abs(theirs)))
    return least_times(calls, seconds, FEWEST_ROUNDS)


@pytest.mark.parametrize("name", RACES)
def test_small_inputs(name, record_property):
    race, ratios = RACES[name], {}
    for n in SMALL_SIZES:
        ours, original = best_times(race.small(n), race.rtol, seconds=0.4)
        ratios[n] = original / ours
    cells = {f"{n:,} points": f"{ratio:,.{int(ratio < 20)}f}×" for n, ratio in ratios.items()}
    record_property("small drop-ins", {"Drop-in": f"`{name}`", **cells})
    assert min(ratios.values()) >= 1, ratios


@pytest.mark.parametrize(
    ("name", "workload"), [(name, each) for name in RACES for each in RACES[name].large]
)
def test_workload(name, workload, record_property):
    race = RACES[name]
    calls = race.large[workload](WORKLOADS[workload].make(1))
    ours, native = best_times(calls, race.rtol, seconds=2)
    row = {"Drop-in": f"`{name}`", "Workload": workload, "Time over native": f"{ours / native:.2f}"}
    record_property("large drop-ins", row)
    assert ours <= MOST_OVERHEAD * native, f"{ours:.4g} s against {native:.4g} s"
