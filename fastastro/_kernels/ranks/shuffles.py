"""The chi-square of a weighted log-rank test, in samples drawn under its hypothesis."""

from typing import NamedTuple

import numpy as np

from fastastro._kernels.jit import helper, kernel
from fastastro._kernels.random import stream, uniform
from fastastro._kernels.ranks.logrank import Sample, Sums, Weight, add_up, chi_square


class Curves(NamedTuple):
    """Survival at each distinct time, with a leading 1: of all values, and each group's limits."""

    values: np.ndarray
    limits: np.ndarray


@helper
def _shuffle(state: np.uint64, items: np.ndarray) -> None:
    for last in range(len(items) - 1, 0, -1):
        state, u = uniform(state)
        other = int(u * (last + 1))
        items[last], items[other] = items[other], items[last]


@kernel
def every_labelling(
    sample: Sample, weight: Weight, sums: Sums, count: int, first: int, out: np.ndarray
) -> None:
    """Labellings ``first`` onwards, of the ``count`` that keep the sizes. Overwrites the groups."""
    group, left = sample.group, sums.at_risk
    for i in range(len(out)):
        for g in range(len(left)):
            left[g] = 0
        for g in group:
            left[g] += 1
        number, ways = first + i, count
        for row in range(len(group)):
            for g in range(len(left)):
                ways_with_g = ways * int(left[g]) // (len(group) - row)
                if number < ways_with_g:
                    group[row], ways = g, ways_with_g
                    left[g] -= 1
                    break
                number -= ways_with_g
        add_up(sample, weight, sums)
        out[i] = chi_square(sums)


@kernel
def random_labellings(
    sample: Sample, weight: Weight, sums: Sums, key: np.uint64, first: int, out: np.ndarray
) -> None:
    """Shuffle the groups, in place, while each row keeps its value and its flag."""
    for i in range(len(out)):
        _shuffle(stream(key, first + i), sample.group)
        add_up(sample, weight, sums)
        out[i] = chi_square(sums)


@helper
def _draw_from(survival: np.ndarray, step: int, u: float) -> int:
    """A step drawn from a curve, given that it is ``step`` or later. It may be past the last."""
    level, low, high = u * survival[step], step, len(survival) - 1
    while low < high:
        middle = (low + high) // 2
        if survival[middle + 1] <= level:
            high = middle
        else:
            low = middle + 1
    return low


@kernel
def imputed_shuffles(
    sample: Sample,
    curves: Curves,
    drawn: Sample,
    scratch: np.ndarray,
    weight: Weight,
    sums: Sums,
    key: np.uint64,
    first: int,
    out: np.ndarray,
) -> None:
    """Shuffle the true values, while each row keeps its group and its sensitivity.

    Each row lacks one of the two, which is drawn from ``curves``. Times must be the numbers of
    the steps. ``drawn`` and ``scratch``, which is ``(3, n + 1)``, are overwritten.
    """
    n, last = len(sample.time), len(curves.values) - 2
    value, limit, place = scratch[0, :n], scratch[1, :n], scratch[2]
    for i in range(len(out)):
        state = stream(key, first + i)
        for row in range(n):
            state, u = uniform(state)
            value[row] = limit[row] = step = int(sample.time[row])
            if sample.detected[row]:
                limit[row] = min(_draw_from(curves.limits[sample.group[row]], step, u), last)
            else:
                value[row] = _draw_from(curves.values, step + 1, u)
        _shuffle(state, value)
        _observe(value, limit, sample.group, place, drawn)
        add_up(drawn, weight, sums)
        out[i] = chi_square(sums)


@helper
def _observe(
    value: np.ndarray, limit: np.ndarray, group: np.ndarray, place: np.ndarray, seen: Sample
) -> None:
    """What a survey would record, put in order by counting."""
    for step in range(len(place)):
        place[step] = 0
    for row in range(len(value)):
        place[min(value[row], limit[row]) + 1] += 1
    for step in range(1, len(place)):
        place[step] += place[step - 1]
    for row in range(len(value)):
        step = min(value[row], limit[row])
        at = place[step]
        seen.time[at], seen.detected[at], seen.group[at] = step, step == value[row], group[row]
        place[step] += 1
