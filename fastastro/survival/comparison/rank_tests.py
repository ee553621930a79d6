"""The log-rank test and the generalised Wilcoxon tests."""

import math
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.groups import grouped_rows
from fastastro._core.options import one_of, whole_number
from fastastro._core.parallel import thread_count
from fastastro._core.seeds import MOST_RESAMPLES, draw_seeds
from fastastro._core.tails import log_chi_square_tail
from fastastro._kernels.ranks import logrank
from fastastro._kernels.ranks.logrank import Sums, Weight
from fastastro.survival.comparison.null import Shuffler
from fastastro.survival.comparison.ordering import in_order
from fastastro.survival.comparison.result import SurvivalTestResult
from fastastro.survival.comparison.variances import permutation_covariance, prentice_covariance
from fastastro.survival.pvalues import log_share_beyond
from fastastro.survival.variables import Argument, Variable

_WEIGHTS = {
    "logrank": Weight(logrank.LOGRANK),
    "gehan": Weight(logrank.GEHAN),
    "gehan-permutation": Weight(logrank.GEHAN),
    "peto-peto": Weight(logrank.FLEMING_HARRINGTON, 1.0),
    "peto-prentice": Weight(logrank.PRENTICE),
    "fleming-harrington": Weight(logrank.FLEMING_HARRINGTON, 1.0),
}
_PVALUE_METHODS = ("auto", "permutation", "imputation", "asymptotic")
_ENOUGH = 100  # expected detections in every group, from which the chi-square law holds
_MOST_GROUPS = 100


def survival_test(
    values: Any,
    groups: Any,
    *,
    upper_limit: Any = None,
    lower_limit: Any = None,
    method: str = "logrank",
    powers: tuple[float, float] | None = None,
    pvalue_method: str = "auto",
    n_resamples: int = 9999,
    rng: Any = None,
    nan_policy: inputs.NanPolicy = "raise",
    workers: int | None = None,
) -> SurvivalTestResult:
    """Test whether two or more samples with limits come from one distribution.

    Parameters
    ----------
    values : array_like
        One value a row, of any sign: the measurement of a detection, or else the limit.
    groups : array_like
        The sample that each row belongs to: 2 to 100 distinct labels.
    upper_limit, lower_limit : array_like of bool, optional
        True where the true value lies below, or above, the one given. Only one of the two may
        flag any row.
    method : str
        ``"logrank"``, ``"gehan"`` (hypergeometric variance), ``"gehan-permutation"``,
        ``"peto-peto"``, ``"peto-prentice"`` or ``"fleming-harrington"``.
    powers : (float, float), optional
        Fleming and Harrington's ρ and γ, by default ``(1, 0)``. With upper limits a value x has
        the weight ``cdf(x)**ρ * (1 - cdf(x))**γ``; with lower limits, ρ and γ change places.
    pvalue_method : {"auto", "permutation", "imputation", "asymptotic"}
        ``"permutation"`` shuffles the labels, through every labelling if there are few.
        ``"imputation"`` shuffles the true values, so that each group keeps its own limits.
        ``"auto"`` takes the hypergeometric variance if each group expects 100 detections; else
        every labelling, if there are few and the groups' limits look alike; else imputation.
    n_resamples : int
        The random permutations to draw.
    rng : int or numpy.random.Generator, optional
        The seed. It gives the same result for any order of the rows and any ``workers``.
    nan_policy : {"raise", "omit"}
        What NaN and infinity do. Masked rows are always dropped.
    workers : int, optional
        The number of threads; by default, the cores available.

    Returns
    -------
    SurvivalTestResult

    Notes
    -----
    The groups may have different limits, but within a group the limits must be independent of the
    true values. Each permutation is scaled by its own hypergeometric variance (Neuhaus 1993).

    References
    ----------
    Feigelson & Nelson 1985, ApJ 293, 192; Latta 1981, JASA 76, 713; Harrington & Fleming 1982,
    Biometrika 69, 553; Neuhaus 1993, Ann. Stat. 21, 1760; Heinze, Gnant & Schemper 2003,
    Biometrics 59, 1151.

    Examples
    --------
    >>> test = survival_test([1, 2, 3, 4, 5, 6], list("aaabbb"), upper_limit=[1, 0, 0, 0, 0, 0])
    >>> test.larger, round(test.pvalue, 3)
    ('b', 0.1)
    """
    weight = _weight(method, powers)
    one_of("pvalue_method", pvalue_method, _PVALUE_METHODS)
    n_resamples = whole_number("n_resamples", n_resamples, most=MOST_RESAMPLES)
    workers = thread_count(workers)
    (key,) = draw_seeds(rng, 1)
    given = Argument.of(inputs.numbers("values", values), upper_limit, lower_limit)
    variable, labels, sizes = _read(given, inputs.labels("groups", groups), nan_policy)
    sample, n_limits = in_order(variable, sizes, workers)

    sums, dof = Sums.empty(len(labels)), len(labels) - 1
    squares = logrank.add_up(sample, weight, sums)
    _refuse_incomparable(labels, sums.covariance)
    covariance = sums.covariance
    if method in ("gehan-permutation", "peto-peto"):
        covariance = permutation_covariance(sizes, squares)
    elif method == "peto-prentice":
        covariance = prentice_covariance(sample, covariance)
    z = -variable.sign * sums.score / np.sqrt(covariance.diagonal()) + 0.0
    chi_square = _chi_square(sums.score, covariance)
    log_pvalue = log_asymptotic = log_chi_square_tail(chi_square, dof)

    studentised, null = _chi_square(sums.score, sums.covariance), np.empty(0)
    if pvalue_method == "auto" and sums.expected.min() >= _ENOUGH:
        pvalue_method, log_pvalue = "hypergeometric", log_chi_square_tail(studentised, dof)
    elif pvalue_method != "asymptotic":
        shuffler = Shuffler.of(sample, weight, workers)
        pvalue_method, null = _permute(shuffler, sums.expected, pvalue_method, n_resamples, key)
        log_pvalue = log_share_beyond(null, studentised, pvalue_method == "exact")

    return SurvivalTestResult(
        method=method,
        statistic=float(z[1]) if dof == 1 else chi_square,
        pvalue=math.exp(log_pvalue),
        log_pvalue=log_pvalue,
        pvalue_method=pvalue_method,
        asymptotic_pvalue=math.exp(log_asymptotic),
        larger=labels.tolist()[z.argmax()] if z.max() > 1e-9 else None,
        chi_square=chi_square,
        dof=dof,
        group=labels,
        n=sizes,
        n_limits=n_limits,
        expected=sums.expected,
        z=z,
        limits=variable.direction,
        n_resamples=len(null),
        _sample=sample,
        _unit=variable.unit,
    )


def _weight(method: str, powers: Any) -> Weight:
    weight = _WEIGHTS[one_of("method", method, _WEIGHTS)]
    if powers is None:
        return weight
    if method != "fleming-harrington":
        raise InputError(f"powers does not apply to {method!r}; pass method='fleming-harrington'")
    powers = inputs.setting("powers", powers)
    if powers.shape != (2,) or powers.min() < 0:
        raise InputError("powers must be two numbers of zero or more, such as (1, 0)")
    return Weight(weight.kind, *powers.tolist())


def _read(
    given: Argument, by: inputs.Column, nan_policy: inputs.NanPolicy
) -> tuple[Variable, np.ndarray, np.ndarray]:
    """The usable rows, group after group, with the groups' labels and sizes."""
    inputs.usable_rows(*given.columns, by, nan_policy=nan_policy)  # one NaN spoils the whole test
    rows = grouped_rows(by, *given.columns, nan_policy="omit")
    variable = given.take(rows)
    if not 2 <= len(rows) <= _MOST_GROUPS:
        raise InputError(
            f"groups must hold 2 to {_MOST_GROUPS} distinct labels, but holds {len(rows):,}; "
            "give each row the name of its sample"
        )
    if not rows.sizes.all():
        empty = rows.labels.tolist()[rows.sizes.argmin()]
        raise InputError(f"groups: {empty!r} is empty, as all its rows are missing; leave it out")
    variable.refuse_mixed(
        "survival_test",
        "for Gehan's test with both, give censored_correlation an x that is 0 in one sample and 1 "
        "in the other",
    )
    return variable, rows.labels, rows.sizes


def _refuse_incomparable(labels: np.ndarray, covariance: np.ndarray) -> None:
    if not (variance := covariance.diagonal()).all():
        raise InputError(
            f"groups: no row of {labels.tolist()[variance.argmin()]!r} can be ranked against "
            "another group, as the values are tied or the limits too shallow; give more detections"
        )


def _chi_square(score: np.ndarray, covariance: np.ndarray) -> float:
    sums = Sums.empty(len(score))._replace(score=score.copy(), covariance=covariance.copy())
    return logrank.chi_square(sums)


def _permute(
    shuffler: Shuffler, expected: np.ndarray, choice: str, n_resamples: int, key: np.uint64
) -> tuple[str, np.ndarray]:
    """The name of the method that ``choice`` comes to, and its chi-squares."""
    count = shuffler.count_labellings(n_resamples)
    if count and (choice == "permutation" or (choice == "auto" and shuffler.limits_look_alike())):
        return "exact", shuffler.every_labelling(count)
    if choice == "permutation":
        return choice, shuffler.random_labellings(n_resamples, key)
    if choice == "auto":
        shuffler = shuffler.thinned(expected)
    return "imputation", shuffler.imputed(n_resamples, key)
