"""At ten times each size, a process stays within five times input plus output, plus 300 MB."""

import dataclasses
import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from benchmarks.hot_paths import case
from benchmarks.workloads import WORKLOADS

STATUS = Path("/proc/self/status")


def size_of(answer):
    """The bytes in the public arrays of an answer."""
    if dataclasses.is_dataclass(answer):
        names = [field.name for field in dataclasses.fields(answer) if field.name[0] != "_"]
        return sum(size_of(getattr(answer, name)) for name in names)
    if isinstance(answer, tuple | list):
        return sum(map(size_of, answer))
    return getattr(answer, "nbytes", 0)


def peak_and_output(name, path):
    output = size_of(WORKLOADS[name].run(dict(np.load(path))))
    # Not getrusage, whose peak is inherited from the parent process.
    return 1024 * int(re.search(r"VmHWM:\s*(\d+) kB", STATUS.read_text())[1]), output


@pytest.mark.skipif(not STATUS.exists(), reason="peak memory is read from Linux's /proc")
@pytest.mark.parametrize("name", [case(name) for name in WORKLOADS])
def test_memory(name, tmp_path, record_property):
    workload = WORKLOADS[name]
    workload.run(workload.make(1))  # compiles, so that the child finds its kernels in the cache
    inputs = workload.make(10)
    path = tmp_path / "inputs.npz"
    np.savez(path, **inputs)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        peak, output = child.submit(peak_and_output, name, path).result()
    path.unlink()
    bound = 5 * (size_of(list(inputs.values())) + output) + 300e6
    record_property("memory", {"workload": name, "peak": peak, "bound": bound})
    assert peak <= bound
