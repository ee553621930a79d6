"""The two-point correlation function, in space or on the sky."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import one_of
from fastastro._core.results import PlottableResult
from fastastro._kernels.pairs.job import WEIGHTS
from fastastro.spatial.counting import PairCounter, Pairing, weight_of_all_pairs
from fastastro.spatial.samples import (
    Edges,
    Sample,
    periods,
    points_like,
    read_weights,
    sky_edges,
    sky_sample,
    space_edges,
    space_sample,
)


class _Estimator(NamedTuple):
    formula: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    uses: tuple[str, ...]  # the counts with randoms that it needs ...
    undefined_without: tuple[str, ...]  # ... and those that a bin cannot do without


_ESTIMATORS = {
    "landy-szalay": _Estimator(lambda dd, dr, rr: (dd - 2 * dr) / rr + 1, ("dr", "rr"), ("rr",)),
    "hamilton": _Estimator(lambda dd, dr, rr: dd / dr * rr / dr - 1, ("dr", "rr"), ("dr", "rr")),
    "davis-peebles": _Estimator(lambda dd, dr, rr: dd / dr - 1, ("dr",), ("dr",)),
    "natural": _Estimator(lambda dd, dr, rr: dd / rr - 1, ("rr",), ("rr",)),
}


@dataclass(frozen=True, eq=False, repr=False)
class CorrelationFunction(PlottableResult):
    """The excess of pairs over a random catalog, in bins of separation.

    Attributes
    ----------
    edges : ndarray or Quantity
        Bin ``k`` holds the separations from ``edges[k]`` up to, but not including, the next edge.
    xi : ndarray
        ξ(r), or w(θ) on the sky. NaN in a bin with no random pair to compare with.
    dd, dr, rr : ndarray
        The weighted fraction of all data-data, data-random and random-random pairs that is in each
        bin. One that the estimator does not use is not counted, and is NaN.
    estimator : str
        The formula that made ``xi`` from them.
    angular : bool
        Whether the separations are angles on the sky.
    """

    edges: Any
    xi: np.ndarray
    dd: np.ndarray
    dr: np.ndarray
    rr: np.ndarray
    estimator: str
    angular: bool = field(repr=False)

    _drawn_by = "spatial.draw_correlation"

    def _columns(self) -> dict[str, Any]:
        low, high = self.edges[:-1], self.edges[1:]
        return {
            "low": low,
            "high": high,
            "xi": self.xi,
            "dd": self.dd,
            "dr": self.dr,
            "rr": self.rr,
        }


def two_point(
    points: Any,
    edges: Any,
    *,
    randoms: Any = None,
    boxsize: Any = None,
    estimator: str = "landy-szalay",
    weights: Any = None,
    random_weights: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    client: Any = None,
) -> CorrelationFunction:
    """The two-point correlation function ξ(r), from exact pair counts.

    Parameters
    ----------
    points : array_like, shape (n, 2) or (n, 3)
        Cartesian positions.
    edges : array_like
        Increasing separations, from zero or above. Bins are ``[low, high)``.
    randoms : array_like, optional
        Unclustered points that follow the survey's geometry and selection.
    boxsize : float or array_like, optional
        The side of a periodic box, or one for each axis. Without ``randoms``, the points are
        compared with a uniform filling of the box, whose counts are known exactly.
    estimator : {"landy-szalay", "hamilton", "davis-peebles", "natural"}
        ``(DD - 2 DR + RR) / RR``, ``DD RR / DR² - 1``, ``DD / DR - 1`` or ``DD / RR - 1``.
    weights, random_weights : array_like, optional
        One weight a row, on any scale. A weight of zero is the same as deleting the row.
    nan_policy : {"raise", "omit"}
        Whether a row with NaN or infinity is an error or is dropped.
    workers : int, optional
        The number of threads, which does not change the result. By default, all cores.
    client : distributed.Client, optional
        Count on this Dask cluster, with the same result. The trees are still built here.

    Returns
    -------
    CorrelationFunction

    References
    ----------
    Landy & Szalay 1993, ApJ 412, 64. Hamilton 1993, ApJ 417, 19. Davis & Peebles 1983, ApJ 267,
    465. Peebles & Hauser 1974, ApJS 28, 19.
    """
    one_of("estimator", estimator, _ESTIMATORS)
    positions = inputs.points("points", points, dimensions=(2, 3))
    sides = periods(boxsize, positions)
    bins = space_edges(edges, positions.unit, sides)
    given = read_weights("weights", weights)
    data = space_sample(positions, given, sides, nan_policy)
    counter = PairCounter(bins.distances**2, sides, workers, client)
    if randoms is not None:
        given = read_weights("random_weights", random_weights)
        random = space_sample(points_like(positions, "randoms", randoms), given, sides, nan_policy)
        return _against_randoms(data, random, bins, counter, estimator)
    if random_weights is not None:
        raise InputError("random_weights is given without randoms; give both, or use weights")
    if sides is not None and sides.max() == np.inf:
        raise InputError("boxsize leaves an axis open; give randoms that fill the volume")
    if sides is None:
        raise InputError(
            "randoms and boxsize are both missing; give randoms that fill the survey's volume, "
            "or the boxsize of a periodic box"
        )
    dd = _fractions(counter, dd=(_contributing(data), None))["dd"]
    uniform = shell_fractions(bins.distances, sides)
    return _estimate(bins, estimator, dd=dd, dr=uniform, rr=uniform.copy())


def angular_two_point(
    ra: Any,
    dec: Any,
    edges: Any,
    *,
    random_ra: Any,
    random_dec: Any,
    estimator: str = "landy-szalay",
    weights: Any = None,
    random_weights: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    client: Any = None,
) -> CorrelationFunction:
    """The angular correlation function w(θ), from exact pair counts.

    Parameters
    ----------
    ra, dec : array_like
        Positions on the sky. Plain numbers are degrees, and ``ra`` may be in any range.
    edges : array_like
        Increasing angles, from zero or above to at most 180°. Bins are ``[low, high)``.
    random_ra, random_dec : array_like
        Unclustered positions that follow the survey's footprint and completeness.
    estimator, weights, random_weights, nan_policy, workers, client
        As in `two_point`.

    Returns
    -------
    CorrelationFunction
        With w(θ) in ``xi``.

    References
    ----------
    Landy & Szalay 1993, ApJ 412, 64.
    """
    one_of("estimator", estimator, _ESTIMATORS)
    bins = sky_edges(edges, ra)
    data = sky_sample("", (ra, dec, weights), nan_policy, workers)
    random = sky_sample("random_", (random_ra, random_dec, random_weights), nan_policy, workers)
    counter = PairCounter(bins.distances**2, None, workers, client)
    return _against_randoms(data, random, bins, counter, estimator)


def _against_randoms(
    data: Sample, random: Sample, bins: Edges, counter: PairCounter, estimator: str
) -> CorrelationFunction:
    d, r = _contributing(data), _contributing(random)
    with_randoms = {"dr": (d, r), "rr": (r, None)}
    used = {name: with_randoms[name] for name in _ESTIMATORS[estimator].uses}
    unused = {name: np.full(len(bins.distances) - 1, np.nan) for name in with_randoms}
    return _estimate(bins, estimator, **unused | _fractions(counter, dd=(d, None), **used))


def _contributing(sample: Sample) -> Sample:
    """The rows that have any weight, with the weights scaled so that no product overflows."""
    points, weights = sample.points, sample.weights
    if weights is not None and not weights.all():
        points, weights = points[weights > 0], weights[weights > 0]
    if len(points) < 2:
        raise InputError(
            f"{sample.name} has {len(points)} usable rows with a weight above zero; "
            "a correlation function needs at least 2"
        )
    scaled = None if weights is None else weights / weights.max()
    return sample._replace(points=points, weights=scaled)


def _fractions(counter: PairCounter, **pairings: Pairing) -> dict[str, np.ndarray]:
    found = counter.pairs_of_each(
        {f"{name.upper()} pairs": each for name, each in pairings.items()}
    )
    return {
        name: sums[WEIGHTS] / weight_of_all_pairs(*pairing)
        for (name, pairing), (_, sums) in zip(pairings.items(), found.values())
    }


def shell_fractions(edges: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """The share of a box that each bin's ring or shell fills, factored so that none cancels."""
    width = np.diff(edges) / sides[0]
    low, high = edges[:-1] / sides[0], edges[1:] / sides[0]
    volume = np.prod(sides / sides[0])
    if len(sides) == 2:
        return np.pi * width * (low + high) / volume
    return 4 / 3 * np.pi * width * (low * low + low * high + high * high) / volume


def _estimate(bins: Edges, name: str, **fractions: np.ndarray) -> CorrelationFunction:
    estimator = _ESTIMATORS[name]
    defined = np.all([fractions[each] > 0 for each in estimator.undefined_without], axis=0)
    dd, dr, rr = (fractions[each] for each in ("dd", "dr", "rr"))
    xi = np.full_like(dd, np.nan)
    xi[defined] = estimator.formula(dd[defined], dr[defined], rr[defined])
    return CorrelationFunction(bins.shown, xi, dd, dr, rr, name, bins.angular)
