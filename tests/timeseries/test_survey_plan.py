"""What is chosen for all stars at once is what each would get alone."""

import numpy as np
import pytest

from fastastro._core import inputs
from fastastro._kernels.lomb_scargle.rough import MOST_POINTS
from fastastro._kernels.periods.screen import Grids
from fastastro.timeseries.curves import CurveError, make_curve, read_columns
from fastastro.timeseries.grids import read_search
from fastastro.timeseries.periods.screening import screening_plan
from fastastro.timeseries.periods.survey import plan_survey
from fastastro.timeseries.spectrum import cheapest_method


def test_transforms():
    rng = np.random.default_rng(0)
    points, size = (10 ** rng.uniform(0.6, 7, (2, 500))).astype(np.int64)
    step = rng.integers(0, 2, 500).astype(float)
    plan = screening_plan(points, np.ones(500, int), Grids(step, step, size, step, np.empty(0)))
    # A block in float32 is twice as long, so such a star costs what half its grid would.
    halved = (points <= MOST_POINTS) & (step > 0) & (plan[0] > 0)
    size = np.where(halved, -(-size // 2), size)
    rows, cost = np.transpose(list(map(cheapest_method, points, size, step > 0)))
    alike = ~halved | (rows > 0)
    assert alike.mean() > 0.9
    assert list(zip(*np.array(plan)[:, alike])) == list(zip(rows[alike], cost[alike]))


@pytest.mark.parametrize(
    "options", [(None, 0.5, None), (None, 0.5, 30), (None, None, 30), ([1.0, 1e8], None, None)]
)
def test_grids(options):
    rng = np.random.default_rng(1)
    t, y = rng.random((60, 9)) * np.geomspace(1e-3, 1e10, 60)[:, None], rng.random((60, 9))
    search, ids = read_search(*options, None), inputs.labels("ids", np.arange(540) // 9)
    survey = plan_survey(ids, read_columns(t.ravel(), y.ravel(), None), None, search, "raise")
    grids, statuses = [], []
    for times, values in zip(t, y):
        try:
            grids.append(search.grid_for(times, make_curve(times, values, None))[:4])
            statuses.append("ok")
        except CurveError as error:
            statuses.append(error.status)
    assert len(set(statuses)) > 1
    assert survey.status.tolist() == statuses
    assert list(zip(*survey.grids[:4])) == grids
