"""Data with non-detections: upper and lower limits."""

from fastastro.survival.estimator import kaplan_meier
from fastastro.survival.result import KaplanMeierResult

__all__ = ["KaplanMeierResult", "kaplan_meier"]
