"""Efron and Petrosian's test of independence in a truncated sample."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import log_ndtr

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.options import one_of
from fastastro._core.parallel import run_chunks, spans
from fastastro._core.results import PlottableResult
from fastastro._core.units import with_unit
from fastastro._kernels.truncation import RankCounts, add_ranks
from fastastro.survival.bounds import read_bounds
from fastastro.survival.truncation.risk_sets import one_sided, risk_sets

_STEPS_A_CHUNK = 1 << 18
_MOST_DRAWN = 3000


@dataclass(frozen=True, eq=False, repr=False)
class EfronPetrosianResult(PlottableResult):
    """Whether values depend on a covariate, once the truncation is allowed for.

    Attributes
    ----------
    statistic : float
        Efron and Petrosian's τ, which is standard normal under independence, and positive if the
        values rise with the covariate.
    pvalue, log_pvalue : float
        The second stays finite when the first underflows.
    alternative : str
    coefficient : float
        Kendall's coefficient over the comparable pairs, from -1 to 1.
    n, n_pairs : int
        The rows used, and the pairs in which each could have been seen with the other's value.
    """

    statistic: float
    pvalue: float
    log_pvalue: float
    alternative: str
    coefficient: float
    n: int
    n_pairs: int
    _drawn: tuple[Any, Any, Any]  # the covariate, value and bound of some rows

    _drawn_by = "selection.draw_efron_petrosian"

    def _columns(self) -> dict[str, Any]:
        return self._named("statistic", "pvalue", "log_pvalue", "coefficient", "n", "n_pairs")


def efron_petrosian_test(
    values: Any,
    covariate: Any = None,
    *,
    truncation: tuple[Any, Any],
    alternative: str = "two-sided",
    nan_policy: inputs.NanPolicy = "raise",
) -> EfronPetrosianResult:
    """Test whether luminosity is independent of distance in a flux-limited sample, or the like.

    Parameters
    ----------
    values : array_like
        One value a row, of any sign: a luminosity, say, or an absolute magnitude.
    covariate : array_like, optional
        What the values may depend on, such as redshift. By default, their own bounds.
    truncation : (low, high)
        The values at which each source would drop out of the sample: ``(least, None)`` for
        luminosities, and ``(None, faintest)`` for magnitudes. Only one end may vary between rows.
    alternative : {"two-sided", "greater", "less"}
        ``"greater"`` is that the values rise with the covariate.
    nan_policy : {"raise", "omit"}
        What NaN and infinity do. Masked rows are always dropped.

    Returns
    -------
    EfronPetrosianResult

    References
    ----------
    Efron & Petrosian 1992, ApJ 399, 345; Tsai 1990, Biometrika 77, 169.

    Examples
    --------
    >>> efron_petrosian_test([2, 3, 4, 5], truncation=([0, 1, 2, 4], None)).coefficient
    1.0
    """
    one_of("alternative", alternative, ("two-sided", "greater", "less"))
    column, other = (
        inputs.numbers("values", values),
        inputs.optional(inputs.numbers, "covariate", covariate),
    )
    bounds = read_bounds(truncation, column)
    rows = inputs.usable_rows(column, other, *bounds.columns, nan_policy=nan_policy)
    sample = one_sided(column, bounds, rows)
    sign = -1.0 if sample.negated else 1.0
    against = sign * sample.bounds if other is None else rows.take(other)[sample.order]

    score, variance, pairs = _rank_sums(sample.times, sample.bounds, against)
    if variance <= 0:
        raise InputError(
            "no two comparable rows differ in both their values and their covariate, so there is "
            "nothing to test; give a covariate that varies, and check truncation"
        )
    z = float(sign * score / np.sqrt(variance))
    tails = {
        "greater": log_ndtr(-z),
        "less": log_ndtr(z),
        "two-sided": np.log(2) + log_ndtr(-abs(z)),
    }
    some = slice(None, None, len(rows) // _MOST_DRAWN + 1)
    return EfronPetrosianResult(
        statistic=z,
        pvalue=float(np.exp(tails[alternative])),
        log_pvalue=float(tails[alternative]),
        alternative=alternative,
        coefficient=sign * score / pairs,
        n=len(rows),
        n_pairs=round(pairs),
        _drawn=(
            with_unit(against[some].copy(), (other or column).unit),
            with_unit(sign * sample.times[some], column.unit),
            sign * sample.bounds[some],
        ),
    )


def _rank_sums(times: np.ndarray, bounds: np.ndarray, covariate: np.ndarray) -> list[float]:
    """The concordant less the discordant pairs, the variance of that, and all comparable pairs."""
    sets = risk_sets(times, bounds)
    distinct, ranks = np.unique(covariate, return_inverse=True)
    plain, tree = np.zeros((2, len(distinct)), np.int64)
    counts = RankCounts(plain, tree, np.zeros(4))
    chunks = spans(len(sets.leaving) - 1, _STEPS_A_CHUNK)
    run_chunks(lambda span: add_ranks(sets, ranks, counts, *span), chunks, 1)  # each needs the last
    return counts.sums[:3].tolist() if len(distinct) > 1 else [0.0, 0.0, 0.0]
