"""The error of each workload's answer against an exact one."""

import pytest

from benchmarks.exact import ERRORS
from benchmarks.hot_paths import case
from benchmarks.workloads import WORKLOADS


@pytest.mark.parametrize("name", [case(name) for name in WORKLOADS])
def test_accuracy(name, record_property):
    workload, exact = WORKLOADS[name], ERRORS[name]
    error = float(exact.measure(workload.make(1), workload.run))
    record_property("accuracy", {"workload": name, "error": error, "meaning": exact.meaning})
    assert error <= exact.bound
