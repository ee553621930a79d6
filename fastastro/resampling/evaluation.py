"""A statistic of any resample: of chosen rows, under weights, or of new values.

A sample is a tuple of columns. A column is one-dimensional if the resamples share it, and otherwise
has a row for each. So have weights and row numbers, of which each sample gets its own.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from fastastro._core.inputs import for_kernel
from fastastro._kernels.bootstrap import (
    Option,
    kendall,
    moments,
    quantile,
    robust,
    spearman,
    weighted,
    weighted_mean,
)
from fastastro.resampling.built_in import BuiltIn
from fastastro.resampling.functions import Custom, Function
from fastastro.resampling.scaling import restored

Columns: TypeAlias = tuple[np.ndarray, ...]


def levels_of(values: np.ndarray) -> np.ndarray:
    """For each value, how many along the last axis are smaller."""
    order = np.argsort(values)
    ordered = np.take_along_axis(values, order, -1)
    first_equal = np.zeros(values.shape, np.int64)
    first_equal[..., 1:] = np.arange(1, values.shape[-1]) * (ordered[..., 1:] != ordered[..., :-1])
    levels = np.empty_like(first_equal)
    np.put_along_axis(levels, order, np.maximum.accumulate(first_equal, axis=-1), -1)
    return levels


def centred_ranks(values: np.ndarray) -> np.ndarray:
    """For each value, how many are smaller less how many are greater: twice its rank, centred."""
    levels = levels_of(values)
    return np.asarray(2.0 * levels + np.bincount(levels)[levels] - len(values))


def counts_of(rows: np.ndarray, size: int) -> np.ndarray:
    """How often each of ``size`` rows is in each resample."""
    apart = rows + size * np.arange(len(rows))[:, np.newaxis]
    return np.bincount(apart.ravel(), minlength=size * len(rows)).reshape(-1, size)


class _Arranged(NamedTuple):
    """A sample as the kernels take it."""

    x: np.ndarray
    y: np.ndarray
    order: np.ndarray | None = None  # of shared columns, which the weights must follow
    exponent: int = 0  # the power of two by which the statistic is off
    noise: Columns = ()  # the variance of each value of x and y, to take off their moments


class Compiled:
    """A built-in statistic of some samples. One of second moments is freed of ``errors``."""

    def __init__(
        self, statistic: BuiltIn, samples: Sequence[Columns], errors: Columns = ()
    ) -> None:
        self.statistic = statistic
        self.samples = [self._arrange(columns, errors) for columns in samples]

    def whole(self) -> np.ndarray:
        """The statistic with every row taken once."""
        return self.of_weights([np.ones((1, sample.x.shape[1])) for sample in self.samples])

    def of_rows(self, rows: Sequence[np.ndarray]) -> np.ndarray:
        sizes = [sample.x.shape[1] for sample in self.samples]
        return self.of_weights(list(map(counts_of, rows, sizes)))

    def of_weights(self, weights: Sequence[np.ndarray]) -> np.ndarray:
        values = list(map(self._of_sample, self.samples, weights))
        return values[0] if self.statistic.paired else values[0] - values[1]

    def _arrange(self, columns: Columns, errors: Columns) -> _Arranged:
        family, tables = self.statistic.family, [np.atleast_2d(column) for column in columns]
        if family in (quantile, robust, spearman, kendall):
            if family in (quantile, robust) and len(tables[0]) > 1:
                ordered = for_kernel(np.sort(tables[0]))
                return _Arranged(ordered, ordered)
            order = np.argsort(tables[0])
            tables = [for_kernel(np.take_along_axis(table, order, 1)) for table in tables]
            tables = list(map(levels_of, tables)) if tables[1:] else tables
            return _Arranged(tables[0], tables[-1], order[0] if len(order) == 1 else None)
        sizes = [int(np.frexp(abs(table).max())[1]) for table in tables]
        tables = [for_kernel(np.ldexp(table, -size)) for table, size in zip(tables, sizes)]
        exponent = int(np.dot(self.statistic.degrees or (1,), sizes))
        noise = tuple(np.ldexp(error, -size) ** 2 for error, size in zip(errors, sizes))
        return _Arranged(tables[0], tables[-1], None, exponent, noise)

    def _of_sample(self, sample: _Arranged, weights: np.ndarray) -> np.ndarray:
        family, option = self.statistic.family, self.statistic.option
        weights = weights if sample.order is None else weights.take(sample.order, axis=1)
        weights = for_kernel(weights.astype(float, copy=False))
        out = np.empty(max(len(sample.x), len(weights)))
        if family in (spearman, kendall):
            ranked = weighted.spearman_rho if family is spearman else weighted.kendall_tau
            ranked(sample.x, sample.y, weights, out)
        elif family in (quantile, robust):
            kind = weighted.QUANTILE if family is quantile else option.kind
            weighted.of_sorted(sample.x, weights, Option(kind, option.value), out)
        else:
            sums = np.empty((4, len(out)))
            weights = weights * sample.y if family is weighted_mean else weights
            weighted.sums_of_products(sample.x, sample.y, weights, sums)
            out = _of_moments(option, sums, weights, sample.noise) if family is moments else sums[0]
        return restored(out, np.array(sample.exponent))


def _of_moments(
    option: Option, sums: np.ndarray, weights: np.ndarray, noise: Columns
) -> np.ndarray:
    """Where noise exceeds the scatter, a spread is negative, and a ratio of spreads undefined."""
    _, xx, yy, xy = sums
    n = weights.sum(axis=1)
    if noise:
        xx = xx - np.einsum("ri,i->r", weights, noise[0]) * (n - 1) / n
        yy = yy - np.einsum("ri,i->r", weights, noise[-1]) * (n - 1) / n
    with np.errstate(all="ignore"):
        if option.kind == moments.PEARSON:
            r = xy / (np.sqrt(xx) * np.sqrt(yy))
            return np.asarray(r if noise else r.clip(-1, 1))
        if option.kind == moments.SLOPE:
            return np.where(xx > 0, xy / xx, np.nan)
        variance = xx / (n - option.value)
    return np.asarray(variance if option.kind == moments.VARIANCE else signed_root(variance))


def signed_root(values: np.ndarray) -> np.ndarray:
    """A square root that keeps the order of values below zero."""
    return np.asarray(np.sign(values) * np.sqrt(abs(values)))


class Called:
    """A user's function of some samples. Its weights must be whole."""

    def __init__(self, function: Function, samples: Sequence[Columns]) -> None:
        self.function, self.samples = function, samples

    def whole(self) -> np.ndarray:
        """The function with every row taken once."""
        columns = [np.atleast_2d(column) for sample in self.samples for column in sample]
        return np.array([self.function.of(resample) for resample in zip(*columns)])

    def of_rows(self, rows: Sequence[np.ndarray]) -> np.ndarray:
        columns = [for_kernel(column) for sample in self.samples for column in sample]
        count = max(map(len, rows))
        rows = [for_kernel(np.broadcast_to(each, (count, each.shape[1]))) for each in rows]
        shared = [chosen for sample, chosen in zip(self.samples, rows) for _ in sample]
        return self.function.of_rows(columns, shared)

    def of_weights(self, weights: Sequence[np.ndarray]) -> np.ndarray:
        return np.array([self._of_counts(weights, r) for r in range(max(map(len, weights)))])

    def _of_counts(self, weights: Sequence[np.ndarray], r: int) -> float:
        pairs = zip(self.samples, (each[r % len(each)] for each in weights))
        return self.function.of([x.repeat(counts) for sample, counts in pairs for x in sample])


def evaluator(statistic: BuiltIn | Custom, samples: Sequence[Columns]) -> Compiled | Called:
    """What evaluates the statistic on resamples of these samples."""
    if isinstance(statistic, Custom):
        return Called(statistic.function, samples)
    return Compiled(statistic, samples)
