"""Propose frequencies: the high peaks of each star's Lomb-Scargle periodogram."""

from functools import partial
from typing import NamedTuple

import numpy as np

from fastastro._kernels.periods.screen import Grids, joint_power
from fastastro.timeseries.climbing import Hills, Tops, highest_apart, polished
from fastastro.timeseries.peaks import SAMPLED_SHARE
from fastastro.timeseries.periods.batch import Batch
from fastastro.timeseries.periods.screening import highest_summits
from fastastro.timeseries.spectrum import Scratch

_SUMMITS = 64
_PROPOSED_SHARE = 1 / 3  # a peak below this share of the highest is not worth a closer look
_TIE = 1e-9


class Proposals(NamedTuple):
    """Each star's highest peak, and a row of candidates from the best down, with NaN for none."""

    frequency: np.ndarray
    power: np.ndarray
    candidates: np.ndarray


def propose(batch: Batch, grids: Grids, scratch: Scratch, wanted: int) -> Proposals:
    """The first ``wanted`` candidates are sure to be the best."""
    which, count, share = np.arange(len(batch)), _SUMMITS, SAMPLED_SHARE
    if wanted > 1:
        share = _PROPOSED_SHARE
    if len(grids.given):  # no summit is polished, so none can rise in rank
        count, share = (wanted, share) if wanted > 1 else (count, 1 - 2 * _TIE)
    tops = highest_summits(batch, grids, which, scratch, count, share)
    others = tops.frequency
    frequency, power = np.empty((2, len(batch)))
    while True:
        frequency[which], power[which] = _highest(batch, grids, which, tops)
        crowded = tops.height[:, -1] >= SAMPLED_SHARE * tops.height[:, 0]
        if len(grids.given) or not crowded.any():
            break
        which, count = which[crowded], 16 * count  # the highest may not be among those kept
        tops = highest_summits(batch, grids, which, scratch, count, SAMPLED_SHARE)
    others = np.where(abs(others - frequency[:, None]) > grids.step[:, None], others, np.nan)
    return Proposals(frequency, power, np.column_stack([frequency, others]))


def _highest(batch: Batch, grids: Grids, which: np.ndarray, tops: Tops) -> np.ndarray:
    """On an automatic grid, every summit that could be the highest is polished first."""
    if not len(grids.given):
        close = tops.height >= SAMPLED_SHARE * tops.height[:, :1]
        start = np.where(close, tops.frequency, np.nan)[:, : close.sum(axis=1).max()]
        power = partial(batch.measure, partial(joint_power, batch.stars), which)
        hills = Hills(power, grids.lowest[which, None], grids.highest[which, None])
        tops = polished(hills, start, grids.step[which, None])
    tie = _TIE * tops.height.max(axis=1, keepdims=True)
    return np.hstack(highest_apart(tops, 1, np.zeros(1), tie)).T
