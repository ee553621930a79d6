"""Reach the Dask cluster that --scheduler names."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import fastastro as fa


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """A client of the scheduler at ``address``, or None for local threads."""
    if address is None:
        yield None
        return
    if not find_spec("distributed"):
        raise ModuleNotFoundError("--scheduler needs Dask: pip install 'fastastro[dask]'")
    from distributed import Client

    try:
        if not address.strip():  # as from an unset shell variable; Dask would start a cluster
            raise ValueError("it is empty")
        client = Client(address, set_as_default=False)
    except ValueError as error:
        raise fa.InputError(
            f"--scheduler takes an address such as tcp://host:8786; {error}"
        ) from None
    except OSError as error:
        raise OSError(
            f"no Dask scheduler answers at {address}; check that it is running"
        ) from error
    with client:
        if not client.nthreads():  # its jobs may still be in a queue
            print(f"Waiting for workers: the scheduler at {address} has none yet", file=sys.stderr)
        yield client
