"""Data with non-detections: upper and lower limits."""

from fastastro.survival.binned import BinnedDistributionResult
from fastastro.survival.bootstrap import KaplanMeierBootstrapResult
from fastastro.survival.estimator import kaplan_meier
from fastastro.survival.result import KaplanMeierResult

__all__ = [
    "BinnedDistributionResult",
    "KaplanMeierBootstrapResult",
    "KaplanMeierResult",
    "kaplan_meier",
]
