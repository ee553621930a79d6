"""The permutation test of several samples."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.options import one_of, whole_number
from fastastro._core.parallel import thread_count
from fastastro._core.seeds import MOST_RESAMPLES, draw_seeds
from fastastro._core.units import with_unit
from fastastro._kernels.crossed import Places
from fastastro.resampling import arrangements
from fastastro.resampling.arrangements import Dealing
from fastastro.resampling.evaluation import centred_ranks
from fastastro.resampling.functions import Function
from fastastro.resampling.permutation import PermutationTestResult
from fastastro.resampling.scaling import standardised
from fastastro.resampling.ties import blur_of, pvalue_of

_BUILT_IN = ("studentized", "anova", "kruskal")


def k_sample_test(
    values: Any,
    groups: Any,
    statistic: str | Callable = "studentized",
    *,
    n_resamples: int = 9999,
    rng: Any = None,
    nan_policy: inputs.NanPolicy = "raise",
    workers: int | None = None,
) -> PermutationTestResult:
    """Test whether two or more samples differ, by dealing their rows out again.

    Parameters
    ----------
    values : array_like
        One value a row.
    groups : array_like
        The label of each row's sample, in any order.
    statistic : {"studentized", "anova", "kruskal"} or callable
        ``"studentized"`` is the chi-square of the samples' means, each with its own error. It
        also holds its level if the means are equal but the spreads are not, which Fisher's F
        (``"anova"``) and Kruskal and Wallis's H of the ranks do not. A function takes one sorted
        array for each label, in ascending order, and returns a number that is large if they differ.
    n_resamples : int
        The random arrangements to draw, up to 10⁸. The test is exact instead if there are no more
        arrangements than this or, for a built-in statistic, than 50,000.
    rng, nan_policy, workers
        As in `permutation_test`.

    Returns
    -------
    PermutationTestResult

    References
    ----------
    Pitman 1938, Biometrika 29, 322; Kruskal & Wallis 1952, JASA 47, 583; Chung & Romano 2013,
    Ann. Stat. 41, 484.

    Examples
    --------
    >>> k_sample_test([1, 2, 11, 12, 21, 22], list("aabbcc")).pvalue == 6 / 90
    True
    """
    n_resamples = whole_number("n_resamples", n_resamples, most=MOST_RESAMPLES)
    workers = thread_count(workers)
    (key,) = draw_seeds(rng, 1)
    column = inputs.numbers("values", values)
    values, sizes = _read(column, groups, nan_policy, largest_last=not callable(statistic))
    n, as_given, unit = len(values), np.arange(len(values))[np.newaxis], None

    if callable(statistic):
        function = Function(statistic, [column.unit] * len(sizes))
        function.of(np.split(values, sizes.cumsum()[:-1]))  # checks what it returns
        of_orders: Callable = partial(_apply, function, values, sizes)
        at_random: Callable = partial(arrangements.over_random_orders, of_orders, n)
        workers, most, unit = function.threads(workers), n_resamples, function.returned_unit
    else:
        dealing = _dealing(one_of("statistic", statistic, _BUILT_IN), values, sizes)
        of_orders, at_random = dealing.of_orders, dealing.crossed
        most = max(n_resamples, arrangements.CHEAP)
    observed = of_orders(as_given)[0]
    if (ways := arrangements.ways_to_deal(sizes, most)) is None:
        null = at_random(key, n_resamples, workers)
    else:
        null = arrangements.over_every_order(of_orders, sizes, ways, workers)
    if np.isnan(observed) or np.isnan(null).any():
        raise InputError("statistic is NaN for some arrangement of values; use one that never is")

    blur = blur_of(as_given[0] if statistic == "kruskal" else values)
    pvalue = float(pvalue_of(null, observed, blur, "greater", ways is not None))
    if statistic == "anova":
        observed, null = (_fishers_f(between, n, len(sizes)) for between in (observed, null))
    return PermutationTestResult(
        statistic=with_unit(float(observed), unit),
        pvalue=pvalue,
        log_pvalue=math.log(pvalue),
        alternative="greater",
        exact=ways is not None,
        n_resamples=len(null),
        null_distribution=with_unit(null, unit),
    )


def _read(
    column: inputs.Column, groups: Any, nan_policy: inputs.NanPolicy, largest_last: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The values, sample by sample and sorted in each, and the sizes of the samples."""
    labels = inputs.labels("groups", groups)
    rows = inputs.usable_rows(column, labels, nan_policy=nan_policy)
    rows.refuse_huge(column)
    values = rows.take(column)
    _, sample, sizes = np.unique(rows.take(labels), return_inverse=True, return_counts=True)
    if not 2 <= len(sizes) < len(values):
        raise InputError(
            f"groups has {len(sizes):,} label(s) for {len(values):,} usable values; "
            "give two or more samples, and the rows of a sample one label"
        )
    if values.min() == values.max():
        raise InputError("values is constant, so no sample differs; check the column")
    if largest_last:  # its sums follow from the others', so its rows need not be drawn
        by_size = np.argsort(sizes, kind="stable")
        sample, sizes = np.argsort(by_size)[sample], sizes[by_size]
    return values[np.lexsort((values, sample))], sizes


def _apply(
    function: Function, values: np.ndarray, sizes: np.ndarray, orders: np.ndarray
) -> np.ndarray:
    by_value = np.argsort(values, kind="stable")
    parts = np.split(np.argsort(by_value)[orders], sizes.cumsum()[:-1], axis=1)
    rows = [inputs.for_kernel(np.sort(part)) for part in parts]
    return function.of_rows([values[by_value]] * len(sizes), rows)


def _dealing(statistic: str, values: np.ndarray, sizes: np.ndarray) -> Dealing:
    """For F, the statistic is the sum of squares between the samples, which rises with it."""
    scores = standardised(centred_ranks(values) if statistic == "kruskal" else values)
    n, offsets = len(values), np.append(0, sizes[:-1].cumsum())

    def of_sums(drawn: np.ndarray) -> np.ndarray:
        sums = np.column_stack([drawn[0], -drawn[0].sum(axis=1)])
        between = sums * sums / sizes
        if statistic != "studentized":
            return np.asarray(between.sum(axis=1) * ((n - 1) / n if statistic == "kruskal" else 1))
        squares = np.column_stack([drawn[1], n - drawn[1].sum(axis=1)])
        # A little of the pooled variance gives a lone row, or a run of ties, an error too.
        variances = ((squares - between).clip(0) + 1 / sizes) / np.maximum(sizes - 1, 1)
        weights, means = sizes / variances, sums / sizes
        common = (weights * means).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
        return np.asarray((weights * (means - common) ** 2).sum(axis=1))

    return Dealing(scores, Places(np.ones(offsets[-1]), offsets), of_sums)


def _fishers_f(between: Any, n: int, k: int) -> Any:
    with np.errstate(divide="ignore"):
        return between / (k - 1) / (np.maximum(n - between, 0) / (n - k))
