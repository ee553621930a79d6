"""Summaries of one sample, or of each of many groups."""

from fastastro.inference.summary.robust import RobustSummary, robust_summary

__all__ = ["RobustSummary", "robust_summary"]
