"""Kendall's tau-b, of rows that hold levels as for Spearman's correlation.

A sweep along x enters the rows in a tree over y. A node is one vector, with a lane for each child:
the weight of the node's rows below that child, less the weight of those above. So entering a row
takes one vector sum for each factor of eight in n, and no branch that depends on the data.
"""

import numpy as np

from fastastro._kernels import random, simd
from fastastro._kernels.bootstrap import Option, Sample
from fastastro._kernels.jit import helper, kernel

_BITS = 3
_FAN = 1 << _BITS
_SIGNS = np.sign(np.arange(1.0 - _FAN, _FAN))


@helper(allocates=True)
def new_tree(n: int) -> np.ndarray:
    """Room for every node, with the last of each depth partly empty."""
    return np.empty(n + n // (_FAN - 1) + 16 * _FAN)


@helper(inline=True)
def _enter(tree: np.ndarray, n: int, level: int, weight: float) -> float:
    """Enter a row, and return its `_balance`."""
    balance, start = 0.0, 0
    while n > 1:
        balance += tree[np.uint64(start + level)]
        lane = level & (_FAN - 1)
        node, signs = start + level - lane, simd.load(_SIGNS, _FAN - 1 - lane, _FAN)
        simd.store(tree, node, simd.load(tree, node, _FAN) + signs * weight)
        n = (n + _FAN - 1) >> _BITS
        start, level = start + n * _FAN, level >> _BITS
    return balance


@helper(inline=True)
def _balance(tree: np.ndarray, n: int, level: int) -> float:
    """The weight of the rows entered below a level, less that of those above."""
    balance, start = 0.0, 0
    while n > 1:
        balance += tree[np.uint64(start + level)]
        n = (n + _FAN - 1) >> _BITS
        start, level = start + n * _FAN, level >> _BITS
    return balance


@helper
def _sweep(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, tree: np.ndarray, balances: np.ndarray
) -> float:
    """Concordant less discordant pairs.

    ``balances`` gets each row's balance among the rows of smaller x, plus that among those of no
    greater x. Less its balance among all rows, this is the row's own concordance.
    """
    n, score, start = len(x), 0.0, 0
    for node in range(len(tree)):
        tree[node] = 0.0
    while start < n:
        stop = start + 1
        while stop < n and x[stop] == x[start]:
            stop += 1
        if stop == start + 1:
            balance = _enter(tree, n, y[start], weights[start])
            score += weights[start] * balance
            balances[start] = 2 * balance
        else:
            for row in range(start, stop):
                balances[row] = _balance(tree, n, y[row])
                score += weights[row] * balances[row]
            for row in range(start, stop):
                _enter(tree, n, y[row], weights[row])
            for row in range(start, stop):
                balances[row] += _balance(tree, n, y[row])
        start = stop
    return score


@helper
def _untied_pairs(levels: np.ndarray, weights: np.ndarray, at: np.ndarray) -> float:
    """The pairs on different levels. ``at`` gets the weight on each level."""
    for level in range(len(levels)):
        at[level] = 0.0
    for row in range(len(levels)):
        at[np.uint64(levels[row])] += weights[row]
    pairs = below = 0.0
    for level in range(len(levels)):
        pairs += below * at[level]
        below += at[level]
    return pairs


@helper
def tau(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, tree: np.ndarray, scratch: np.ndarray
) -> float:
    """The coefficient, with each row taken ``weights`` times; NaN for a constant column."""
    pairs = _untied_pairs(x, weights, scratch) * _untied_pairs(y, weights, scratch)
    return _ratio(_sweep(x, y, weights, tree, scratch), pairs)


@helper(inline=True)
def _ratio(score: float, pairs: float) -> float:
    ratio = score / np.sqrt(pairs)
    return ratio / abs(ratio) if abs(ratio) > 1 else ratio


@kernel(allocates=True)
def resample(sample: Sample, option: Option, first: int, out: np.ndarray) -> None:
    for g, key in enumerate(sample.keys):
        rows = slice(sample.offsets[g], sample.offsets[g + 1])
        x, y = sample.x[rows], sample.y[rows]
        counts, tree, scratch = np.empty(len(x), np.uint8), new_tree(len(x)), np.empty(len(x))
        for r in range(out.shape[1]):
            random.draw_counts(random.stream(key, first + r), counts)
            out[g, r] = tau(x, y, counts, tree, scratch)


@kernel(allocates=True)
def jackknife(sample: Sample, option: Option, estimate: np.ndarray, left_out: np.ndarray) -> None:
    for g in range(len(estimate)):
        rows = slice(sample.offsets[g], sample.offsets[g + 1])
        x, y, without = sample.x[rows], sample.y[rows], left_out[rows]
        n = len(x)
        ones, tree, at_x, at_y = np.empty(n, np.uint8), new_tree(n), np.empty(n), np.empty(n)
        for row in range(n):
            ones[row] = 1
        x_pairs, y_pairs = _untied_pairs(x, ones, at_x), _untied_pairs(y, ones, at_y)
        score = _sweep(x, y, ones, tree, without)
        estimate[g] = _ratio(score, x_pairs * y_pairs)
        for row in range(n):
            own = without[row] - _balance(tree, n, y[row])
            pairs = (x_pairs - (n - at_x[x[row]])) * (y_pairs - (n - at_y[y[row]]))
            without[row] = _ratio(score - own, pairs)


@kernel(allocates=True)
def pairings(x: np.ndarray, y: np.ndarray, orders: np.ndarray, out: np.ndarray) -> None:
    """For x beside each ``y[orders[r]]``: concordant less discordant pairs, and their variance."""
    n = len(x)
    ones, tree, partners = np.empty(n, np.uint8), new_tree(n), np.empty(n, np.int64)
    balances, among_all = np.empty(n), np.empty(n)
    for row in range(n):
        ones[row] = 1
    _sweep(x, y, ones, tree, balances)
    for row in range(n):
        among_all[row] = _balance(tree, n, y[row])
    for r, order in enumerate(orders):
        for row in range(n):
            partners[row] = y[np.uint64(order[row])]
        score, variance = _sweep(x, partners, ones, tree, balances), 0.0
        for row in range(n):
            own = balances[row] - among_all[np.uint64(order[row])] - 2 * score / n
            variance += own * own
        out[0, r], out[1, r] = score, variance
