"""Each hot path's time against its size, and against the number of threads."""

from functools import partial

import pytest

from benchmarks.hot_paths import HOT_PATHS
from benchmarks.timing import least_times
from benchmarks.workloads import WORKLOADS
from fastastro._core.parallel import thread_count

LONGEST_REFERENCE = 0.5  # seconds; once the reference takes longer, it is left out of larger sizes
CORES = thread_count(None)
THREADS = sorted({2**power for power in range(CORES.bit_length())} | {CORES})


def sizes(largest):
    steps = (first * 10**power for power in range(1, 8) for first in (1, 3))
    return [n for n in steps if n <= largest]


@pytest.mark.quick
@pytest.mark.parametrize("path", HOT_PATHS, ids=lambda path: path.workload)
def test_sizes(path, record_property):
    workload = WORKLOADS[path.workload]
    (reference,) = (peer for peer in workload.peers if peer.name == path.reference)
    prepare, ours, theirs = path.prepare or reference.prepare, [], []
    for n in sizes(path.largest):
        inputs = path.make(n)
        calls = [partial(workload.run, inputs)]
        if not theirs or theirs[-1] < LONGEST_REFERENCE:
            calls.append(prepare(inputs))
        our_time, *their_time = least_times(calls, seconds=0.3)
        ours.append(our_time)
        theirs += their_time
    curve = {"sizes": sizes(path.largest), "times": ours, "peer_times": theirs}
    record_property(
        "sizes", {"path": path.name, "workload": path.workload, "peer": path.reference, **curve}
    )
    lost = [n for n, our_time, their_time in zip(*curve.values()) if our_time > their_time]
    assert not lost, f"{path.reference} is quicker at {lost} points"


@pytest.mark.quick
@pytest.mark.parametrize(
    ("path", "name"), [(path.name, name) for path in HOT_PATHS for name in path.threaded]
)
def test_threads(path, name, record_property, monkeypatch):
    inputs = WORKLOADS[name].make(1)

    def run(threads):
        monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
        WORKLOADS[name].run(inputs)

    times = least_times([partial(run, threads) for threads in THREADS], 2, fewest_rounds=3)
    record_property("threads", {"path": path, "workload": name, "threads": THREADS, "times": times})
