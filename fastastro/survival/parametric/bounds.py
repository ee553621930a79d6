"""A few weighted bounds that stand for those of many rows."""

import numpy as np

_FEWEST = 1000  # rows that are worth condensing
_CELLS = 8  # times the cube root of the rows, which holds the error at a break's kink steady


def condensed(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Ranges and weights, over which a model's log mass sums to what it does over the rows.

    That needs one end to be shared. The mass is then a smooth function of the other.
    """
    if len(low) >= _FEWEST:
        if (high == high[0]).all() and np.isfinite(low).all():
            nodes, weights = _gauss_rule(low, high[0])
            return nodes, np.full(len(nodes), high[0]), weights
        if (low == low[0]).all() and np.isfinite(high).all():
            nodes, weights = _gauss_rule(high, low[0])
            return np.full(len(nodes), low[0]), nodes, weights
    return low, high, np.ones(len(low))


def _gauss_rule(ends: np.ndarray, other: float) -> tuple[np.ndarray, np.ndarray]:
    """Two nodes for each narrow cell of ``ends``, which sum any cubic as its rows do."""
    x, count = np.sort(ends), int(_CELLS * np.cbrt(len(ends)))
    axes = [np.arange(len(x)), x]  # cells are narrow in rank and in value
    if np.isfinite(other):
        axes.append(np.log(np.abs(x - other)))  # and as the range, and so its mass, nears nothing
    is_new = np.zeros(len(x), bool)
    for axis in axes:
        is_new |= np.diff(np.floor((axis - axis[0]) / np.ptp(axis) * count), prepend=1) != 0
    first = np.flatnonzero(is_new)
    sizes = np.diff(first, append=len(x))

    def means(terms: np.ndarray) -> np.ndarray:
        return np.add.reduceat(terms, first) / sizes

    offset = x - np.repeat(x[first], sizes)  # exactly 0 in a cell of ties
    centre = means(offset)
    offset -= np.repeat(centre, sizes)
    sigma = np.sqrt(means(offset**2))
    lean = means(offset**3) / np.where(sigma > 0, 2 * sigma**3, 1)
    z = lean + np.hypot(1, lean) * [[-1], [1]]
    return (x[first] + centre + sigma * z).ravel(), (sizes / (1 + z * z)).ravel()
