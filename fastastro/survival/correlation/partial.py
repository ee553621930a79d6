"""Kendall's tau of two variables, apart from their dependence on a third."""

import math

from fastastro._core.errors import InputError
from fastastro.survival.correlation.kendall import Kendall, jackknife_error
from fastastro.survival.correlation.result import Measure
from fastastro.survival.ranks import Ranked
from fastastro.survival.variables import Variable


def partial_tau(x: Variable, y: Variable, given: Variable, workers: int | None) -> Measure:
    """The coefficient and the deviate of Akritas & Siebert (1996).

    Their variance is that of a sum over all sets of four rows. To first order each row enters it
    through its shares of the three taus, which take n log n steps.
    """
    a, b, c = Ranked(x), Ranked(y), Ranked(given)
    xy, xz, yz = (Kendall(*pair, workers).shares for pair in ((a, b), (a, c), (b, c)))
    t_xz, t_yz = xz.mean(), yz.mean()
    if max(abs(t_xz), abs(t_yz)) == 1:
        raise InputError("given ranks the rows just as x or y does; give a third variable")
    scale = math.sqrt((1 - t_xz**2) * (1 - t_yz**2))
    tau = (xy.mean() - t_xz * t_yz) / scale
    numerator = (xy - t_yz * xz - t_xz * yz) / scale
    denominator = tau * (t_xz * xz / (1 - t_xz**2) + t_yz * yz / (1 - t_yz**2))
    if not (null_error := jackknife_error(numerator)):
        raise InputError("x, y and given leave the partial tau no variance; give more rows")
    return Measure(tau, jackknife_error(numerator + denominator), tau / null_error)
