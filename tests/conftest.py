import logging
import os
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["MPLBACKEND"] = "agg"

# No deadline: the first example compiles.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real catalogs."""
    folder = Path(os.environ.get("FASTASTRO_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("the real catalogs are absent; name their folder in FASTASTRO_DATA")
    return folder


@contextmanager
def dask_cluster():
    """A client of a real scheduler with two worker processes, all on loopback."""
    from distributed import Client, LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit=None,
            scheduler_kwargs={"dashboard": False},
            worker_dashboard_address="127.0.0.1:0",
            silence_logs=logging.CRITICAL,
            **loopback,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="session")
def client():
    """A Dask client that the tests share."""
    with dask_cluster() as client:
        yield client


@pytest.fixture
def own_cluster():
    """A Dask client whose workers a test may kill."""
    with dask_cluster() as client:
        yield client


@pytest.fixture(autouse=True)
def each_kernel_has_one_signature():
    """A second signature is a second compilation, which `fastastro warm` would miss."""
    yield
    from fastastro._kernels.jit import KERNELS

    repeated = [kernel for kernel in KERNELS if len(kernel.signatures) > 1]
    for kernel in repeated:
        KERNELS.remove(kernel)  # blame this test alone
    assert not repeated, [(kernel.__name__, kernel.signatures) for kernel in repeated]
