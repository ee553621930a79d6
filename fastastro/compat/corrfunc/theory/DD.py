"""Pair counts by distance."""

import time
from typing import Any

import numpy as np

from fastastro._core.units import unit_of
from fastastro.compat.corrfunc._arguments import counting, read_bins
from fastastro.compat.corrfunc._records import records, totals_of, with_time
from fastastro.compat.corrfunc.theory._boxes import in_box, read_sides
from fastastro.spatial.pairs import pair_counts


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
        given = (X1, Y1, Z1, weights1), None if autocorr else (X2, Y2, Z2, weights2)
        first, second = in_box(given, weight_type, unit)
        bins = read_bins(binfile, unit)
        found = pair_counts(
            np.column_stack(first.axes),
            bins.edges,
            others=second and np.column_stack(second.axes),
            weights=first.weights,
            other_weights=second and second.weights,
            signed_weights=True,
            boxsize=read_sides(boxsize, unit, first, second or first) if periodic else None,
            mean_separation=output_ravg,
            workers=nthreads,
        )
    totals = totals_of(found, bins, None if second else first)
    return with_time(records("r", bins, totals, bool(weight_type)), started, c_api_timer)
