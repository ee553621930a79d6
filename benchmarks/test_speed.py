"""Time each public call beside each peer: warm, alternating, with the answers compared first."""

import pytest

from benchmarks.hot_paths import case
from benchmarks.timing import timed
from benchmarks.workloads import WORKLOADS

SECONDS_A_PEER = 4
FEWEST_ROUNDS, MOST_ROUNDS = 3, 25

RACES = [
    case(name, peer, id=f"{name}-{peer.name}")
    for name, workload in WORKLOADS.items()
    for peer in workload.peers
]


@pytest.mark.parametrize(("name", "peer"), RACES)
def test_speed(benchmark, record_property, name, peer):
    workload = WORKLOADS[name]
    inputs = workload.make(1)
    race = {"workload": name, "description": workload.description, "peer": peer.name}
    race |= {"target": peer.target, "share": peer.share, "note": peer.note, "state": "failed"}
    record_property("speed", race)
    try:
        peer_call = peer.prepare(inputs)
        first_time, theirs = timed(peer_call)
    except (ImportError, FileNotFoundError) as absence:
        race["state"] = "missing"
        pytest.skip(f"{peer.name} is missing: {absence}")
    peer.agree(workload.run(inputs), theirs)

    peer_times = []
    benchmark.group = name
    benchmark.pedantic(
        lambda: workload.run(inputs),
        setup=lambda: peer_times.append(timed(peer_call)[0] / peer.share),
        rounds=min(max(int(SECONDS_A_PEER / first_time), FEWEST_ROUNDS), MOST_ROUNDS),
    )
    times = benchmark.stats.stats.data
    race.update(state="timed", times=times, peer_times=peer_times)
    ratio = min(peer_times) / min(times)
    assert ratio >= (peer.target or 0), f"{ratio:.2f}× {peer.name}, short of {peer.target}×"
