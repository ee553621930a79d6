"""Build and query Kaplan-Meier curves, in the terms of the kernels: times and survival."""

from statistics import NormalDist

import numpy as np

from fastastro._core.parallel import run_chunks, spans
from fastastro._core.sorting import sort_segments
from fastastro._kernels.kaplan_meier import Curves, build, query
from fastastro._kernels.simd.padded import WIDTH

_STEPS_A_CHUNK = 1 << 14  # the band's arrays then stay in the cache between its passes


def sorted_times(
    values: np.ndarray, is_limit: np.ndarray, sign: float, offsets: np.ndarray, workers: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """``sign * values`` as each group's sorted detections and then its sorted limits, with offsets.

    Sorting the two apart, to merge them later, takes a third of the time of one ``argsort``.
    """
    times, cuts = np.empty(len(values)), np.zeros(2 * len(offsets) - 1, np.int64)
    build.split(values, is_limit, sign, offsets, times, cuts)
    sort_segments(times, cuts, workers)
    return times, cuts


def build_curves(
    times: np.ndarray, cuts: np.ndarray, confidence_level: float, workers: int | None
) -> Curves:
    """One curve for each group of `sorted_times`, with its band."""
    count = len(cuts) // 2
    room = len(times) + count + WIDTH
    time, survival, error, low, high = np.zeros((5, room))
    at_risk, detections = np.zeros((2, room), np.int64)
    offsets = np.zeros(count + 1, np.int64)
    curves = Curves(offsets, time, at_risk, detections, survival, error, low, high)
    build.product_limit(times, cuts, curves)

    tail = (1 - confidence_level) / 2
    z = -NormalDist().inv_cdf(tail)
    chunks = spans(int(offsets[-1]), _STEPS_A_CHUNK)
    run_chunks(lambda span: build.add_band(curves, z, *span), chunks, workers)
    build.close_band(curves, tail)
    return select(curves, 0, count)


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


def restricted_means(curves: Curves) -> tuple[np.ndarray, np.ndarray]:
    """Each curve's mean and its standard error."""
    mean, error = np.empty((2, len(curves.offsets) - 1))
    query.restricted_means(curves, mean, error)
    return mean, error


def quantiles(curves: Curves, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """When each curve falls through each level, and whether it does: if not, that is a bound."""
    time, reached = _answers(curves, levels, float), _answers(curves, levels, bool)
    query.quantiles(curves, levels.flatten(), time, reached)
    shape = (len(time), *levels.shape)
    return time.reshape(shape), reached.reshape(shape)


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
