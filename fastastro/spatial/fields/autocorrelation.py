"""Global tests of spatial autocorrelation: Moran's I and Geary's c."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from fastastro._core.inputs import NanPolicy
from fastastro._core.parallel import run_chunks, spans
from fastastro._core.results import PlottableResult
from fastastro._core.seeds import draw_seeds
from fastastro.spatial.fields import null
from fastastro.spatial.fields.neighbors import Linked, link

_VALUES_A_CHUNK = 2**19


@dataclass(frozen=True, eq=False, repr=False)
class SpatialAutocorrelation(PlottableResult):
    """A test of whether neighbours have similar values.

    Attributes
    ----------
    statistic : float
        Moran's I, which is high if they do, or Geary's c, which is then low.
    expected, variance : float
        Its exact mean and variance over all permutations of the values.
    zscore : float
        Its departure from the mean in standard deviations: positive if neighbours are similar.
    pvalue, log_pvalue : float
        The p-value and its natural log.
    method : {"moran", "geary"}
    n : int
        The number of rows used.
    """

    statistic: float
    expected: float
    variance: float
    zscore: float
    pvalue: float
    log_pvalue: float
    method: str
    n: int
    _scores_and_lags: np.ndarray

    _drawn_by = "fields.draw_autocorrelation"

    def _columns(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)[:-1]}


def morans_i(
    values: Any,
    points: Any = None,
    *,
    ra: Any = None,
    dec: Any = None,
    neighbors: Any = 8,
    alternative: str = "two-sided",
    n_resamples: int = 999,
    rng: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> SpatialAutocorrelation:
    """Test whether a value is correlated with its neighbours', by Moran's I.

    Parameters
    ----------
    values, points, ra, dec, nan_policy, workers
        As in `variogram`.
    neighbors : int or matrix
        Each row's nearest so many weigh ``1 / neighbors`` each, and any that tie for the last
        places share them. Or an ``(n, n)`` matrix of weights, dense or sparse, used as it is.
    alternative : {"two-sided", "greater", "less"}
        "greater" is that neighbours are similar, and "less" that they differ.
    n_resamples : int
        The number of permutations for the p-value. With 0 it comes from ``zscore`` and the normal
        distribution, which is quicker and reaches further, but is too small for skewed values.
    rng : int or Generator, optional
        The seed of the permutations.

    Returns
    -------
    SpatialAutocorrelation

    References
    ----------
    Moran 1950, Biometrika, 37, 17; Cliff & Ord 1981, Spatial Processes.
    """
    n_resamples = null.check_test(alternative, n_resamples)
    linked = link(values, (points, ra, dec), neighbors, nan_policy, workers)
    return _test("moran", linked, alternative, n_resamples, rng, workers)


def gearys_c(
    values: Any,
    points: Any = None,
    *,
    ra: Any = None,
    dec: Any = None,
    neighbors: Any = 8,
    alternative: str = "two-sided",
    n_resamples: int = 999,
    rng: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> SpatialAutocorrelation:
    """Test whether neighbours differ less than other pairs do, by Geary's c.

    Parameters
    ----------
    values, points, ra, dec, neighbors, alternative, n_resamples, rng, nan_policy, workers
        As in `morans_i`. "greater" is again that neighbours are similar, which makes c less than 1.

    Returns
    -------
    SpatialAutocorrelation

    References
    ----------
    Geary 1954, The Incorporated Statistician, 5, 115; Cliff & Ord 1981, Spatial Processes.
    """
    n_resamples = null.check_test(alternative, n_resamples)
    linked = link(values, (points, ra, dec), neighbors, nan_policy, workers)
    return _test("geary", linked, alternative, n_resamples, rng, workers)


def _test(
    method: str, linked: Linked, alternative: str, n_resamples: int, rng: Any, workers: int | None
) -> SpatialAutocorrelation:
    scores, weights, n = linked.scores, linked.weights / linked.weights.sum(), len(linked.scores)
    degrees = weights.sum(axis=0) + weights.sum(axis=1)
    sums = null.WeightSums(1.0, ((weights + weights.T).data ** 2).sum() / 2, (degrees**2).sum())

    def similarity(shuffles: np.ndarray) -> np.ndarray:
        """I, or but for a factor -c, of each column."""
        products = np.einsum("ij,ij->j", shuffles, weights @ shuffles)
        if method == "geary":
            products -= np.einsum("i,ij,ij->j", degrees, shuffles, shuffles) / 2
        return products

    observed = similarity(scores[:, np.newaxis])[0]
    if method == "moran":
        statistic, expected, variance = observed, -1 / (n - 1), null.moran_variance(sums, scores)
        zscore = null.zscores(statistic - expected, variance)
    else:  # from the differences, since `observed` cancels for a smooth field
        pairs = weights.tocoo()
        squares = (pairs.data * (scores[pairs.row] - scores[pairs.col]) ** 2).sum()
        statistic, expected = squares * (n - 1) / (2 * n), 1.0
        variance = null.geary_variance(sums, scores)
        zscore = null.zscores(expected - statistic, variance)
    if n_resamples:
        excess = _permute(similarity, scores, n_resamples, rng, workers) - observed
        reaching = np.sum([excess >= -null.TIE, excess <= null.TIE], axis=1)
        log_p = null.log_permutation_pvalue(reaching, n_resamples, alternative)
    else:
        log_p = null.log_normal_pvalue(zscore, alternative)
    return SpatialAutocorrelation(
        float(statistic),
        expected,
        float(variance),
        float(zscore),
        float(np.exp(log_p)),
        float(log_p),
        method,
        n,
        np.stack([scores, n * (weights @ scores)]),
    )


def _permute(
    statistic: Callable[[np.ndarray], np.ndarray],
    scores: np.ndarray,
    n_resamples: int,
    rng: Any,
    workers: int | None,
) -> np.ndarray:
    seed = int(draw_seeds(rng, 1)[0])

    def shuffle(span: tuple[int, int]) -> np.ndarray:
        copies = np.tile(scores, (span[1] - span[0], 1))
        np.random.default_rng([seed, span[0]]).permuted(copies, axis=1, out=copies)
        return statistic(np.ascontiguousarray(copies.T))

    chunks = spans(n_resamples, _VALUES_A_CHUNK // len(scores) + 1)
    return np.concatenate(run_chunks(shuffle, chunks, workers, "Permuting"))
