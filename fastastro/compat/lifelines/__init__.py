"""A drop-in replacement for lifelines' Kaplan-Meier fitter."""

from fastastro.compat.lifelines._fitter import KaplanMeierFitter

__all__ = ["KaplanMeierFitter"]
