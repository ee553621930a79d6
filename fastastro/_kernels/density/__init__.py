"""Sums of smoothing kernels over points, and the pair histograms that cross-validate them."""
