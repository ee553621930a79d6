"""Exact pair counts: each leaf of one k-d tree against the nodes of another that are in reach."""
