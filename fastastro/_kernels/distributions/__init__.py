"""Kernels for fitting distributions to samples, and for testing them."""
