"""Searches for neighbours in the k-d tree, by Euclidean distance."""
