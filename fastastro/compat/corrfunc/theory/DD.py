"""Pair counts by distance."""

import time
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.units import Unit, unit_of
from fastastro.compat.corrfunc._arguments import (
    Catalog,
    counting,
    is_weighted,
    read_bins,
    read_catalog,
    require_second,
)
from fastastro.compat.corrfunc._records import records, totals_of, with_time
from fastastro.spatial.pairs import pair_counts
from fastastro.spatial.samples import lengths

_OPEN, _MEASURED = -1, 0  # sides of a box


def DD(
    autocorr: Any,
    nthreads: int,
    binfile: Any,
    X1: Any,
    Y1: Any,
    Z1: Any,
    weights1: Any = None,
    periodic: bool = True,
    boxsize: Any = None,
    X2: Any = None,
    Y2: Any = None,
    Z2: Any = None,
    weights2: Any = None,
    verbose: bool = False,
    output_ravg: bool = False,
    xbin_refine_factor: int = 2,
    ybin_refine_factor: int = 2,
    zbin_refine_factor: int = 1,
    max_cells_per_dim: int = 100,
    copy_particles: bool = True,
    enable_min_sep_opt: bool = True,
    c_api_timer: bool = False,
    isa: str = "fastest",
    weight_type: str | None = None,
) -> Any:
    """``Corrfunc.theory.DD``: records of rmin, rmax, ravg, npairs and weightavg.

    With ``autocorr`` each pair counts twice, and a bin from zero holds each point's pair with
    itself. A side of ``boxsize`` that is -1 is open, and one that is 0 is the points' extent.
    The options that tune Corrfunc's grid and instructions have nothing to tune here.
    """
    started, unit = time.perf_counter(), unit_of(X1)
    with counting(nthreads, isa, verbose):
        if not is_weighted(weight_type, weights1, None if autocorr else weights2):
            weights1 = weights2 = None
        first, second = in_space("1", (X1, Y1, Z1), weights1, unit), None
        if not autocorr:
            require_second(X2=X2, Y2=Y2, Z2=Z2)
            second = in_space("2", (X2, Y2, Z2), weights2, unit)
        bins = read_bins(binfile, unit)
        found = pair_counts(
            np.column_stack(first.axes),
            bins.edges,
            others=second and np.column_stack(second.axes),
            weights=first.weights,
            other_weights=second and second.weights,
            signed_weights=True,
            boxsize=_sides(boxsize, unit, first, second or first) if periodic else None,
            mean_separation=output_ravg,
            workers=nthreads,
        )
    totals = totals_of(found, bins, None if second else first)
    return with_time(records("r", bins, totals, bool(weight_type)), started, c_api_timer)


def in_space(suffix: str, coordinates: tuple, weights: Any, unit: Unit | None) -> Catalog:
    """The catalog whose arguments are X, Y, Z and weights, each with a ``suffix``."""
    axes = [inputs.numbers(name + suffix, each) for name, each in zip("XYZ", coordinates)]
    axes = [axis if axis.unit is unit else axis.to(unit) for axis in axes]
    return read_catalog(axes, f"weights{suffix}", weights)


def _sides(boxsize: Any, unit: Unit | None, first: Catalog, second: Catalog) -> np.ndarray:
    if boxsize is None:
        raise InputError("boxsize is needed when periodic is true; give it, or periodic=False")
    given = lengths("boxsize", boxsize, unit)
    if given.shape not in ((), (1,), (3,)):
        raise InputError(f"boxsize must be one side or three; got shape {given.shape}")
    sides = np.full(3, given)
    for axis, side in enumerate(sides.tolist()):
        if side == _OPEN:
            sides[axis] = np.inf
        elif side == _MEASURED:
            both = np.concatenate([first.axes[axis], second.axes[axis]])
            sides[axis] = np.ptp(both) if len(both) and both.min() < both.max() else np.inf
    return sides
