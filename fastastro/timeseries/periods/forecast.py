"""What a search would take, without making it."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._core import inputs
from fastastro._core.groups import OK
from fastastro.timeseries.curves import read_columns
from fastastro.timeseries.grids import MOST_FREQUENCIES, read_search
from fastastro.timeseries.periods.folded import read_folding
from fastastro.timeseries.periods.search import search_costs
from fastastro.timeseries.periods.survey import plan_survey

_SET_ASIDE = 1e-6  # seconds, for an object that is not searched


class Forecast(NamedTuple):
    """For each object, rough seconds on one core, and the frequencies that it needs.

    Those are infinite if they are past the limit, and 0 for an object with any other fault.
    """

    seconds: np.ndarray
    frequencies: np.ndarray


def forecast(
    ids: Any,
    t: Any,
    y: Any,
    dy: Any,
    *,
    bands: Any,
    frequency: Any,
    min_period: Any,
    max_period: Any,
    method: str,
    bins: int,
    refine: bool,
) -> Forecast:
    """Check the arguments of `find_periods`, and choose its grids."""
    folding, curves = read_folding(method, bins), read_columns(t, y, dy)
    search = read_search(frequency, min_period, max_period, curves[0].unit)
    bands = inputs.optional(inputs.labels, "bands", bands)
    survey = plan_survey(inputs.labels("ids", ids), curves, bands, search, "raise")
    seconds, ok = np.full(len(survey.id), _SET_ASIDE), survey.status == OK
    seconds[ok] += 1e-9 * search_costs(survey, folding, refine)
    frequencies = np.where(survey.status == "too many frequencies", np.inf, 0)
    frequencies[ok] = folding.frequencies(survey.grids) if folding else survey.grids.size
    too_many = frequencies > MOST_FREQUENCIES
    return Forecast(
        np.where(too_many, _SET_ASIDE, seconds), np.where(too_many, np.inf, frequencies)
    )
