"""Build and query Kaplan-Meier curves, in the terms of the kernels: times and survival."""

from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from fastastro._core.parallel import run_chunks, spans, spans_by_cost
from fastastro._core.sorting import sort_segments
from fastastro._kernels.kaplan_meier import Curves, build, query
from fastastro._kernels.simd.padded import WIDTH

_FEW_PARTS = 8
_ROWS_A_RUN = 1 << 16
_STEPS_A_CHUNK = 1 << 14  # the band's arrays then stay in the cache between its passes


class Fitted(NamedTuple):
    """Curves with their means.

    ``links`` holds the slope of each step's regression on the step before, from which covariances
    follow. A product-limit curve needs none: its slopes are the ratios of its steps.
    """

    curves: Curves
    mean: np.ndarray
    mean_error: np.ndarray
    links: np.ndarray | None


def sorted_times(
    values: np.ndarray, is_limit: np.ndarray, sign: float, offsets: np.ndarray, workers: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """``sign * values`` as each group's sorted detections and then its sorted limits, with offsets.

    Sorting the two apart, to merge them later, takes a third of the time of one ``argsort``.
    """
    times, cuts = np.empty(len(values)), np.zeros(2 * len(offsets) - 1, np.int64)
    build.split(values, is_limit, sign, offsets, times, cuts)
    sort_parts(times, cuts, workers)
    return times, cuts


def sort_parts(times: np.ndarray, cuts: np.ndarray, workers: int | None) -> None:
    """Sort between each pair of ``cuts``, in place."""
    if len(cuts) > _FEW_PARTS or len(times) > _STEPS_A_CHUNK:
        sort_segments(times, cuts, workers)
    else:  # planning the chunks would take ten times as long as the sorting
        for start, stop in pairwise(cuts.tolist()):
            times[start:stop].sort()


def product_limit(
    times: np.ndarray, cuts: np.ndarray, confidence_level: float | None, workers: int | None
) -> Fitted:
    """A curve for each group of `sorted_times`; with a ``confidence_level``, errors and a band."""
    count = len(cuts) // 2
    curves = empty_curves(count, len(times) + count)
    mean, error = np.empty(count), np.empty(count)
    if count > 1 and len(times) > _ROWS_A_RUN:
        _build_in_runs(times, cuts, Fitted(curves, mean, error, None), workers)
    else:
        build.product_limit(times, cuts, curves)
        query.restricted_means(curves, mean, error)
    if confidence_level is not None:
        add_band(curves, confidence_level, workers)
    return Fitted(trimmed(curves), mean, error, None)


def _build_in_runs(times: np.ndarray, cuts: np.ndarray, out: Fitted, workers: int | None) -> None:
    """Build runs of groups on threads, each where it would stand if no values were tied."""
    curves, runs = out.curves, spans_by_cost(np.diff(cuts[::2]) + 1, _ROWS_A_RUN)

    def build_run(run: tuple[int, int]) -> np.ndarray:
        start, stop = run
        own = curves._replace(offsets=np.full(stop - start + 1, cuts[2 * start] + start))
        build.product_limit(times, cuts[2 * start : 2 * stop + 1], own)
        query.restricted_means(own, out.mean[start:stop], out.mean_error[start:stop])
        return own.offsets

    for (start, stop), offsets in zip(runs, run_chunks(build_run, runs, workers)):
        gap = offsets[0] - curves.offsets[start]
        curves.offsets[start : stop + 1] = offsets - gap
        for steps in curves[1:6] if gap else ():  # the band is yet to come
            steps[offsets[0] - gap : offsets[-1] - gap] = steps[offsets[0] : offsets[-1]]


def empty_curves(count: int, steps: int) -> Curves:
    """Zeroed room for ``count`` curves with at most ``steps`` in all, padded for vectors."""
    time, survival, error, low, high = np.zeros((5, steps + WIDTH))
    at_risk, detections = np.zeros((2, steps + WIDTH), np.int64)
    offsets = np.zeros(count + 1, np.int64)
    return Curves(offsets, time, at_risk, detections, survival, error, low, high)


def add_band(curves: Curves, confidence_level: float, workers: int | None) -> None:
    """Turn the squared relative errors in ``curves.error`` into errors and a log-log band."""
    z = normal_deviate(confidence_level)
    chunks = spans(int(curves.offsets[-1]), _STEPS_A_CHUNK)
    run_chunks(lambda span: build.add_band(curves, z, *span), chunks, workers)
    build.close_band(curves, (1 - confidence_level) / 2)


def normal_deviate(confidence_level: float) -> float:
    """How many standard errors an interval reaches to each side."""
    return -NormalDist().inv_cdf((1 - confidence_level) / 2)


def trimmed(curves: Curves) -> Curves:
    """A view without the room that was left over."""
    used = slice(int(curves.offsets[-1]))
    return Curves(curves.offsets, *[steps[used] for steps in curves[1:]])


def select(curves: Curves, start: int, stop: int) -> Curves:
    """A view of the curves from ``start`` to ``stop``."""
    offsets = curves.offsets[start : stop + 1]
    return Curves(offsets - offsets[0], *(steps[offsets[0] : offsets[-1]] for steps in curves[1:]))


def ascending_steps(curves: Curves, reverse: bool) -> np.ndarray:
    """Every step but those that open a curve; in ``reverse``, each curve is read backwards."""
    starts, stops = curves.offsets[:-1], curves.offsets[1:]
    steps = np.delete(np.arange(len(curves.time)), starts)
    return np.repeat(starts + stops, stops - starts - 1) - steps if reverse else steps


def locate(curves: Curves, times: np.ndarray, *, inclusive: bool) -> np.ndarray:
    """For each curve and time, the last step before that time, or at it if ``inclusive``."""
    steps = _answers(curves, times, np.int64)
    query.locate(curves, times.flatten(), inclusive, steps)
    return steps.reshape(len(steps), *times.shape)


def quantiles(curves: Curves, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """When each curve falls through each level, and whether it does: if not, that is a bound."""
    time, reached = _answers(curves, levels, float), _answers(curves, levels, bool)
    query.quantiles(curves, levels.flatten(), time, reached)
    shape = (len(time), *levels.shape)
    return time.reshape(shape), reached.reshape(shape)


def medians(curves: Curves, sign: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """``sign`` times each median, or else its bound; and whether the curve has an open end."""
    count = len(curves.offsets) - 1
    median, bound, is_open = np.empty(count), np.empty(count), np.empty(count, bool)
    query.medians(curves, sign, median, bound, is_open)
    return median, bound, is_open


def interpolated_quantiles(curves: Curves, levels: np.ndarray, negated: bool) -> np.ndarray:
    """Quantiles of the line through each jump's top, as the cdf of the values has it."""
    time = np.full((len(curves.offsets) - 1, *levels.shape), np.nan)
    for c, (first, stop) in enumerate(pairwise(curves.offsets)):
        survival = curves.survival[first:stop]
        jumps = np.flatnonzero(survival[1:] < survival[:-1])[::-1] + 1
        if len(jumps):
            time[c] = np.interp(levels, survival[jumps - negated], curves.time[first + jumps])
    return time


def quantile_intervals(curves: Curves, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """When the bottom of each band reaches each level, and when the top does."""
    early, late = _answers(curves, levels, float), _answers(curves, levels, float)
    query.crossings(curves, curves.low, levels.flatten(), early)
    query.crossings(curves, curves.high, levels.flatten(), late)
    shape = (len(early), *levels.shape)
    return early.reshape(shape), late.reshape(shape)


def cumulative_hazards(curves: Curves, reverse: bool) -> np.ndarray:
    """The cumulative hazard at every step: of the times or, in ``reverse``, of their negatives."""
    hazard = np.empty(len(curves.time))
    query.cumulative_hazards(curves, reverse, hazard)
    return hazard


def _answers(curves: Curves, questions: np.ndarray, dtype: type) -> np.ndarray:
    return np.empty((len(curves.offsets) - 1, questions.size), dtype)
