"""Pair counts by angle."""

import time
from typing import Any

from fastastro._core import inputs
from fastastro._core.units import unit_of
from fastastro.compat.corrfunc._arguments import (
    Catalog,
    counting,
    is_weighted,
    read_bins,
    read_catalog,
    require_second,
)
from fastastro.compat.corrfunc._records import records, totals_of, with_time
from fastastro.spatial.pairs import angular_pair_counts


def DDtheta_mocks(
    autocorr: Any,
    nthreads: int,
    binfile: Any,
    RA1: Any,
    DEC1: Any,
    weights1: Any = None,
    RA2: Any = None,
    DEC2: Any = None,
    weights2: Any = None,
    link_in_dec: bool = True,
    link_in_ra: bool = True,
    verbose: bool = False,
    output_thetaavg: bool = False,
    fast_acos: bool = False,
    ra_refine_factor: int = 2,
    dec_refine_factor: int = 2,
    max_cells_per_dim: int = 100,
    copy_particles: bool = True,
    enable_min_sep_opt: bool = True,
    c_api_timer: bool = False,
    isa: str = "fastest",
    weight_type: str | None = None,
) -> Any:
    """``Corrfunc.mocks.DDtheta_mocks``: records of thetamin, thetamax, thetaavg, npairs, weightavg.

    Angles are degrees. With ``autocorr`` each pair counts twice, and a bin from zero holds each
    source's pair with itself. The options that tune Corrfunc's grid and instructions have nothing
    to tune here, and angles are exact with or without ``fast_acos``.
    """
    started = time.perf_counter()
    with counting(nthreads, isa, verbose):
        if not is_weighted(weight_type, weights1, None if autocorr else weights2):
            weights1 = weights2 = None
        first, second = _on_sky("1", RA1, DEC1, weights1), None
        if not autocorr:
            require_second(RA2=RA2, DEC2=DEC2)
            second = _on_sky("2", RA2, DEC2, weights2)
        has_unit = unit_of(binfile) is not None
        in_degrees = inputs.angle_setting("binfile", binfile) if has_unit else binfile
        bins = read_bins(in_degrees, None)
        found = angular_pair_counts(
            first.axes[0],
            first.axes[1],
            bins.edges,
            other_ra=second and second.axes[0],
            other_dec=second and second.axes[1],
            weights=first.weights,
            other_weights=second and second.weights,
            signed_weights=True,
            mean_separation=output_thetaavg,
            workers=nthreads,
        )
    totals = totals_of(found, bins, None if second else first)
    return with_time(records("theta", bins, totals, bool(weight_type)), started, c_api_timer)


def _on_sky(suffix: str, ra: Any, dec: Any, weights: Any) -> Catalog:
    axes = [inputs.degrees(f"RA{suffix}", ra), inputs.declinations(f"DEC{suffix}", dec)]
    return read_catalog(axes, f"weights{suffix}", weights)
