"""Check counts, and choose their statistic."""

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.inputs import Column, Rows
from fastastro._core.options import one_of, whole_number
from fastastro.fitting.background import MeasuredBackground
from fastastro.fitting.designs import Design
from fastastro.fitting.statistics import ChiSquare, Likelihood, Pearson, Poisson

_KINDS = {
    "cstat": Poisson,
    "cash": Poisson,
    "chi2-data": ChiSquare,
    "chi2-gehrels": ChiSquare,
    "chi2-churazov": ChiSquare,
    "chi2-model": Pearson,
}
COUNT_STATISTICS = (*_KINDS, "wstat")


def check_counts(
    counts: Column, background: Column | None, scale: Column | None, rows: Rows, must_be_whole: bool
) -> None:
    """Refuse what cannot be counts. Whoever names a statistic may give expected, unrounded ones."""
    if background is not None and scale is None:
        raise InputError(
            "background needs background_scale, the source's area times exposure over the "
            "background's; give 1 if they are equal"
        )
    cure = "give raw counts, with nothing subtracted or divided, or for measurements give y_err"
    for column in filter(None, (counts, background)):
        values = rows.take(column)
        column.refuse(rows.restore(values < 0, False), "is negative", cure)
        if must_be_whole:
            # Every float above 2⁵³ is whole, so a luminosity would pass for a count.
            broken = (values != np.rint(values)) | (values > 2.0**53)
            column.refuse(rows.restore(broken, False), "is not a count", cure)
    if must_be_whole and counts.unit is not None and str(counts.unit) not in ("", "ct", "ph"):
        raise InputError(f"{counts.name} is in {counts.unit}, and not in counts; {cure}")
    if scale is not None:
        bad = rows.restore(rows.take(scale) <= 0, False)
        scale.refuse(bad, "is not above zero", "give the ratio of areas times exposures")


def count_likelihood(
    statistic: str | None,
    design: Design,
    counts: np.ndarray,
    background: np.ndarray | None = None,
    scale: np.ndarray | None = None,
    *,
    min_counts: int,
) -> Likelihood:
    """The likelihood of checked counts."""
    default = "cstat" if background is None else "wstat"
    name = one_of("statistic", statistic or default, COUNT_STATISTICS)
    min_counts = whole_number("min_background_counts", min_counts, least=0)
    if design.x.ndim > 1 and (name == "chi2-churazov" or (name == "wstat" and min_counts)):
        raise InputError(
            f"statistic {name!r} averages neighbouring bins, so x must be one number a row; "
            "pass the row numbers as x, and let the model look up their coordinates"
        )
    if background is None or scale is None:
        if name == "wstat":
            raise InputError("statistic 'wstat' needs background; without one, use 'cstat'")
        return _KINDS[name](name, design, counts)
    if name != "wstat":
        raise InputError(
            f"statistic {name!r} cannot use a background, which is never subtracted; "
            "use 'wstat', or leave the background out"
        )
    return MeasuredBackground(name, design, counts, background, scale, min_counts)
