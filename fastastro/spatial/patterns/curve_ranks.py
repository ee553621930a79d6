"""Bands from a bundle of curves, a row each: that of the data first, and then the simulations.

Every curve is treated alike, which is what makes the levels exact. A column with a NaN is left out.
"""

import numpy as np


def pointwise_envelope(curves: np.ndarray, rank: int) -> np.ndarray:
    """The ``rank``-th lowest and highest of the simulations in each column, as two rows."""
    band = np.sort(curves[1:], axis=0)[[rank - 1, -rank]]
    return np.where(np.isnan(curves).any(axis=0), np.nan, band)


def global_envelope(curves: np.ndarray, n_extreme: int) -> tuple[np.ndarray, float, float]:
    """The hull of all but up to ``n_extreme`` curves, the data's extreme rank, and its p-value."""
    defined = ~np.isnan(curves).any(axis=0)
    ranks = np.column_stack([_two_sided_ranks(column) for column in curves.T[defined]])
    ranks.sort(axis=1)
    # Big-endian rows of positive numbers compare as bytes just as they do entry by entry.
    rows = ranks.astype(">u4").view(f"V{4 * ranks.shape[1]}").ravel()
    as_extreme = np.searchsorted(np.sort(rows), rows, "right")
    kept = curves[as_extreme > n_extreme]
    band = np.where(defined, [kept.min(axis=0), kept.max(axis=0)], np.nan)
    return band, float(ranks[0, 0] / 2), float(as_extreme[0] / len(curves))


def _two_sided_ranks(values: np.ndarray) -> np.ndarray:
    """Twice each value's rank from the nearer end. Ties share the mean of theirs."""
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    doubled = 2 * np.cumsum(counts) - counts + 1
    return np.minimum(doubled, 2 * len(values) + 2 - doubled).astype(np.uint32)[place]
