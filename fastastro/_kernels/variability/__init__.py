"""Kernels for aperiodic variability: optimal partitions, and sums over pairs of times."""
