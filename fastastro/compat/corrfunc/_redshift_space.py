"""What the counters in two directions share: their second bins, and their records."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.options import positive, whole_number
from fastastro._core.units import Unit
from fastastro.compat.corrfunc._arguments import Bins, Catalog
from fastastro.compat.corrfunc._records import Totals, as_records, averages, totals_of
from fastastro.spatial.redshift_pairs import RedshiftSpacePairCounts, redshift_space_pair_counts
from fastastro.spatial.samples import MOST_BINS, lengths

_UNDER_ONE, _OVER_ZERO = np.nextafter(1, 0), 1e-150


class Pairs(NamedTuple):
    """One catalog or two, and how they are to be counted."""

    first: Catalog
    second: Catalog | None
    line_of_sight: str
    boxsize: Any
    mean_separation: bool
    nthreads: int

    def by_mu(self, bins: Bins, mu_max: Any, nmu_bins: Any) -> tuple[Totals, np.ndarray]:
        """The totals, and the top of each bin of μ."""
        if not isinstance(mu_max, Real):
            raise TypeError(f"mu_max must be one number; got {mu_max!r}")
        if not 0 < float(mu_max) <= 1:
            raise InputError(f"mu_max must be a cosine above 0 and at most 1; got {mu_max}")
        mu_edges = _evenly(float(mu_max), whole_number("nmu_bins", nmu_bins, most=MOST_BINS))
        # Corrfunc leaves out the pairs with μ = 1, and the coincident ones, which have no μ.
        found = self.in_bins(
            np.maximum(bins.edges, _OVER_ZERO), mu_edges=np.minimum(mu_edges, _UNDER_ONE)
        )
        return self._totals(found, bins), mu_edges[1:]

    def by_pi(self, bins: Bins, pimax: Any, unit: Unit | None) -> tuple[Totals, np.ndarray]:
        """The totals, and the top of each bin of π. There are ``int(pimax)`` of those."""
        top = read_pimax(pimax, unit)
        if not 1 <= top < MOST_BINS + 1:
            raise InputError(
                f"pimax must be from 1 to {MOST_BINS:,}, since it is also the number of bins of π; "
                f"got {top}. Use another unit of length"
            )
        pi_edges = _evenly(top, int(top))
        return self._totals(self.in_bins(bins.edges, pi_edges=pi_edges), bins), pi_edges[1:]

    def in_bins(self, edges: np.ndarray, **second_edges: Any) -> RedshiftSpacePairCounts:
        """The native count."""
        first, second = self.first, self.second
        return redshift_space_pair_counts(
            np.column_stack(first.axes),
            edges,
            line_of_sight=self.line_of_sight,
            others=second and np.column_stack(second.axes),
            weights=first.weights,
            other_weights=second and second.weights,
            signed_weights=True,
            boxsize=self.boxsize,
            mean_separation=self.mean_separation,
            workers=self.nthreads,
            **second_edges,
        )

    def _totals(self, found: RedshiftSpacePairCounts, bins: Bins) -> Totals:
        return totals_of(found, bins, None if self.second else self.first, weigh_self=False)


def read_pimax(pimax: Any, unit: Unit | None) -> float:
    """The greatest separation along the line of sight."""
    return positive("pimax", lengths("pimax", pimax, unit)[()])


def grid_records(
    names: tuple[str, ...], bins: Bins, totals: Totals, tops: np.ndarray, weighted: bool
) -> np.ndarray:
    """A record for each bin of s or rp, and within it for each of the ``tops`` of μ or π."""
    separation, weight = averages(totals, weighted)
    columns = (bins.low[:, np.newaxis], bins.high[:, np.newaxis], separation, tops)
    named = dict(zip(names, columns), npairs=totals.npairs, weightavg=weight)
    return as_records(named).ravel()


def _evenly(top: float, n_bins: int) -> np.ndarray:
    edges = np.arange(n_bins + 1) * (top / n_bins)
    edges[-1] = top
    return edges
