"""Find the clumps of x, such as the exposures of one night, whose rows may share an error."""

import numpy as np

_LEAST_CLUMPS = 12  # fewer could not choose a width, nor give a scatter
_MOST_CLUMPS = 0.75  # for each site
_LADDER = 2 ** (-np.arange(160) / 4)
_STRAY = 0.03  # the gaps of middling length, for each gap between clumps
_NARROW = 0.3  # a typical clump's width, in typical gaps between clumps
_FLAT = 1.5  # the variance within clumps, over that which neighbours imply


def clump_starts(x: np.ndarray, y: np.ndarray) -> np.ndarray | None:
    """The first of each clump of the distinct, ascending ``x``; None if they form none.

    The gaps must be of two kinds, a factor of two apart. Of several such levels (nights, runs,
    seasons) the coarsest is taken whose clumps are narrow, and show no curve of their own.
    """
    if _MOST_CLUMPS * len(x) < _LEAST_CLUMPS:
        return None
    gaps = np.diff(x)
    ordered = np.sort(gaps)
    lengths = 0.99 * ordered[1 - _LEAST_CLUMPS] * _LADDER  # clear of the rounding of equal gaps
    long, not_short = len(gaps) - ordered.searchsorted([lengths, lengths / 2])
    parts_them = (not_short - long <= _STRAY * long) & (long < _MOST_CLUMPS * len(x))
    for count in np.unique(long[parts_them]):
        is_between = gaps >= ordered[-count]
        starts = np.flatnonzero(np.r_[True, is_between])
        widths = np.maximum.reduceat(x, starts) - x[starts]
        is_narrow = np.median(widths[widths > 0]) <= _NARROW * np.median(gaps[is_between])
        if is_narrow and _is_flat(y, starts, is_between):
            return starts
    return None


def _is_flat(y: np.ndarray, starts: np.ndarray, is_between: np.ndarray) -> bool:
    """By von Neumann's ratio: in noise, neighbours differ as much as any two rows do."""
    sizes = np.diff(starts, append=len(y))
    deviations = y - np.repeat(np.add.reduceat(y, starts) / sizes, sizes)
    return bool(np.sum(deviations**2) <= _FLAT * np.sum(np.diff(y)[~is_between] ** 2) / 2)
