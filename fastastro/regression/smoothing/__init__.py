"""Smooth curves through a scatter of points: LOESS and kernel regression."""

from fastastro.regression.smoothing.local import kernel_regression, loess
from fastastro.regression.smoothing.result import SmoothCurve

__all__ = ["SmoothCurve", "kernel_regression", "loess"]
