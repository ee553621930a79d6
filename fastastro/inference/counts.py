"""Intervals for the mean of a count, and for the share of trials that succeed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from fastastro._core.inputs import NanPolicy
from fastastro._core.options import fraction, one_of
from fastastro._core.results import PlottableResult
from fastastro._core.units import Unit, unit_of, unit_power, with_unit, without_unit
from fastastro.fitting.sources.measurements import Measurements, read_measurements


@dataclass(frozen=True, eq=False, repr=False)
class CountEstimate(PlottableResult):
    """A rate, a fraction or a ratio from counts: floats, or one value a row.

    Attributes
    ----------
    quantity : str
    estimate : float or ndarray
    interval : tuple
        ``(low, high)``, with the same chance left out on each side.
    confidence_level : float
    method : str
    """

    quantity: str
    estimate: Any
    interval: tuple[Any, Any]
    confidence_level: float
    method: str

    _drawn_by = "estimates.draw_counts"

    def _columns(self) -> dict[str, Any]:
        return {"estimate": self.estimate, "low": self.interval[0], "high": self.interval[1]}


def poisson_interval(
    counts: Any,
    exposure: Any = 1.0,
    *,
    method: str = "exact",
    confidence_level: float = 0.95,
    nan_policy: NanPolicy = "raise",
) -> CountEstimate:
    """The interval of a Poisson rate. Over a background, use `counts_interval`.

    Parameters
    ----------
    counts : int or array_like
    exposure : float or array_like
        The time, area or volume in which they were counted.
    method : {"exact", "jeffreys", "score"}
        "exact" is Garwood's, which Gehrels tabulates, and never covers less often than it says.
        The others are shorter, and cover as stated on average.
    confidence_level : float
        0.6827 gives error bars of one sigma.
    nan_policy : {"raise", "omit"}
        With "omit", a row with a NaN or an infinity gives NaN, as a masked row always does.

    Returns
    -------
    CountEstimate

    References
    ----------
    Garwood 1936, Biometrika 28, 437. Gehrels 1986, ApJ 303, 336.

    Examples
    --------
    >>> round(poisson_interval(0, confidence_level=0.6827).interval[1], 3)
    1.841
    """
    one_of("method", method, ("exact", "jeffreys", "score"))
    level = fraction("confidence_level", confidence_level)
    data = read_measurements(nan_policy, counts=counts, exposure=without_unit(exposure))
    n, size = data.counts("counts"), data.positive("exposure", "mask such rows")
    tail = (1 - level) / 2
    if method == "score":
        z = -special.ndtri(tail)
        high = n + z * z / 2 + z * np.sqrt(n + z * z / 4)
        low = n * n / high
    else:
        below, above = (0.0, 1.0) if method == "exact" else (0.5, 0.5)
        distinct, rows = np.unique(n, return_inverse=True)  # a catalog repeats a few small counts
        low = np.where(n > 0, special.gammaincinv(distinct + below, tail)[rows], 0.0)
        high = special.gammainccinv(distinct + above, tail)[rows]
    unit = unit_power(unit_of(exposure), -1)
    return count_estimate(data, "rate", np.array([n, low, high]) / size, level, method, unit)


def binomial_interval(
    successes: Any,
    trials: Any,
    *,
    method: str = "exact",
    confidence_level: float = 0.95,
    nan_policy: NanPolicy = "raise",
) -> CountEstimate:
    """The interval of a fraction, such as that of stars with disks.

    Parameters
    ----------
    successes, trials : int or array_like
    method : {"exact", "wilson", "jeffreys"}
        "exact" is Clopper and Pearson's, and never covers less often than it says. The others are
        shorter, and cover as stated on average.
    confidence_level, nan_policy
        As in `poisson_interval`.

    Returns
    -------
    CountEstimate
        With no trials, the estimate is NaN and the interval is from 0 to 1.

    References
    ----------
    Wilson 1927, JASA 22, 209. Clopper & Pearson 1934, Biometrika 26, 404.
    Brown, Cai & DasGupta 2001, Stat. Sci. 16, 101.
    """
    one_of("method", method, ("exact", "wilson", "jeffreys"))
    level = fraction("confidence_level", confidence_level)
    data = read_measurements(nan_policy, successes=successes, trials=trials)
    k, n = data.counts("successes"), data.counts("trials")
    data.refuse("successes", k > n, "exceeds trials", "trials counts the successes too")
    tail = (1 - level) / 2
    with np.errstate(invalid="ignore"):  # no trials
        share = k / n
        if method == "exact":
            low, high = clopper_pearson(k, n, level)
        elif method == "jeffreys":
            low, high = (special.betaincinv(k + 0.5, n - k + 0.5, q) for q in (tail, 1 - tail))
        else:
            z = -special.ndtri(tail)
            top = k + z * z / 2 + z * np.sqrt(k * (1 - share) + z * z / 4)
            low, high = k * share / top, top / (n + z * z)
    columns = share, np.where(k > 0, low, 0.0), np.where(k < n, high, 1.0)
    return count_estimate(data, "fraction", columns, level, method)


def clopper_pearson(k: Any, n: Any, level: float) -> tuple[Any, Any]:
    """The exact interval of the chance that gave ``k`` successes in ``n`` trials."""
    tail = (1 - level) / 2
    low = special.betaincinv(np.maximum(k, 1), n - k + 1, tail)
    high = special.betainccinv(k + 1, np.maximum(n - k, 1), tail)
    return np.where(k > 0, low, 0.0)[()], np.where(k < n, high, 1.0)[()]


def count_estimate(
    data: Measurements,
    quantity: str,
    columns: Any,
    level: float,
    method: str,
    unit: Unit | None = None,
) -> CountEstimate:
    """The result, from the estimate and the two ends for each row in use."""
    estimate, low, high = (with_unit(data.answer(column), unit) for column in columns)
    return CountEstimate(quantity, estimate, (low, high), level, method)
