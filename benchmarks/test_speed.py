"""Time each public call beside each peer: warm, alternating, with the answers compared first."""

import time

import pytest

from benchmarks.workload import SelfTimed
from benchmarks.workloads import WORKLOADS

SECONDS_A_PEER = 6
FEWEST_ROUNDS, MOST_ROUNDS = 3, 25

RACES = [
    pytest.param(workload, peer, id=f"{workload.name}-{peer.name}")
    for workload in WORKLOADS.values()
    for peer in workload.peers
]


def timed(call):
    start = time.perf_counter()
    answer = call()
    if isinstance(answer, SelfTimed):
        return answer.seconds, answer.answer
    return time.perf_counter() - start, answer


@pytest.mark.parametrize(("workload", "peer"), RACES)
def test_speed(benchmark, workload, peer):
    inputs = workload.make(1)
    peer_call = peer.prepare(inputs)
    first_time, theirs = timed(peer_call)
    peer.agree(workload.run(inputs), theirs)

    peer_times = []
    benchmark.group = workload.name
    benchmark.pedantic(
        lambda: workload.run(inputs),
        setup=lambda: peer_times.append(timed(peer_call)[0] / peer.share),
        rounds=min(max(int(SECONDS_A_PEER / first_time), FEWEST_ROUNDS), MOST_ROUNDS),
    )
    ours = benchmark.stats.stats.min
    ratio = min(peer_times) / ours
    benchmark.extra_info.update(
        workload=workload.name,
        peer=peer.name,
        peer_times=peer_times,
        ratio=ratio,
        target=peer.target,
    )
    assert ratio >= (peer.target or 0), (
        f"{ratio:.2f}× {peer.name} ({ours:.4g} s against {min(peer_times):.4g} s), "
        f"short of {peer.target}×"
    )
