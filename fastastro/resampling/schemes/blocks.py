"""Resample dependent rows together: in runs along a series, or by their labels."""

import math
from typing import NamedTuple

import numpy as np

from fastastro.resampling.evaluation import Columns, centred_ranks, counts_of
from fastastro.resampling.problems import NoAnswerError, Problem
from fastastro.resampling.scaling import standardised
from fastastro.resampling.schemes.outcome import Outcome, recentred

_MEMORIES_A_RUN = 10  # the joints of such runs hide a tenth of the variance
_FEWEST_RUNS = 4
_FEWEST_ROWS = 16
_BY_CHANCE = 4  # rows that can seem to act as one, in a short stretch of white noise
_FEWEST_INDEPENDENT = 10  # rows that a series must be worth, to tell its own error


class _Memory(NamedTuple):
    """What the autocorrelation of a series comes to."""

    mean_lag: float
    rows_as_one: float  # its sum over all lags: so many rows are worth an independent one


def of_runs(problem: Problem, length: int | None) -> Outcome:
    """The circular block bootstrap (Politis & Romano 1992, Exploring the Limits of Bootstrap)."""
    estimate, fewest = problem.estimate, min(problem.sizes)
    lengths, lost = zip(*((length, 0) if length else run_length(each) for each in problem.samples))
    runs = min(size / each for size, each in zip(problem.sizes, lengths))
    if runs < 2:
        raise NoAnswerError(
            f"block_length is {length:,}, over half of the {fewest:,} usable rows; shorten it",
            "fewer than 2 blocks",
        )

    def task(rng: np.random.Generator, count: int) -> np.ndarray:
        rows = []
        for size, each in zip(problem.sizes, lengths):
            starts = rng.integers(size, size=(count, -(-size // each), 1))
            drawn = (starts + np.arange(each)).reshape(count, -1)[:, :size]
            rows.append(np.where(drawn < size, drawn, drawn - size))
        return problem.evaluator.of_rows(rows)

    # Overlapping runs are worth half as many again as runs that are laid end to end.
    widening, dof = math.sqrt(runs / (runs - 1) / (1 - max(lost))), 1.5 * (runs - 1)
    return recentred(problem, estimate, problem.repeat(task), widening, dof)


def run_length(columns: Columns) -> tuple[int, float]:
    """A length of run at which intervals cover, and the share of the variance that it still loses.

    Runs of length l lose m / l of it at their joints, for a mean lag m. The length that gives the
    best variance (Politis & White 2004, Econometric Reviews 23, 53) loses too much for an
    interval, and so is only a floor. Ranks show a memory that outliers hide, and their distance
    from the middle shows one in the amplitude.
    """
    n, ranks = len(columns[0]), list(map(centred_ranks, columns))
    lag, rows_as_one = np.max([_memory(x) for x in (*columns, *ranks, *map(abs, ranks))], axis=0)
    rows_as_one = max(rows_as_one, *map(_rows_as_one_by_steps, columns))
    is_correlated = rows_as_one > _BY_CHANCE
    if n < _FEWEST_ROWS or (is_correlated and n < _FEWEST_INDEPENDENT * rows_as_one):
        raise NoAnswerError(
            f"data has {n:,} rows, worth about {n / rows_as_one:.0f} independent ones, which is "
            "too few to choose blocks; remove any trend, give a longer series, or set block_length",
            "too short for its correlation",
        )
    wanted = max(_MEMORIES_A_RUN * lag, (1.5 * max(lag, 1) ** 2 * n) ** (1 / 3))
    length = min(math.ceil(wanted), n // _FEWEST_RUNS)
    # In white noise the mean lag is itself noise, and nothing is lost.
    return length, min(lag / length, 0.5) * (1 - 1 / rows_as_one)


def _memory(series: np.ndarray) -> _Memory:
    """Lags count until two in a row sum to nothing (Geyer 1992, Stat. Sci. 7, 473)."""
    if series.min() == series.max():
        return _Memory(0.0, 1.0)
    n, padded = len(series), 1 << (2 * len(series)).bit_length()
    correlation = np.fft.irfft(abs(np.fft.rfft(standardised(series), padded)) ** 2)[:n] / n
    pairs = np.add.reduceat(correlation, np.arange(0, n, 2))
    lags = np.arange(1, 2 * max(int(np.argmax(pairs <= 0)), 1))
    total = max(1 + 2 * correlation[lags].sum(), 1.0)
    return _Memory(2 * (lags * correlation[lags]).sum() / total, total)


def _rows_as_one_by_steps(series: np.ndarray) -> float:
    """What von Neumann's ratio gives for AR(1) noise.

    Taking off the mean cuts a random walk's autocorrelation short, but leaves its steps alone.
    """
    if series.min() == series.max():
        return 1.0
    return float(4 / np.mean(np.diff(standardised(series)) ** 2) - 1)


def number_blocks(labels: np.ndarray) -> tuple[np.ndarray, int, float]:
    """Each row's block, the number of blocks, and how many of equal size they are worth."""
    _, block, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        message = "blocks has one label for all usable rows; give 2 or more, and better 20"
        raise NoAnswerError(message, "fewer than 2 blocks")
    return block, len(sizes), max(len(labels) ** 2 / float(sizes @ sizes), 2.0)


def of_labels(problem: Problem) -> Outcome:
    """The cluster bootstrap (Field & Welsh 2007, J. R. Stat. Soc. B 69, 369)."""
    estimate = problem.estimate
    block, n_blocks, worth = number_blocks(problem.extras[0][0])

    def task(rng: np.random.Generator, count: int) -> np.ndarray:
        drawn = counts_of(rng.integers(n_blocks, size=(count, n_blocks)), n_blocks)
        return problem.evaluator.of_weights([drawn.take(block, axis=1)])

    widening = math.sqrt(worth / (worth - 1))
    return recentred(problem, estimate, problem.repeat(task), widening, worth - 1)
