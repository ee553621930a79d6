"""Exact pair counts: each leaf of one k-d tree against the nodes of another that are in reach.

Indices in hot loops are cast to unsigned, which spares Numba's test for a negative one.
"""
