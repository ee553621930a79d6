"""Multiple, Poisson and logistic regression."""

from fastastro.regression.linear_model.model import fit_linear_model
from fastastro.regression.linear_model.result import LinearModelResult

__all__ = ["LinearModelResult", "fit_linear_model"]
