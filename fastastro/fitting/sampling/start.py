"""Spread walkers round the starting points, on the scale of the distribution itself."""

import numpy as np

from fastastro._core.errors import InputError
from fastastro.fitting.sampling.targets import Target, checked

_FELT = 0.5  # the change in log p across one standard deviation of a normal distribution
_WIDEST = 1e150
_MOST_TRIES = 200


def spread_walkers(
    target: Target, starts: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """``count`` distinct points of finite log-probability, shared out among the ``starts``."""
    log_p = checked(starts, target.evaluate(starts))
    if log_p.max() == -np.inf:
        raise InputError("log_probability is -inf at start; start where the parameters are allowed")
    reach = _reach(target, starts[log_p.argmax()], log_p.max())
    allowed = starts[log_p > -np.inf]
    centres = rng.permutation(np.resize(rng.permutation(allowed), (count, starts.shape[1])))
    points, waiting = centres.copy(), np.arange(count)
    for attempt in range(_MOST_TRIES):
        offsets = 0.5 * 0.85**attempt * reach * rng.standard_normal((len(waiting), len(reach)))
        trials = centres[waiting] + offsets
        is_allowed = checked(trials, target.evaluate(trials)) > -np.inf
        points[waiting[is_allowed]] = trials[is_allowed]
        if is_allowed.all():
            return points
        # A start in a corner has few ways out, so the rest set out from those that found one.
        if is_allowed.any():
            centres[waiting] = rng.choice(trials[is_allowed], len(waiting))
        waiting = waiting[~is_allowed]
    raise InputError("log_probability is -inf all round start; start further inside its bounds")


def _reach(target: Target, start: np.ndarray, log_p: float) -> np.ndarray:
    """For each parameter, about how far it must move before the log-probability changes."""

    def is_felt(reach: np.ndarray) -> np.ndarray:
        points = np.concatenate([start + np.diag(reach), start - np.diag(reach)])
        change = np.abs(checked(points, target.evaluate(points)) - log_p)
        return change.reshape(2, -1).min(axis=0) > _FELT  # one side may be a bound

    reach = np.where(start == 0, 1e-20, 1e-6 * np.abs(start))
    too_far = is_felt(reach)
    searching = np.ones(len(start), bool)
    while searching.any():
        reach[searching] *= np.where(too_far, 0.25, 4)[searching]
        if reach.max() > _WIDEST:
            raise InputError(
                f"log_probability does not fall off along parameter {reach.argmax()}, so it "
                "cannot be sampled; give that parameter a prior or bounds"
            )
        searching &= (is_felt(reach) == too_far) & (reach > 0)
    reach = np.where(too_far, reach, reach / 4)
    # Far from the summit the slope is steep, but walkers need room to differ in float64.
    return np.maximum(reach, 1e-12 * np.abs(start))
