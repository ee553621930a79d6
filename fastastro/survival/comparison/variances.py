"""The covariances that the classic tests use in place of the hypergeometric one."""

import numpy as np

from fastastro._kernels.ranks.logrank import Sample

_SPOILED = 0.1  # of the least variance


def permutation_covariance(sizes: np.ndarray, squares: float) -> np.ndarray:
    """Of the groups' scores when labels are shuffled, given the rows' sum of squared scores."""
    n = sizes.sum()
    return squares / (n - 1) * (np.diag(sizes) - np.outer(sizes, sizes / n))


def prentice_covariance(sample: Sample, hypergeometric: np.ndarray) -> np.ndarray:
    """Prentice's (1978) covariance, with tied detections averaged as by Latta (1981).

    The scores of all rows add up to zero, but averaging gives that sum a variance, and many ties
    can even make a group's negative. ``hypergeometric``, which allows for ties, then stands in.
    """
    order = np.lexsort((~sample.detected, sample.time))
    time, detected, group = (column[order] for column in sample)
    k, at_risk = len(hypergeometric), np.arange(len(time), 0, -1)
    tie = np.cumsum(np.append(False, (time[1:] != time[:-1]) | (detected[1:] != detected[:-1])))
    survival, companion = (
        (np.bincount(tie, np.cumprod(1 - detected / (at_risk + extra))) / np.bincount(tie))[tie]
        for extra in (1, 2)
    )
    early, late = (1 + detected) * (companion - survival), (1 + detected) * survival
    pairs = np.empty((k, k))
    for g in range(k):
        own = early * (group == g)
        pairs[g] = np.bincount(group, late * (np.cumsum(own) - own / 2), k)
    covariance = np.diag(np.bincount(group, late * (1 - companion), k)) - pairs - pairs.T
    if np.abs(covariance.sum(axis=0)).sum() > _SPOILED * covariance.diagonal().min():
        return hypergeometric
    # The test uses all groups but the first, whose score is minus the sum of theirs.
    from_others = np.vstack([-np.ones(k - 1), np.identity(k - 1)])
    return from_others @ covariance[1:, 1:] @ from_others.T
