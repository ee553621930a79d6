"""Kernels for point sources in images of counts, and for the posterior of a Poisson signal."""
