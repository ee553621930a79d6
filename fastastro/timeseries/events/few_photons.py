"""P-values for too few photons, or too uneven weights, for the asymptotic distributions.

Plain simulation cannot reach the small p-values that a search needs, so this is subset simulation
(Au & Beck 2001): of many sets of uniform phases, those with the highest statistics are copied and
shuffled by a random walk that stays above their level, again and again, until they pass the
observed value. The p-value is the product of the shares that survived.
"""

import numpy as np

from fastastro._kernels.events.walk import Form, walk
from fastastro.timeseries.events.photons import Weights
from fastastro.timeseries.events.statistics import Statistic

_PHOTONS_A_HARMONIC = 50
_MANY_PHOTONS = 1000
_LIGHT_PHOTONS = 500
_SURVIVING = 0.25
_LOG_DEEPEST = np.log(1e-16)
_FEWEST_WALKERS, _MOST_WALKERS, _PHOTONS_IN_ALL = 1000, 20_000, 400_000
_FEWEST_STEPS = 24
_CELLS_A_HARMONIC, _FEWEST_CELLS = 50, 1024
_TIE = 1e-9


def are_few(statistic: Statistic, weights: Weights) -> bool:
    """Whether the asymptotic distribution would be noticeably wrong."""
    terms = statistic.size / 2 if statistic.name == "chi2" else statistic.size
    return weights.effective_count + _TIE < min(_PHOTONS_A_HARMONIC * terms, _MANY_PHOTONS)


def simulated_log_pvalue(statistic: Statistic, weights: Weights, value: float) -> float:
    """The log of the chance of ``value`` or more, from uniform phases with these weights."""
    form = _form(statistic, _representatives(weights.relative))
    photons, turn = len(form.weight), len(form.basis)
    walkers = int(np.clip(_PHOTONS_IN_ALL // photons, _FEWEST_WALKERS, _MOST_WALKERS))
    # This is a numerical integral, which should give the same answer each time.
    rng = np.random.default_rng(0)
    cells = rng.integers(turn, size=(walkers, photons), dtype=np.int16)
    scores, scratch = np.empty(walkers), np.empty((2, len(form.penalty)), complex)
    walk(form, cells, np.empty((walkers, 0), np.int16), -np.inf, scratch, scores)
    step_sizes, ladder, log_share = _step_sizes(turn), [], 0.0
    while log_share > _LOG_DEEPEST:
        level = float(np.quantile(scores, 1 - _SURVIVING, method="lower")) * (1 + _TIE) + _TIE
        survivors = np.flatnonzero(scores > level)
        if value <= level or not len(survivors):
            reached = np.count_nonzero(scores >= value * (1 - _TIE) - _TIE)
            return log_share + float(np.log((reached + 1) / (walkers + 1)))
        log_share += float(np.log(len(survivors) / walkers))
        ladder.append((level, log_share))
        cells = cells[np.resize(survivors, walkers)]
        steps = rng.choice(step_sizes, (walkers, max(photons, _FEWEST_STEPS)))
        walk(form, cells, steps, level, scratch, scores)
    earlier_level, earlier_share = ladder[len(ladder) * 2 // 3 - 1]
    return log_share + (value - level) * (log_share - earlier_share) / (level - earlier_level)


def _representatives(weight: np.ndarray) -> np.ndarray:
    """The heaviest weights, and a few equal ones with the variance of all the others."""
    weight = np.sort(weight)[::-1]
    heavy, light = weight[:_MANY_PHOTONS], weight[_MANY_PHOTONS:]
    if len(light) > _LIGHT_PHOTONS:
        light = np.full(_LIGHT_PHOTONS, np.sqrt(np.square(light).sum() / _LIGHT_PHOTONS))
    return np.concatenate([heavy, light])


def _form(statistic: Statistic, weight: np.ndarray) -> Form:
    size = statistic.size
    if statistic.name == "chi2":  # a term holds two bins
        excess = np.pad(np.sqrt(size) * (np.eye(size) - 1 / size), ((0, 0), (0, size % 2)))
        return Form(excess.view(complex), Statistic("z2", (size + 1) // 2).penalty, weight)
    turn = max(_CELLS_A_HARMONIC * size, _FEWEST_CELLS)
    phase = np.outer(np.arange(turn) / turn, np.arange(1, size + 1))
    return Form(np.sqrt(2) * np.exp(2j * np.pi * phase), statistic.penalty, weight)


def _step_sizes(turn: int) -> np.ndarray:
    """Steps to draw from, alike in both directions: leaps, and short ones within a narrow pulse."""
    short = np.rint(np.geomspace(1, turn / 2, turn // 4))
    return np.concatenate([np.arange(turn), short, turn - short]).astype(np.int16)
