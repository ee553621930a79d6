"""Rank statistics of data with limits.

Where limits point one way, values are "times": their sign is chosen so that every limit is a lower
one. A row is at risk up to and including its own time.
"""
