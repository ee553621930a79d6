"""Drop-ins pickle, and give the same answers in threads and in other processes."""

import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest
from numpy.testing import assert_array_equal

from tests.compat.jobs import JOBS


@pytest.fixture(scope="module")
def work():
    """Each job's function and object, after a first use here, and the answers."""
    pairs = [(job.use, job.make()) for job in JOBS.values()]
    return pairs, [use(it) for use, it in pairs]


def assert_same(got, expected):
    for name, ours, right in zip(JOBS, got, expected, strict=True):
        assert_array_equal(ours, right, err_msg=name)


def test_pickle(work):
    pairs, expected = work
    assert_same([use(pickle.loads(pickle.dumps(it))) for use, it in pairs], expected)


def test_threads_share_one_object(work):
    pairs, expected = work
    with ThreadPoolExecutor(4) as pool:
        futures = [[pool.submit(use, it) for _ in range(4)] for use, it in pairs]
    for repeat in zip(*futures):
        assert_same([future.result() for future in repeat], expected)


# Python warns of any fork in a process with threads, and the test runner has some.
@pytest.mark.filterwarnings("ignore:.*is multi-threaded, use of fork:DeprecationWarning")
@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_multiprocessing(work, method):
    pairs, expected = work
    with multiprocessing.get_context(method).Pool(1) as pool:
        pending = [pool.apply_async(use, [it]) for use, it in pairs]
        assert_same([each.get(300) for each in pending], expected)


def test_joblib(work):
    """With every array handed over as a read-only memory map."""
    pairs, expected = work
    parallel = joblib.Parallel(n_jobs=2, max_nbytes=0)
    assert_same(parallel(joblib.delayed(use)(it) for use, it in pairs), expected)


def test_dask(work, client):
    pairs, expected = work
    futures = [client.submit(use, it, pure=False) for use, it in pairs]
    assert_same(client.gather(futures), expected)
