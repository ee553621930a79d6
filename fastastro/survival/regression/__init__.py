"""Regression of a variable with limits."""

from fastastro.survival.regression.cox import cox_regression
from fastastro.survival.regression.linear import censored_regression
from fastastro.survival.regression.results import CensoredRegressionResult, CoxRegressionResult

__all__ = [
    "CensoredRegressionResult",
    "CoxRegressionResult",
    "censored_regression",
    "cox_regression",
]
