"""DBSCAN in three walks of the k-d tree: find the core points, join them, and label the rest.

Each walk serves a whole leaf at once. A set of a leaf's points is an integer with one bit a point.
"""
