"""The two-point correlation function along and across the line of sight."""

from typing import Any

from fastastro._core import inputs
from fastastro._core.inputs import Column, NanPolicy
from fastastro._core.options import one_of
from fastastro._core.units import unit_of
from fastastro.spatial.comoving import comoving_sample
from fastastro.spatial.correlation.estimate import Method, correlate
from fastastro.spatial.correlation.resampling import Resampling
from fastastro.spatial.correlation.results import RedshiftSpaceCorrelation
from fastastro.spatial.correlation.survey import (
    Given,
    Survey,
    in_space,
    read_survey,
    require_randoms,
)
from fastastro.spatial.counting import PairCounter
from fastastro.spatial.plane import FROM_OBSERVER, read_plane
from fastastro.spatial.samples import Edges, Sample, periods


def redshift_space_two_point(
    points: Any,
    edges: Any,
    *,
    line_of_sight: str,
    mu_edges: Any = None,
    pi_edges: Any = None,
    randoms: Any = None,
    boxsize: Any = None,
    others: Any = None,
    other_randoms: Any = None,
    estimator: str = "landy-szalay",
    weights: Any = None,
    random_weights: Any = None,
    other_weights: Any = None,
    other_random_weights: Any = None,
    patches: Any = None,
    random_patches: Any = None,
    other_patches: Any = None,
    other_random_patches: Any = None,
    resampling: str = "jackknife",
    n_resamples: int = 999,
    rng: Any = None,
    random_splits: int = 1,
    random_pairs: Any = None,
    mean_separation: bool = False,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    client: Any = None,
) -> RedshiftSpaceCorrelation:
    """ξ(s, μ) with its multipoles, or ξ(rp, π) with wp(rp), from Cartesian positions.

    Parameters
    ----------
    points, edges, line_of_sight, mu_edges, pi_edges
        As in `redshift_space_pair_counts`.
    randoms, boxsize, others, other_randoms
        As in `two_point`.
    weights, random_weights, other_weights, other_random_weights
        As in `two_point`.
    patches, random_patches, other_patches, other_random_patches
        As in `two_point`. With an observer, a number of patches is made on that observer's sky.
    estimator, resampling, n_resamples, rng, random_splits, random_pairs, mean_separation
        As in `two_point`.
    nan_policy, workers, client
        As in `two_point`.

    Returns
    -------
    RedshiftSpaceCorrelation

    References
    ----------
    Hamilton 1992, ApJ 385, L5, for multipoles. Davis & Peebles 1983, ApJ 267, 465, for wp.
    """
    scheme = Resampling(resampling, n_resamples, rng)
    method = Method(estimator, mean_separation, random_splits, random_pairs, scheme).checked()
    positions = inputs.points("points", points, dimensions=(3,))
    sides = periods(boxsize, positions)
    bins, plane = read_plane((edges, mu_edges, pi_edges), line_of_sight, positions.unit, sides)
    given = [
        Given((points, weights), patches),
        Given((randoms, random_weights), random_patches),
        Given((others, other_weights), other_patches),
        Given((other_randoms, other_random_weights), other_random_patches),
    ]
    read = in_space(positions, sides, nan_policy)
    survey = read_survey(read, given, line_of_sight in FROM_OBSERVER, workers)
    counter = PairCounter(bins.distances**2, sides, workers, client, plane=plane)
    return _result(survey, bins, counter, method)


def sky_two_point(
    ra: Any,
    dec: Any,
    redshift: Any,
    edges: Any,
    *,
    random_ra: Any,
    random_dec: Any,
    random_redshift: Any,
    mu_edges: Any = None,
    pi_edges: Any = None,
    cosmology: Any = None,
    line_of_sight: str = "midpoint",
    other_ra: Any = None,
    other_dec: Any = None,
    other_redshift: Any = None,
    other_random_ra: Any = None,
    other_random_dec: Any = None,
    other_random_redshift: Any = None,
    estimator: str = "landy-szalay",
    weights: Any = None,
    random_weights: Any = None,
    other_weights: Any = None,
    other_random_weights: Any = None,
    patches: Any = None,
    random_patches: Any = None,
    other_patches: Any = None,
    other_random_patches: Any = None,
    resampling: str = "jackknife",
    n_resamples: int = 999,
    rng: Any = None,
    random_splits: int = 1,
    random_pairs: Any = None,
    mean_separation: bool = False,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    client: Any = None,
) -> RedshiftSpaceCorrelation:
    """ξ(s, μ) with its multipoles, or ξ(rp, π) with wp(rp), of a redshift survey.

    Parameters
    ----------
    ra, dec, redshift : array_like
        Positions on the sky, with plain angles in degrees, and redshifts.
    edges : array_like
        Increasing comoving values of s with ``mu_edges``, or of rp with ``pi_edges``. Plain numbers
        are Mpc. For Mpc/h, give them the unit ``u.Mpc / astropy.cosmology.units.littleh``.
    random_ra, random_dec, random_redshift : array_like
        Unclustered positions that follow the survey's footprint and radial selection.
    mu_edges, pi_edges : array_like
        As in `redshift_space_pair_counts`; give one. Plain ones are in the unit of ``edges``.
    cosmology : astropy.cosmology.FLRW, optional
        By default ``Planck18``. It must be flat, to 0.1% of a separation at these redshifts.
    line_of_sight : {"midpoint", "bisector"}
        The direction to the middle of each pair, or the one that halves the angle that it spans.
    other_ra, other_dec, other_redshift, other_random_ra, other_random_dec, other_random_redshift
        A second catalog to cross-correlate with, and its randoms.
    weights, random_weights, other_weights, other_random_weights
        As in `two_point`.
    patches, random_patches, other_patches, other_random_patches
        As in `two_point`. A number of patches is made as by `sky_patches`.
    estimator, resampling, n_resamples, rng, random_splits, random_pairs, mean_separation
        As in `two_point`.
    nan_policy, workers, client
        As in `two_point`.

    Returns
    -------
    RedshiftSpaceCorrelation

    References
    ----------
    Fisher et al. 1994, MNRAS 266, 50.
    """
    scheme = Resampling(resampling, n_resamples, rng)
    method = Method(estimator, mean_separation, random_splits, random_pairs, scheme).checked()
    one_of("line_of_sight", line_of_sight, FROM_OBSERVER)
    unit = unit_of(edges)
    bins, plane = read_plane((edges, mu_edges, pi_edges), line_of_sight, unit, None)
    require_randoms(random_ra)

    def read(prefix: str, columns: tuple, labels: Column | None) -> Sample:
        return comoving_sample(prefix, columns, labels, (cosmology, unit), nan_policy, workers)

    given = [
        Given((ra, dec, redshift, weights), patches),
        Given((random_ra, random_dec, random_redshift, random_weights), random_patches),
        Given((other_ra, other_dec, other_redshift, other_weights), other_patches),
        Given(
            (other_random_ra, other_random_dec, other_random_redshift, other_random_weights),
            other_random_patches,
        ),
    ]
    survey = read_survey(read, given, True, workers)
    counter = PairCounter(bins.distances**2, None, workers, client, plane=plane)
    return _result(survey, bins, counter, method)


def _result(
    survey: Survey, bins: Edges, counter: PairCounter, method: Method
) -> RedshiftSpaceCorrelation:
    assert counter.plane is not None
    mu_edges, pi_edges = counter.plane.shown
    return RedshiftSpaceCorrelation(
        edges=bins.shown,
        mu_edges=mu_edges,
        pi_edges=pi_edges,
        line_of_sight=counter.plane.line_of_sight,
        **correlate(survey, bins, counter, method),
    )
