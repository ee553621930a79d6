"""Read the arguments that Corrfunc's functions share."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.containers import unpack
from fastastro._core.errors import InputError
from fastastro._core.inputs import Column
from fastastro._core.options import one_of, whole_number
from fastastro._core.parallel import report_progress
from fastastro._core.units import Unit
from fastastro.spatial.samples import lengths

_INSTRUCTION_SETS = ("fastest", "avx512f", "avx2", "avx", "sse42", "fallback")


class CountingError(InputError, RuntimeError):
    """Bad input. Corrfunc reports it as a RuntimeError, and a few kinds as a ValueError."""


class Catalog(NamedTuple):
    """The coordinates of the usable rows, axis by axis, and their weights if any are used."""

    axes: list[np.ndarray]
    weights: np.ndarray | None


class Bins(NamedTuple):
    """Bins by their two ends, since those of a file need not touch, and all the distinct ends."""

    low: np.ndarray
    high: np.ndarray
    edges: np.ndarray
    places: np.ndarray | None  # of each bin's ends among the edges; None if they simply follow on


@contextmanager
def counting(nthreads: Any, isa: Any, verbose: bool) -> Iterator[None]:
    """Check the options of a run, raise errors of Corrfunc's types, and show progress if asked."""
    if not isinstance(isa, str):
        raise TypeError(f"isa must be a string, such as 'fastest'; got {isa!r}")
    try:
        one_of("isa", isa.lower(), _INSTRUCTION_SETS)
        whole_number("nthreads", nthreads)
        with report_progress(_Progress()) if verbose else nullcontext():
            yield
    except InputError as error:
        raise CountingError(_in_corrfuncs_words(str(error))) from None


def _in_corrfuncs_words(message: str) -> str:
    return re.sub("^pi_edges reach", "pimax is", re.sub("^edges", "binfile edges", message))


class _Progress:
    """Prints each tenth of the work."""

    def __init__(self) -> None:
        self.tenths = 0

    def __call__(self, stage: str, done: int, total: int) -> None:
        if (tenths := 10 * done // total) > self.tenths:
            self.tenths = tenths
            print(f"{stage}: {10 * tenths}%", file=sys.stderr)


def read_bins(binfile: Any, unit: Unit | None) -> Bins:
    """The bins of a file with two columns, or between edges that come in any order."""
    if isinstance(binfile, str | os.PathLike):
        try:
            low, high = np.loadtxt(binfile, usecols=(0, 1), ndmin=2, unpack=True)
        except ValueError as error:
            raise InputError(f"binfile must hold a bin's two ends on each line: {error}") from None
        edges = np.union1d(low, high)
    else:
        edges = lengths("binfile", binfile, unit)
        if len(edges) < 2 or edges.ndim != 1:
            raise InputError("binfile must be a file's name, or a list of two or more edges")
        edges.sort()
        low, high = edges[:-1], edges[1:]
    if np.count_nonzero((low >= 0) & (high >= low)) < len(low):
        raise InputError("binfile must hold separations of zero or more, each bin's low end first")
    if len(edges) == len(low) + 1 and (high[:-1] == low[1:]).all() and (low < high).all():
        return Bins(low, high, edges, None)
    edges = np.unique(edges)
    return Bins(low, high, edges, edges.searchsorted(np.column_stack([low, high])))


def is_weighted(weight_type: Any, *weights: Any) -> bool:
    """Whether pairs have weights. Without a ``weight_type`` they have none, whatever is given."""
    if not weight_type:
        return False
    one_of("weight_type", weight_type, ("pair_product", "p"))
    if all(each is None for each in weights):
        raise InputError(f"weight_type is {weight_type!r} but there are no weights; give some")
    return True


def read_catalog(axes: list[Column], weights_name: str, weights: Any) -> Catalog:
    """The rows that are not masked. ``weights`` are None, one number, or one row or column."""
    column = None
    if weights is not None:
        given = unpack(weights_name, weights)
        if given.values.size == 1:
            shared = np.ma.array(given.values, mask=given.null is not None and given.null)
            weights = shared.ravel().repeat(len(axes[0].values))
        elif given.values.ndim == 2 and len(given.values) == 1:
            weights = weights[0]
        column = inputs.numbers(weights_name, weights)
    rows = inputs.finite_rows(*axes, column)
    return Catalog([rows.take(axis) for axis in axes], rows.take(column))


def require_second(**columns: Any) -> None:
    """Refuse a cross-correlation that lacks a coordinate of its second catalog."""
    if any(column is None for column in columns.values()):
        raise InputError(f"a cross-correlation needs {', '.join(columns)}; or set autocorr=1")
