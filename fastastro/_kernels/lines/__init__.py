"""Kernels of the robust lines."""
