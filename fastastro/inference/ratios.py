"""Ratios of counts, and hardness ratios, down to no counts at all and over a background."""

from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy
from fastastro._core.options import fraction, one_of
from fastastro._core.parallel import run_chunks, spans_by_cost, thread_count
from fastastro._kernels.distributions.ratios import ratio_quantiles
from fastastro.fitting.sources.measurements import Measurements, one_background, read_measurements
from fastastro.inference.counts import CountEstimate, clopper_pearson, count_estimate

_MOST_COUNTS = 1e8
_HIGHEST_LEVEL = 0.9999


def counts_ratio(
    numerator: Any,
    denominator: Any,
    *,
    background: tuple[Any, Any] | None = None,
    n_off: tuple[Any, Any] | None = None,
    alpha: Any = None,
    exposure_ratio: Any = 1.0,
    method: str = "bayes",
    confidence_level: float = 0.95,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> CountEstimate:
    """The ratio of two Poisson rates, each over its own background.

    Parameters
    ----------
    numerator, denominator : int or array_like
        The raw counts, background included.
    background : tuple, optional
        The background counts expected in each of the two, if they are known.
    n_off : tuple, optional
        In its place, the counts of each in a region without the source.
    alpha : float, array_like or tuple, optional
        With ``n_off``, the source region's area times exposure over that region's. A tuple gives
        one for each.
    exposure_ratio : float or array_like
        The numerator's exposure, or effective area, over the denominator's.
    method : {"bayes", "exact"}
        "bayes" gives the posterior's median and central interval, under Jeffreys's priors. The
        interval is open on the side of a count that does not exceed its background. "exact" gives
        the plain ratio, with an interval that never covers less often than it says, and takes no
        background.
    confidence_level : float
        At most 0.9999.
    nan_policy : {"raise", "omit"}
        With "omit", a row with a NaN or an infinity gives NaN, as a masked row always does.
    workers : int, optional
        The number of threads; by default, one a core.

    Returns
    -------
    CountEstimate

    References
    ----------
    Park et al. 2006, ApJ 652, 610. Przyborowski & Wilenski 1940, Biometrika 31, 313.
    """
    counts = {"numerator": numerator, "denominator": denominator}
    data = _read(counts, background, n_off, alpha, exposure_ratio, nan_policy)
    ratios = _ratios(data, method, confidence_level, workers)
    return count_estimate(data, "ratio", ratios, confidence_level, method)


def hardness_ratio(
    hard: Any,
    soft: Any,
    *,
    background: tuple[Any, Any] | None = None,
    n_off: tuple[Any, Any] | None = None,
    alpha: Any = None,
    exposure_ratio: Any = 1.0,
    method: str = "bayes",
    confidence_level: float = 0.95,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> CountEstimate:
    """The hardness ``(H - S) / (H + S)`` of a source's rates, which stays between -1 and 1.

    Parameters
    ----------
    hard, soft : int or array_like
        The raw counts in each band, background included.
    background, n_off, alpha, exposure_ratio, method, confidence_level, nan_policy, workers
        As in `counts_ratio`, with the hard band first.

    Returns
    -------
    CountEstimate

    References
    ----------
    Park et al. 2006, ApJ 652, 610.
    """
    data = _read({"hard": hard, "soft": soft}, background, n_off, alpha, exposure_ratio, nan_policy)
    hardness = 1 - 2 / (1 + _ratios(data, method, confidence_level, workers))
    return count_estimate(data, "hardness ratio", hardness, confidence_level, method)


def _read(
    counts: dict[str, Any],
    background: Any,
    n_off: Any,
    alpha: Any,
    exposure: Any,
    policy: NanPolicy,
) -> Measurements:
    """The two counts come first among the columns."""
    pairs = {}
    if not (background is None and n_off is None and alpha is None):
        pairs = one_background(background, n_off, alpha)
    if alpha is not None and not isinstance(alpha, tuple):
        pairs["alpha"] = alpha, alpha
    columns = {**counts, "exposure_ratio": exposure}
    for name, pair in pairs.items():
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise InputError(f"{name} must be a tuple of two; give ({', '.join(counts)})")
        columns |= {f"{name}[{side}]": each for side, each in enumerate(pair)}
    return read_measurements(policy, **columns)


def _ratios(data: Measurements, method: str, level: float, workers: int | None) -> np.ndarray:
    """The estimate and the ends of its interval, as three rows."""
    one_of("method", method, ("bayes", "exact"))
    if fraction("confidence_level", level) > _HIGHEST_LEVEL:
        raise InputError(f"confidence_level must be at most {_HIGHEST_LEVEL}; got {level}")
    workers = thread_count(workers)
    exposure = data.positive("exposure_ratio", "give the first exposure over the second")
    first, second = _band(data, 0), _band(data, 1)
    if method == "bayes":
        return _posterior(first, second, level, workers) / exposure
    if first[:, 1].any() or second[:, 1].any():
        raise InputError("method 'exact' takes no background; use 'bayes'")
    k, total = first[:, 0], first[:, 0] + second[:, 0]
    low, high = clopper_pearson(k, total, level)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.array([k / second[:, 0], low / (1 - low), high / (1 - high)]) / exposure


def _band(data: Measurements, side: int) -> np.ndarray:
    """Each row's counts, the law of its background as the kernel has it, and that background."""
    n = data.counts(list(data.columns)[side], _MOST_COUNTS)
    offset = slope = expected = np.zeros_like(n)
    if (name := f"background[{side}]") in data.columns:
        offset = expected = data.at_least(name, 0, "give the counts expected", _MOST_COUNTS)
    elif (name := f"n_off[{side}]") in data.columns:
        n_off, alpha = data.counts(name, _MOST_COUNTS), data.alpha(f"alpha[{side}]")
        slope = alpha / (1 + alpha)
        offset, expected = (n_off + 0.5) * slope, n_off * alpha
    return np.column_stack([n, offset, slope, expected])


def _posterior(first: np.ndarray, second: np.ndarray, level: float, workers: int) -> np.ndarray:
    q, out = np.array([0.5, (1 - level) / 2, (1 + level) / 2]), np.empty((len(first), 3))

    def solve(span: tuple[int, int]) -> None:
        rows = slice(*span)
        ratio_quantiles(first[rows], second[rows], q, out[rows])

    costs = 10 + np.sqrt(first[:, 0] + second[:, 0])
    run_chunks(solve, spans_by_cost(costs, 3e3), workers, "Finding ratios")
    out[first[:, 0] <= first[:, 3], 1] = 0
    out[second[:, 0] <= second[:, 3], 2] = np.inf
    return out.T
