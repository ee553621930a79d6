"""Lynden-Bell's estimator of a distribution from a truncated sample."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.budget import sum_in_rounds
from fastastro._core.errors import InputError
from fastastro._core.options import fraction, whole_number
from fastastro._core.seeds import MOST_RESAMPLES, draw_seeds
from fastastro._core.units import Unit, with_unit, without_unit
from fastastro._kernels.kaplan_meier import Curves
from fastastro._kernels.truncation import RiskSets, add_resamples
from fastastro.survival import curves
from fastastro.survival.binned import BinnedDistributionResult, bin_curves
from fastastro.survival.bounds import read_bounds
from fastastro.survival.places import read_edges
from fastastro.survival.steps import StepEstimate
from fastastro.survival.truncation.risk_sets import Truncated, at_risk, one_sided, risk_sets

_ROWS_A_CHUNK = 1 << 22
_MOST_UNLINKED = 0.1


@dataclass(frozen=True, eq=False, repr=False)
class LyndenBellResult(StepEstimate):
    """The distribution of the population within ``value_range``, missing sources included.

    It answers ``cdf``, ``sf``, ``cdf_error``, ``band``, ``quantile`` and ``quantile_interval`` as
    a `KaplanMeierResult` does.

    Attributes
    ----------
    value_range : tuple
        ``(low, high)``. The estimate is of the sources in this range, and says nothing of others.
    n, n_dropped : int
        The rows inside that range, and outside it.
    n_population : float
        How many sources in that range there would be without the truncation.
    median : float
    min_at_risk : int
    confidence_level : float
    n_resamples : int
    """

    value_range: tuple[Any, Any]
    n: int
    n_dropped: int
    n_population: float
    median: Any
    min_at_risk: int
    confidence_level: float
    n_resamples: int
    _curves: Curves
    _is_negated: bool
    _unit: Unit | None

    _drawn_by = "selection.draw_lynden_bell"

    def binned(self, edges: Any) -> BinnedDistributionResult:
        """The differential estimate: the ``n`` rows, shared out as the population is.

        Its errors are the asymptotic ones (Wang, Jewell & Tsai 1986, Ann. Stat. 14, 1597).
        """
        steps, edges = self._curves, read_edges(edges, self._unit)
        survivors = np.maximum(steps.at_risk - steps.detections, 1)
        greenwood = np.cumsum(steps.detections / steps.at_risk / survivors)
        steps = steps._replace(error=steps.survival * np.sqrt(greenwood))
        binned = bin_curves(
            steps,
            edges,
            negated=self._negated,
            n=self.n,
            unit=self._unit,
            confidence_level=self.confidence_level,
        )
        low, high = map(without_unit, self.value_range)
        return replace(binned, is_bound=(edges[:-1] < low) | (edges[1:] > high))

    @property
    def _negated(self) -> bool:
        return self._is_negated

    def _columns(self) -> dict[str, Any]:
        return {
            "value": self.value,
            "n": self._at_values(self._curves.detections),
            "at_risk": self._at_values(self._curves.at_risk),
            **self._cdf_columns(),
        }


def lynden_bell(
    values: Any,
    *,
    truncation: tuple[Any, Any],
    min_at_risk: int | None = None,
    confidence_level: float = 0.95,
    n_resamples: int = 999,
    rng: Any = None,
    nan_policy: inputs.NanPolicy = "raise",
    workers: int | None = None,
) -> LyndenBellResult:
    """Estimate a distribution from a truncated sample, without a model (the C⁻ method).

    Parameters
    ----------
    values : array_like
        One value a row, of any sign: a luminosity, say, or an absolute magnitude.
    truncation : (low, high)
        The values at which each source would drop out of the sample: ``(least, None)`` for
        luminosities, and ``(None, faintest)`` for magnitudes. Only one end may vary between rows.
    min_at_risk : int, optional
        The estimate starts where this many rows could first have been seen, since a jump among
        fewer takes a large and random share of all the probability. By default it is the cube
        root of the number of rows; 1 gives the textbook estimator.
    confidence_level : float
        The level of the band, and of the intervals of quantiles.
    n_resamples : int
        The bootstrap resamples from which the errors and the band come.
    rng : int or Generator, optional
        One seed gives the same bits at any ``workers``.
    nan_policy : {"raise", "omit"}
        What NaN and infinity do. Masked rows are always dropped.
    workers : int, optional
        The number of threads; by default, the cores available.

    Returns
    -------
    LyndenBellResult

    Notes
    -----
    The values must be independent of their bounds, which `efron_petrosian_test` checks.

    References
    ----------
    Lynden-Bell 1971, MNRAS 155, 95; Woodroofe 1985, Ann. Stat. 13, 163;
    Lai & Ying 1991, Ann. Stat. 19, 417.

    Examples
    --------
    >>> lynden_bell([2, 3, 4], truncation=([0, 1, 3], None)).cdf().tolist()
    [0.5, 0.75, 1.0]
    """
    confidence_level = fraction("confidence_level", confidence_level)
    n_resamples = whole_number("n_resamples", n_resamples, least=2, most=MOST_RESAMPLES)
    column = inputs.numbers("values", values)
    bounds = read_bounds(truncation, column)
    rows = inputs.usable_rows(column, *bounds.columns, nan_policy=nan_policy)
    sample = one_sided(column, bounds, rows)
    fewest = round(len(rows) ** (1 / 3)) if min_at_risk is None else min_at_risk
    kept, start, fewest = _linked_stretch(sample, whole_number("min_at_risk", fewest))
    times, least = sample.times[kept], sample.bounds[kept]

    sets = risk_sets(times, least)
    steps = _steps(times, sets)
    _add_errors(steps, sets, n_resamples, draw_seeds(rng, 1)[0], workers)
    curves.add_band(steps, confidence_level, workers)
    steps, sign = curves.trimmed(steps), -1.0 if sample.negated else 1.0
    stop = sample.ceiling if kept.stop == len(rows) else times[-1]
    low, high = sorted([float(sign * start), float(sign * stop)])
    return LyndenBellResult(
        value_range=(with_unit(low, column.unit), with_unit(high, column.unit)),
        n=len(times),
        n_dropped=len(rows) - len(times),
        n_population=float(np.sum(np.diff(sets.entering) / steps.survival[:-1])),
        median=with_unit(curves.medians(steps, sign)[0].item(), column.unit),
        min_at_risk=fewest,
        confidence_level=confidence_level,
        n_resamples=n_resamples,
        _curves=steps,
        _is_negated=sample.negated,
        _unit=column.unit,
    )


def _linked_stretch(sample: Truncated, fewest: int) -> tuple[slice, float, int]:
    """The rows to use, the time that they start from, and how many are at risk by then.

    Where no row at risk outlasts a step the product falls to zero, and the data do not say how the
    rows on its two sides compare. The stretch between such breaks with the most rows is used.
    """
    sets = risk_sets(sample.times, sample.bounds)
    sizes, n = at_risk(sets), len(sample.times)
    breaks = np.append(0, np.flatnonzero(sizes == np.diff(sets.leaving)) + 1)
    longest = np.diff(sets.leaving[breaks]).argmax()
    first, stop = breaks[longest : longest + 2]
    unlinked = n - (sets.leaving[stop] - sets.leaving[first])
    if unlinked > max(_MOST_UNLINKED * n, round(n ** (1 / 3))) or 2 * unlinked >= n:
        place = sample.times[sets.leaving[stop if stop < len(sizes) else first] - 1]
        raise InputError(
            f"truncation splits the sample at {-place if sample.negated else place:g}: no source "
            "past that value could have been seen at it, so nothing says how the parts compare; "
            "estimate each alone, or use fit_distribution"
        )
    fewest = min(fewest, int(sizes[first:stop].max()))
    first += np.argmax(sizes[first:stop] >= fewest)
    start = sample.bounds[sets.by_bound[sets.leaving[first] + fewest - 1]]
    return slice(sets.leaving[first], sets.leaving[stop]), start, fewest


def _steps(times: np.ndarray, sets: RiskSets) -> Curves:
    """The product-limit curve, as yet without errors."""
    sizes, leaving = at_risk(sets), np.diff(sets.leaving)
    used = len(sizes) + 1
    steps = curves.empty_curves(1, used)
    steps.offsets[1] = used
    steps.time[:used] = np.append(-np.inf, times[sets.leaving[:-1]])
    steps.at_risk[:used], steps.detections[1:used] = np.append(sizes[0], sizes), leaving
    steps.survival[:used] = np.append(1, np.cumprod((sizes - leaving) / sizes))
    return steps


def _add_errors(
    steps: Curves, sets: RiskSets, n_resamples: int, key: np.uint64, workers: int | None
) -> None:
    """Give ``steps`` the squared relative errors of the bootstrap. No resample is stored."""
    inner = slice(1, steps.offsets[1] - 1)
    survival = steps.survival[inner]

    def resample(start: int, stop: int) -> tuple[int, np.ndarray]:
        sums = np.zeros((2, len(survival)))
        add_resamples(sets, survival, key, start, stop, sums)
        return stop, sums

    size = max(_ROWS_A_CHUNK // len(sets.by_bound), 1)
    total, squares = sum_in_rounds(resample, n_resamples, size, workers, "resampling")
    variance = (squares - total**2 / n_resamples) / (n_resamples - 1)
    steps.error[inner] = np.maximum(variance, 0) / survival / survival
