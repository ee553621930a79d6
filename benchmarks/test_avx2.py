"""Our times with the kernels built for a plain AVX2 processor, whatever else this one can do."""

import multiprocessing
import platform
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import pytest

from benchmarks.timing import least_times
from benchmarks.workloads import WORKLOADS

pytestmark = pytest.mark.skipif(
    platform.machine().lower() not in ("x86_64", "amd64"), reason="AVX2 is for x86-64"
)


@pytest.fixture(scope="module")
def child():
    """A process whose Numba, which reads its settings at import, builds for x86-64-v3."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("NUMBA_CPU_NAME", "x86-64-v3")
            patch.setenv("NUMBA_CPU_FEATURES", "+avx2,+fma")
            assert pool.submit(lanes).result() == 4
        yield pool


def lanes():
    from fastastro._kernels.simd import LANES

    return LANES


def least_time(name):
    workload = WORKLOADS[name]
    return least_times([partial(workload.run, workload.make(1))], seconds=0.5)[0]


@pytest.mark.parametrize("name", WORKLOADS)
def test_avx2(child, name, record_property):
    record_property("avx2", {"workload": name, "time": child.submit(least_time, name).result()})
