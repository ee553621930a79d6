"""Covariances that hold when the scatter is not what the family says."""

import math
from typing import NamedTuple

import numpy as np

from fastastro.regression.linear_model.families import COUNTS, Moments, Rows
from fastastro.regression.linear_model.solving import Model
from fastastro.regression.sandwich import Residuals

_OVERDISPERSED = 1.645  # standard deviations, which chance exceeds one time in twenty


class Errors(NamedTuple):
    """A covariance, the ``kind`` that it is, and the degrees of freedom of its intervals."""

    kind: str
    covariance: np.ndarray
    dof: float
    dispersion: float


def errors_of(model: Model, rows: Rows, kind: str) -> Errors:
    """The model's own errors, or the sandwich (HC3 of MacKinnon & White 1985)."""
    design, is_normal = rows.design, model.family == "normal"
    predictor, dof = design @ model.coefficients, len(design) - design.shape[1]
    if is_normal:
        weights = model.weights(rows)
        pulls = weights * (rows.y - predictor)
    else:
        pulls, weights = COUNTS[model.family].moments(predictor, rows)
        weights = np.maximum(weights, 1e-300)
    residuals = Residuals.of(design, pulls, weights)
    if kind == "auto":
        if is_normal and residuals.are_uneven():
            few = min(dof, residuals.dof)
            return Errors("sandwich", residuals.sandwich(), few, residuals.dispersion)
        moments = Moments(pulls, weights)
        suspect = not is_normal and _is_overdispersed(model, moments, residuals.free, rows)
        kind = "sandwich" if suspect else "model"
    if kind == "model":
        return Errors(kind, model.covariance, dof if is_normal else math.inf, residuals.dispersion)
    return Errors(kind, residuals.sandwich(), dof, residuals.dispersion)


def _is_overdispersed(model: Model, moments: Moments, free: np.ndarray, rows: Rows) -> bool:
    """Two score tests: of extra variance that grows as the mean squared, and as the mean.

    Dean 1992, JASA 87, 451.
    """
    estimates, information = COUNTS[model.family].excess(moments, rows)
    excess = np.where(information > 0, estimates / moments.variances - free, 0)
    return any(
        weights @ excess > _OVERDISPERSED * math.sqrt(2 * weights**2 @ information)
        for weights in (moments.variances, np.ones(len(free)))
    )
