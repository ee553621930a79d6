"""Kernels for a value that is measured at scattered points."""
