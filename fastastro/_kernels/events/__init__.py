"""Kernels for the arrival times of photons."""
