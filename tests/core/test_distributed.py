import asyncio
import os
import signal

import numpy as np
import pytest
from distributed import Client

import fastastro as fa
from fastastro._core import distributed
from fastastro._core.parallel import thread_count


def test_parts_come_in_order_with_progress(client):
    table, seen = np.arange(3_000_000.0), []  # large enough for Dask to warn of, by default
    with fa.report_progress(lambda *state: seen.append(state)):
        parts = distributed.run_on_cluster(
            client, lambda shared, chunk: shared[chunk[0]], [(k,) for k in range(40)], table, "Go"
        )
        assert list(parts) == list(range(40))
    assert seen == [("Go", done, 40) for done in range(1, 41)]


def test_a_task_starts_no_threads_and_can_write_to_its_arrays(client):
    def task(shared, _):
        return thread_count(8), shared.flags.writeable

    assert set(distributed.run_on_cluster(client, task, range(8), np.ones(10**5))) == {(1, True)}


def test_an_error_keeps_its_type(client):
    def task(*_):
        raise fa.InputError("too few")

    with pytest.raises(fa.InputError, match="too few"):
        list(distributed.run_on_cluster(client, task, [0]))


def test_workers_of_another_version_are_refused(client, monkeypatch):
    monkeypatch.setattr(distributed, "__version__", "0.0")
    with pytest.raises(fa.InputError, match="install one version"):
        list(distributed.run_on_cluster(client, max, [0], 0))


def test_the_shared_data_outlives_every_worker(own_cluster):
    parts = distributed.run_on_cluster(own_cluster, np.add, range(40), 100)
    first = next(parts)
    for pid in own_cluster.run(os.getpid).values():
        os.kill(pid, signal.SIGKILL)
    assert [first, *parts] == list(range(100, 140))


def test_an_address_is_not_a_client():
    with pytest.raises(fa.InputError, match=r"Client\(address\)"):
        distributed.check_client("tcp://127.0.0.1:8786")


def test_a_scheduler_that_goes_is_a_failure_of_the_system(own_cluster):
    parts = distributed.run_on_cluster(own_cluster, np.add, range(400), 100)
    next(parts)
    own_cluster.close()
    with pytest.raises(OSError, match="scheduler has gone"):
        list(parts)


def test_an_asynchronous_client_is_refused(client):
    async def check():
        async with Client(client.scheduler.address, asynchronous=True, set_as_default=False) as own:
            distributed.check_client(own)

    with pytest.raises(fa.InputError, match="asynchronous"):
        asyncio.run(check())
