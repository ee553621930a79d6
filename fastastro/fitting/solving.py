"""From a model and data to a result: starts, checks of the minimum, and rivals."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.options import whole_number
from fastastro._core.parallel import run_chunks
from fastastro.fitting.designs import MOST_PIECES, Points
from fastastro.fitting.draws import generators, spread_over
from fastastro.fitting.minimum import Minimum, minimise
from fastastro.fitting.objective import Objective, Point, Shape
from fastastro.fitting.parameters import Model
from fastastro.fitting.result import FitResult, summarise
from fastastro.fitting.statistics import Likelihood

_RIVAL_REACH = 25  # in the statistic: a minimum further above the best is no rival
_INTEGRATION_ERROR = 1e-4  # in sigma squared


@np.errstate(all="ignore")
def solve(model: Model, data: Likelihood, n_starts: int, rng: Any) -> FitResult:
    """Fit checked data."""
    if data.n < max(len(model.free), 1):
        raise InputError(
            f"x has {data.n} usable rows, too few for {len(model.free)} free parameters; "
            "give more data, or fix some parameters"
        )
    starts = _starts(model, whole_number("n_starts", n_starts, most=10**6), rng)
    _check_start(model, data)
    data = _resolved(model, data, model.start)
    found = run_chunks(partial(_from_start, model, data), starts, 1, "Starts" * (len(starts) > 1))
    minima = sorted(filter(None, found), key=lambda minimum: minimum.point.value)
    best = minima[0]
    while (finer := _resolved(model, data, best.point.theta)) is not data:
        data, objective = finer, Objective(model, finer)
        best = minimise(objective, objective.at(best.point.theta))
    shape = _verified(best)
    return summarise(shape, _rivals(shape, minima[1:]))


def _starts(model: Model, count: int, rng: Any) -> list[np.ndarray]:
    """The user's start, then others spread over the parameters that have two bounds."""
    starts = np.tile(model.start, (count, 1))
    if count > 1:
        boxed = model.free[np.isfinite(model.high - model.low)[model.free]]
        if not len(boxed):
            raise InputError(
                "n_starts needs a range to draw starts from; give both bounds to the parameters "
                "that may have several minima, such as a line's position"
            )
        (generator,) = generators(rng, 1)
        for index in boxed:
            starts[1:, index] = spread_over(
                model.low[index], model.high[index], count - 1, generator
            )
    return list(starts)


def _from_start(model: Model, data: Likelihood, theta: np.ndarray) -> Minimum | None:
    objective = Objective(model, data)
    point = objective.at(theta)
    return minimise(objective, point) if point.value < np.inf else None


def _check_start(model: Model, data: Likelihood) -> None:
    mu = data.expect(partial(model, theta=model.start))  # the model's own errors pass through
    if data.value(mu) < np.inf:
        return
    if not np.isfinite(mu).all():
        bad, problem = ~np.isfinite(mu), "returns NaN or infinity"
    elif data.counts and mu.min() < 0:
        bad, problem = mu < 0, "returns negative counts"
    elif data.counts and mu.min() < 1e-300:
        bad, problem = np.zeros(0, bool), "predicts no counts where some were seen"
    else:
        bad, problem = np.zeros(0, bool), "is too far from the data to be measured"
    bad = bad[: len(data.design.x)]
    where = f" at x = {data.design.x[bad.argmax()]}" if bad.any() else ""
    raise InputError(
        f"model {problem}{where} from the start {model.describe(model.start)}; "
        "change the start or the model"
    )


def _resolved(model: Model, data: Likelihood, theta: np.ndarray) -> Likelihood:
    """The data, with enough nodes in each bin that more would not change the prediction."""
    curve = partial(model, theta=theta)
    while not isinstance(design := data.design, Points):
        denser = replace(design, pieces=3 * design.pieces)
        finer = replace(data, design=denser)
        mu = finer.expect(curve)
        change = denser.totals(mu) - design.totals(data.expect(curve))
        # A start may be far too bright, so errors are those of the counts that were seen.
        brightness = max(denser.totals(mu).sum() / max(np.abs(data.signal).sum(), 1), 1)
        if np.sum(change**2 / denser.totals(finer.variance(mu))) <= _INTEGRATION_ERROR * brightness:
            break
        if design.pieces >= MOST_PIECES:
            raise InputError(
                f"model cannot be integrated at {model.describe(theta)}: it diverges, or has a "
                "feature far narrower than a bin; bound the feature's width, or narrow the range"
            )
        data = finer
    return data


def _verified(minimum: Minimum) -> Shape:
    """The shape at a true minimum that the data determine; otherwise an error."""
    for _ in range(4):
        shape, objective = minimum.shape, minimum.shape.objective
        ended = objective.model.describe(minimum.point.theta)
        if minimum.status == "edge":
            problem = "NaN or negative counts" if objective.data.counts else "NaN"
            raise InputError(
                f"the fit leads to where the model returns {problem}, just beyond {ended}; "
                "give bounds that keep the model valid, or write it so that it always is"
            )
        if minimum.status == "unconverged":
            break
        _refuse_singular(shape)
        lower = _no_worse_nearby(shape)
        if lower is None:
            _refuse_steps(shape)
            return shape
        minimum = minimise(objective, lower)
    raise InputError(
        f"the fit did not converge, and stopped at {ended}; start nearer the answer, or give "
        "bounds to any parameter that runs away"
    )


def _refuse_singular(shape: Shape) -> None:
    """A line whose flux is at its bound of zero has no position, and that is no fault."""
    objective, loose = shape.objective, shape.undetermined
    values = shape.point.theta[objective.free]
    at_bound = (values == objective.low) | (values == objective.high)
    if at_bound.any():
        loose = loose & (shape.lengths > 0)
    if loose.any():
        names = " and ".join(objective.model.names[index] for index in objective.free[loose])
        if shape.lengths[loose].any():
            cause = f"the data cannot tell {names} apart"
            cure = "fix one, start elsewhere, smooth any step, or measure x from the middle"
        else:
            cause = f"small changes of {names} do not change the model"
            cure = "bound or fix what has run away, start elsewhere, or smooth any step"
        ended = objective.model.describe(shape.point.theta)
        raise InputError(f"the fit is singular at {ended}: {cause}; {cure}")


def _refuse_steps(shape: Shape) -> None:
    """Derivatives do not see a step in the model, so they would misjudge the minimum and errors."""
    model, errors = shape.objective.model, np.sqrt(np.diag(shape.covariance))
    for index, error in zip(shape.objective.free, errors):
        if _jumps(shape, index, error):
            raise InputError(
                f"model jumps as {model.names[index]} moves, near "
                f"{model.describe(shape.point.theta)}; smooth the step, or fix its position"
            )


def _jumps(shape: Shape, index: int, reach: float) -> bool:
    """Whether over a sigma of the prediction's change stays, however often its range is halved."""
    objective, (theta, mu, _) = shape.objective, shape.point
    bounds = objective.model.low[index], objective.model.high[index]
    ends = np.clip(theta[index] + np.array([-reach, reach]), *bounds)
    predictions = [objective.predict_with(theta, index, end) for end in ends]
    floor, size, before = max(shape.scatter, 1), np.inf, np.inf
    for _ in range(20):
        middle = objective.predict_with(theta, index, ends.mean())
        halves = np.column_stack([middle - each for each in predictions])
        sizes = (objective.data.whiten(mu, halves) ** 2).sum(axis=0)
        before, size, calmer = size, sizes.max(), sizes.argmin()
        if not floor < size < np.inf or ends[1] - ends[0] < 16 * np.spacing(abs(ends[1])):
            return False
        ends[calmer], predictions[calmer] = ends.mean(), middle
    # A width or a time scale may flip the model as it passes zero, which is no step in x.
    return bool(size > 0.9 * before and np.abs(ends).min() > 1e-5 * reach)


def _no_worse_nearby(shape: Shape) -> Point | None:
    """A point one sigma away that fits as well, as on a saddle or on a slope that never ends."""
    steps = np.diag(shape.scales * np.sqrt(max(shape.scatter, 1)))[shape.lengths > 0]
    for step in (*steps, *-steps):
        if shape.objective.allows(shape.point, step):
            trial = shape.objective.moved(shape.point, step)
            if trial.value <= shape.point.value and (trial.theta != shape.point.theta).any():
                return trial
    return None


def _rivals(best: Shape, others: list[Minimum]) -> list[Point]:
    """The other minima that are near in the statistic, and over a sigma from any better one."""
    kept, free = [best.point], best.objective.free
    for other in others:
        point = best.objective.at(other.point.theta)
        gaps = (best.root @ (point.theta - each.theta)[free] for each in kept)
        if (
            other.status == "converged"
            and not other.shape.undetermined.any()
            and point.value - best.point.value < _RIVAL_REACH
            and all(gap @ gap > 1 for gap in gaps)
        ):
            kept.append(point)
    return kept[1:]
